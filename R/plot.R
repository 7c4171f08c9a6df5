#' Plot a fit
#'
#' `plot()` draws with base graphics. `ggplot2::autoplot()` takes the same
#' arguments and gives the same figure as a ggplot. `biplot()` and `screeplot()`
#' accept the main arguments of their methods for [stats::prcomp()].
#'
#' @section Types:
#' * `"scree"`: each component's share of the total variance as a bar, and the
#'   cumulative share as a line. Takes `components` (20), `k`, `eigenvalues`,
#'   `parallel`.
#' * `"cumulative"`: that line alone. Takes `components` (all), `k`.
#' * `"scores"`: the rows on two components at equal scale, or on one against the
#'   row number. Takes `components` (2), the arguments for rows.
#' * `"pairs"`: the rows on each pair of up to 10 components. Takes `components`
#'   (4), the arguments for rows.
#' * `"biplot"`: the scores, with arrows for the variables. Takes `components` (2),
#'   the arguments for rows, `top` (10), `arrow_labels`, `scale`.
#' * `"loadings"`: the fit's `loadings`, which for a rotated fit are those of psych
#'   and SPSS. Takes `components` (2), `top` (20), `labels`, `style`.
#' * `"circle"`: the variables' correlations with two components, as arrows for the
#'   `top` and dots for the others. Takes `components` (2), `top` (15), `labels`,
#'   `newdata`.
#' * `"contributions"`: each variable's percentage of a component or, given `row` or
#'   `newdata`, its part in a row's \eqn{T^2}{T2} and \eqn{Q}. Takes `components`
#'   (1), `top` (20), `labels`, and `row` with the arguments of [outliers()].
#' * `"outliers"`: each row's \eqn{Q} against its \eqn{T^2}{T2}, with their limits
#'   and the ten worst outliers named. Takes `labels`, and `k`, `alpha`, `newdata`
#'   and `data` as in [outliers()].
#' * `"associations"`: a heat map of the `r2` from [associations()], for the 30
#'   columns that explain most. Takes `components` (6), `data`.
#' * `"axes"`: two columns of the data with their centre, the principal axes as
#'   arrows two standard deviations long, and the projections on the first. Takes
#'   `components` (2), `columns`, `data`.
#'
#' Defaults are in brackets. `components` are numbers or names, and by default
#' the first so many; a heat map shows all of up to eight.
#'
#' @section Arguments for rows:
#' \describe{
#'   \item{`colour`, `color`}{The name of a set-aside column or of one in
#'     `data`, a vector with a value for each row, or `FALSE`. Numbers and dates
#'     get a colour ramp, and anything else a colour and shape for each group.
#'     Of more than 20 groups the 12 largest are coloured. The default is the
#'     first set-aside column with 2 to 12 groups.}
#'   \item{`shape`}{A second grouping of up to 17 groups, given as `colour` is.
#'     It takes over the shapes, and has its own key.}
#'   \item{`ellipse`}{Number between 0 and 1, or logical for 0.95: outline that
#'     share of the normal distribution with each colour group's mean and
#'     covariance. A biplot of up to 8 groups does so by default, unless it shows
#'     levels.}
#'   \item{`labels`}{Logical for the row names; the names of the rows to label,
#'     or a logical vector that picks them; a column's name; or a vector of text
#'     with `NA` for rows to leave bare. By default up to 50 named rows are
#'     labelled. Labels avoid each other and the frame. The outermost 150 are
#'     tried, and one that finds no room is left out.}
#'   \item{`levels`}{Logical: mark each level of a fit with
#'     `factors = "include"` at the mean of its rows, which is the default.}
#'   \item{`newdata`}{New rows, as in [predict()][predict.princax_pca()]. They
#'     are crosses beside the fitted rows, and take `colour` and `labels` from
#'     their own column of that name. The outlier plot tests them, and draws the
#'     fitted rows behind them in grey. On the circle, `newdata` holds
#'     supplementary columns, as in [variables()].}
#'   \item{`data`}{The data frame or matrix that was fitted, or other columns of
#'     its rows. `"axes"` and an alarm's contributions need the fitted data unless
#'     the fit holds every component and its scores.}
#' }
#'
#' @section Arguments for variables and components:
#' \describe{
#'   \item{`top`}{Whole number or `Inf`: how many variables to show, taking each
#'     component's strongest in turn. Or their names. By default the biplot and
#'     the circle show all variables where they would leave out five or fewer.}
#'   \item{`labels`, `arrow_labels`}{Text to show for the variables: one for
#'     each, or a vector named by those to rename.}
#'   \item{`style`}{`"bars"`, `"lines"` along the columns, or a `"heatmap"` of up
#'     to 60 variables, sorted by the component on which they load most. Lines
#'     are the default for more than 60 bars and for spectra: over 20 columns with
#'     names such as `"900 nm"`, which then make the axis, or over 60 without
#'     names. A heat map is the default for 21 to 60 variables on four or more
#'     components.}
#'   \item{`scale`}{Number from 0 to 1. The points are the scores over
#'     `sdev^scale`, and the arrows the `rotation` times `sdev^scale`, stretched
#'     by one common factor. 0 keeps the distances between rows; 1 makes the
#'     angles between arrows approximate correlations. The default draws the
#'     scores and the `loadings`, which for an unrotated fit is 0.}
#'   \item{`row`}{Name or number of the row whose alarm to explain; by default
#'     the worst of `newdata`. The bars of each statistic add up to its multiple
#'     of its limit.}
#'   \item{`columns`}{Two numbers or names of columns; by default the two that
#'     vary most in `components`.}
#'   \item{`k`}{Whole number of components. On a scree or cumulative plot it
#'     is marked, and may also be `TRUE` or a method of [choose_k()].}
#'   \item{`parallel`}{Logical: add the curve that parallel analysis holds the
#'     components against, as `k = "parallel"` does too. It follows [set.seed()].}
#'   \item{`eigenvalues`}{Logical: show the principal components' variances in
#'     place of shares. That is the default with `parallel = TRUE`.}
#' }
#'
#' @section Graphical arguments:
#' `main`, `sub`, `xlab`, `ylab`, `xlim`, `ylim` and `asp` set the frame.
#' `legend` is `"right"`, `"bottom"` or `FALSE`; by default it moves below where
#' it would take much of the width. `legend_title` names the key of colours and
#' then that of shapes. `col`, `pch`, `cex`, `lwd`, `lty` and `opacity` style the
#' main marks; where there are groups, `col`, `pch` and a line's `lty` may have
#' one value for each. Otherwise the second of two values is for a biplot's
#' arrows. A style that varies within the groups is drawn, and leaves their key.
#' `plot()` also takes `log`, `axes`, `ann`, `frame.plot`, `bg`, `border`, and the
#' text and axis settings of [graphics::par()], such as `cex.axis`, `family`,
#' `las` and `mar`.
#'
#' A ggplot of rows holds their set-aside columns and those of `data`, for facets
#' and added layers. The plot's own `x`, `y` and `key` become `.x`, `.y` and `.key`
#' where one of those has the same name. Each facet has its own rows' ellipses and
#' labels.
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
#' plot(fit, type = "pairs")
#' plot(fit, type = "associations")
#'
#' cars <- pca(mtcars[1:28, ], scale = TRUE)
#' plot(cars, parallel = TRUE)
#' plot(cars, type = "loadings", style = "heatmap")
#' plot(cars, type = "scores", colour = "mpg", shape = "cyl", data = mtcars[1:28, ])
#' plot(cars, type = "outliers", k = 2, newdata = mtcars[29:32, ], legend = "bottom")
#' plot(cars, type = "contributions", k = 2, newdata = mtcars["Maserati Bora", ])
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
