#' Plot a fit
#'
#' `plot()` draws with base graphics. `ggplot2::autoplot()` takes the same
#' arguments and gives the same figure as a ggplot. `biplot()` and `screeplot()`
#' accept the main arguments of their methods for [stats::prcomp()].
#'
#' @section Types:
#' * `"scree"`: each component's share of the total variance as a bar, and the
#'   cumulative share as a line. Takes `components` (the first 20) and `k`.
#' * `"cumulative"`: that line alone. Takes `components` (all) and `k`.
#' * `"scores"`: the rows on two components at equal scale, or one component
#'   against the row number. Takes `components`, `colour`, `ellipse`, `labels`
#'   and `data`.
#' * `"loadings"`: bars for the largest loadings, or for more than 60 a line
#'   along the columns. Takes `components` and `top` (20, or all of more than 60
#'   unnamed columns).
#' * `"biplot"`: the scores, with arrows for the variables that vary most in
#'   their plane. Takes the arguments of `"scores"`, `top` (10) and `scale`.
#' * `"circle"`: the variables' correlations with two components, as arrows for
#'   the `top` (15) and dots for the others. Takes `components` too.
#' * `"axes"`: two columns of the data with their centre, the principal axes as
#'   arrows two standard deviations long, and the projections on the first.
#'   Takes `components`, `columns` and `data`.
#' * `"outliers"`: each row's \eqn{Q} against its \eqn{T^2}{T2}, with their
#'   limits and the ten worst outliers named. Takes `k`, `alpha`, `newdata` and
#'   `data` as [outliers()] does, and `labels = FALSE`.
#'
#' @section Arguments of the types:
#' \describe{
#'   \item{`components`}{Numbers or names of components; by default the first two.}
#'   \item{`k`}{Whole number of components. On a scree or cumulative plot it
#'     is marked, and may also be `TRUE` or a method of [choose_k()].}
#'   \item{`colour`, `color`}{The name of a set-aside column or of one in
#'     `data`, a vector with a value for each row, or `FALSE`. Numbers and dates
#'     get a colour ramp, and anything else a colour and shape for each group.
#'     Of more than 20 groups the 12 largest are coloured. The default is the
#'     first set-aside column with 2 to 12 groups.}
#'   \item{`ellipse`}{Number between 0 and 1, or logical for 0.95: outline that
#'     share of the normal distribution with each group's mean and covariance.
#'     A biplot of up to 8 groups does so by default.}
#'   \item{`labels`}{Logical for the row names, a column's name, or a vector
#'     with `NA` for rows to leave bare. By default up to 50 named rows are
#'     labelled. Labels avoid each other and the frame. The outermost 150 are
#'     tried, and one that finds no room is left out.}
#'   \item{`top`}{Whole number or `Inf`: how many variables to show.}
#'   \item{`scale`}{Number from 0 to 1. The points are the scores over
#'     `sdev^scale`, and the arrows the loadings times `sdev^scale`, stretched
#'     by one common factor. The default 0 keeps the distances between rows; 1
#'     makes the angles between arrows approximate correlations.}
#'   \item{`columns`}{Two numbers or names of columns; by default the two that
#'     vary most in `components`.}
#'   \item{`data`}{The data frame or matrix that was fitted. `"axes"` needs it
#'     unless the fit holds every component and its scores.}
#' }
#'
#' @section Graphical arguments:
#' `main`, `sub`, `xlab`, `ylab`, `xlim`, `ylim` and `asp` set the frame, and
#' `legend = FALSE` drops the legend. `col`, `pch`, `cex`, `lwd`, `lty` and
#' `opacity` style the main marks; where there are groups, `col` and `pch` may
#' have one value for each. Otherwise the second of two values is for a biplot's
#' arrows. `plot()` also takes `log`, `axes`, `ann`,
#' `frame.plot`, `bg`, `border`, and the text and axis settings of
#' [graphics::par()], such as `cex.axis`, `family`, `las` and `mar`.
#'
#' `plot()` sets back every parameter that it changes, fills one panel of a
#' layout, and leaves its coordinates for [graphics::points()] and the like. Of
#' more than 10,000 points it draws one in each square of 1/50 inch, darker the
#' more it stands for.
#'
#' @param x,object A fit from [pca()].
#' @param type String: one of the types below. `autoplot()` shows the scores by
#'   default, or the scree of a fit without them. `screeplot()` takes `"barplot"`
#'   or `"lines"`, and so does `plot()`, as for [stats::prcomp()].
#' @param ... Named arguments of the type, and graphical ones.
#' @param panel.first,panel.last Expressions to evaluate before and after the
#'   marks are drawn, such as `grid()`.
#' @param choices Two whole numbers: the components to show.
#' @param npcs Whole number: the most components to show.
#' @return `autoplot()` returns a ggplot. The others invisibly return a data
#'   frame with the coordinates of the main marks.
#' @examples
#' fit <- pca(iris, scale = TRUE)
#' plot(fit, k = 2)
#' plot(fit, type = "scores", ellipse = 0.9, main = "Iris flowers")
#' plot(fit, type = "scores", colour = "Petal.Length", data = iris)
#' plot(fit, type = "loadings", components = 1:3)
#' biplot(pca(USArrests, scale = TRUE))
#' plot(pca(mtcars, scale = TRUE), type = "circle")
#' plot(pca(trees[c("Girth", "Height")]), type = "axes")
#' plot(pca(mtcars, k = 2, scale = TRUE), type = "outliers")
#'
#' if (requireNamespace("ggplot2", quietly = TRUE)) {
#'   ggplot2::autoplot(fit, type = "biplot")
#' }
#' @export
plot.princax_pca <- function(x, type = "scree", ...,
                             panel.first = NULL, panel.last = NULL) { # nolint: object_name_linter.
  figure <- make_figure(x, figure_maker(type), list(...), parent.frame(), base_arguments)
  draw_figure(figure, panel.first, panel.last)
}

#' @rdname plot.princax_pca
#' @importFrom stats biplot
#' @export
biplot.princax_pca <- function(x, choices = NULL, ...) {
  plot(x, type = "biplot", components = choices, ...)
}

#' @rdname plot.princax_pca
#' @importFrom stats screeplot
#' @export
screeplot.princax_pca <- function(x, npcs = 10L, type = "barplot", ...) {
  x <- open_fit(x)
  check_count(npcs, "npcs")
  maker <- screeplot_maker(type)
  if (is.null(maker)) check_choice(type, c("barplot", "lines"), "type")
  arguments <- list(components = seq_len(min(npcs, length(x$sdev))), ...)
  draw_figure(make_figure(x, maker, arguments, parent.frame(), base_arguments))
}
