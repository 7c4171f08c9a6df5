# Real tables for the benchmarks of the analyses: each is the matrix `x` and whether to `scale` it.
# They come from R itself and from MASS, FactoMineR, mlbench, pls, psych, rrcov and vegan.
from_package <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[name]]
}

real_table <- function(x, scale) {
  if (is.data.frame(x)) x <- x[vapply(x, is.numeric, NA)]
  list(x = unclass(as.matrix(na.omit(x))), scale = scale)
}

hellinger <- function(counts) sqrt(counts / rowSums(counts))

list(
  iris = real_table(iris, FALSE),
  USArrests = real_table(USArrests, TRUE),
  mtcars = real_table(mtcars, TRUE),
  Boston = real_table(MASS::Boston, TRUE),
  decathlon = real_table(from_package("decathlon", "FactoMineR")[1:10], TRUE),
  bfi = real_table(from_package("bfi", "psych")[1:25], TRUE),
  Sonar = real_table(from_package("Sonar", "mlbench"), TRUE),
  Vehicle = real_table(from_package("Vehicle", "mlbench"), TRUE),
  Glass = real_table(from_package("Glass", "mlbench"), TRUE),
  varespec = real_table(hellinger(from_package("varespec", "vegan")), FALSE),
  BCI = real_table(hellinger(from_package("BCI", "vegan")), FALSE),
  gasoline = real_table(from_package("gasoline", "pls")$NIR, FALSE),
  mayonnaise = real_table(from_package("mayonnaise", "pls")$NIR, FALSE),
  # Without the six samples that contain added alcohol.
  octane = real_table(from_package("octane", "rrcov")[-c(25, 26, 36:39), -1], FALSE)
)
