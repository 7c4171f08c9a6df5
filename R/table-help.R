#' Columns of data frames, and formulas
#'
#' One rule decides which columns and rows are fitted, for data frames, files,
#' databases and Spark. A matrix is fitted as it stands.
#'
#' | What the data hold | What happens |
#' |---|---|
#' | Numbers or logicals | Fitted. A class's `as.double()` and `is.na()` give its values |
#' | Text, factors, dates and lists | Set aside with one message, and kept for plots |
#' | Row numbers | Set aside likewise |
#' | Text that is mostly numbers | An error that shows the first other cell |
#' | A row of totals or means | An error that names the row |
#'
#' **Row numbers** are different whole numbers in a column named `X`, `...1`,
#' `Unnamed: 0`, `id`, `index`, `row` or the like. Unless the name is `id` or
#' pandas', they must also be consecutive, or nearly. To fit such a column, rename
#' it or name it in a formula.
#'
#' **Text** is mostly numbers if two thirds of its cells are, in any notation such
#' as `$12` or `1,234.5`, not counting marks for gaps such as `N/A`. Make it a
#' factor if it is a label. Text that holds only plain numbers is fitted from a
#' file, and is set aside in a data frame.
#'
#' **A summary row** stands among the first or last five. Most of its first twelve
#' numbers are the totals of the other rows or, if its label is a word such as
#' `Mean`, their means.
#'
#' Column names may repeat. New rows must then have them in the same order.
#'
#' With `transpose = TRUE`, the variables take their names from the row names, or
#' else from the first label that tells most of them apart. A first column of
#' numbers named like `gene_id` or `wavelength` is such a label.
#'
#' @section Formulas:
#' The columns are those of [model.matrix()], without an intercept and with
#' factors set aside: `.` is every column of `data`, and `a:b` is a product. A
#' minus that removes nothing is an error. A sum may have any length; with
#' interactions, variables times terms may be 50 million.
#'
#' A new row gets the value that it would have had in the fit. `scale()`, `poly()`,
#' splines, summaries such as `mean(a)` or `diff(range(a))`, and constants from
#' the workspace keep their fitted values. A term that reads other rows in any
#' other way, such as `rank(a)` or a z-score function of your own, is fitted, but
#' [predict()] refuses it for any rows but the fitted ones.
#'
#' @seealso [pca_files], [mixed_columns]
#' @examples
#' pca(cbind(id = 1:150, iris), scale = TRUE)
#'
#' fit <- pca(~ log(mpg) + I(hp / max(hp)) + poly(wt, 2), mtcars, scale = TRUE)
#' predict(fit, mtcars[1:2, ])
#' @name pca_columns
NULL
