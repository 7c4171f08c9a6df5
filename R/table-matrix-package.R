matrix_package_table <- function(x) {
  new_table(as.matrix(x), dim(x), dimnames(x))
}
