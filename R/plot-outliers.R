# Figures of the rows that outliers() tests.

# Each row's distance from the model (Q) against its distance within it (T2). Behind new rows stand
# the fitted ones, where the fit knows them.
outliers_figure <- function(fit, k = NULL, alpha = 0.05, newdata = NULL, labels = TRUE,
                            data = NULL, env = parent.frame()) {
  tests <- plotted_tests(fit, newdata, k, alpha, data, env)
  k <- attr(tests, "k")
  is_new <- !is.null(newdata)
  # Transposed data have no columns that describe the rows.
  fitted <- plotted_rows(fit, if (!is.null(find_fitted_rows(fit, NROW(data)))) data)
  rows <- if (is_new) plotted_new_rows(newdata, attr(tests, "row.names")) else fitted
  rows$ids <- attr(tests, "row.names")
  excess <- limit_excess(tests)
  verdict <- replace(1L + (excess > 1), tests$outlier, 3L)
  verdicts <- c("Within limits", "Past a limit", "Outlier", "Fitted rows")
  key <- new_key(
    coded_factor(verdict, verdicts),
    col = c(group_colours[1:2], inks[c("alarm", "absent")]), rest = 4L,
    pch = c(if (nrow(tests) > crowd_size) rep(16L, 3L) else group_shapes[1:3], 1L)
  )
  # Q is a square, which in extreme units no double can hold.
  is_extreme <- abs(log10(fit$total_sdev)) > 100
  t2 <- limit_axis(tests$t2_limit, "t2", 1)
  q <- limit_axis(tests$q_limit, "q", if (is_extreme) 1 else fit$total_sdev^2)
  points <- function(tests, verdict, rows) {
    point_layer(
      t2$place(tests), q$place(tests),
      key = coded_factor(verdict, verdicts), about = rows$about, row = seq_len(nrow(tests))
    )
  }
  main <- points(tests, verdict, rows)
  text <- row_labels(rows, labels)
  # Where every row has a label, only the worst outliers show theirs.
  is_choice <- anyNA(text)
  if (!is_choice && !is.null(text)) text[verdict < 3L] <- NA
  layers <- list(
    dashed_layer(x = t2$limit), dashed_layer(y = q$limit),
    fitted = if (is_new && !(is.null(fit$x) && is.null(data))) {
      points(plotted_tests(fit, NULL, k, alpha, data, env), 4L, fitted)
    },
    main = main, labels = row_label_layer(main, text, excess, if (is_choice) 150L else 10L)
  )
  t2_title <- quote("Hotelling's" ~ "T"^2)
  new_figure(
    layers,
    xlab = as.expression(if (t2$is_relative) call("~", t2_title, "/ limit") else t2_title),
    ylab = paste0("Residual Q", if (q$is_relative) " / limit" else if (is_extreme) " / variance"),
    keys = list(key = key), reach = list(x = 0, y = 0),
    note = c(
      paste("k =", k),
      paste0("dashed: ", if (is_new) "new rows' limits" else "each limit", " at alpha = ", alpha)
    )
  )
}

plotted_tests <- function(fit, newdata, k, alpha, data, env) {
  tests <- outlier_tests(fit, newdata, k, alpha, data, env)
  if (nrow(tests) == 0L) abort("`newdata` has no rows to plot.")
  tests
}

limit_excess <- function(tests) {
  pmax(tests$t2 / tests$t2_limit, tests$q / tests$q_limit, 0, na.rm = TRUE)
}

# Rows with limits of their own are shown as multiples of them.
limit_axis <- function(limits, name, unit) {
  is_relative <- any(limits != limits[1L], na.rm = TRUE)
  place <- function(tests) {
    if (is_relative) tests[[name]] / tests[[paste0(name, "_limit")]] else tests[[name]] * unit
  }
  list(place = place, limit = if (is_relative) 1 else limits[1L] * unit, is_relative = is_relative)
}

# The variables' parts in components or, given a `row` or `newdata`, in an alarm.
contributions_figure <- function(fit, components = NULL, top = NULL, labels = NULL, row = NULL,
                                 newdata = NULL, k = NULL, alpha = NULL, data = NULL,
                                 env = parent.frame()) {
  if (is.null(row) && is.null(newdata)) {
    if (!is.null(k) || !is.null(alpha)) abort("`k` and `alpha` belong to an alarm. Give its `row`.")
    components <- pick_components(fit, components, usual = 1L)
    d <- nrow(fit$rotation)
    parts <- matrix(variables(fit, k = max(components))$contribution, d)[, components, drop = FALSE]
    colnames(parts) <- component_titles(fit, components)
    return(variables_figure(
      fit, parts, "Contribution (%)", top, labels,
      mark = 100 / d, note = "dashed: equal parts"
    ))
  }
  if (!is.null(components)) abort("An alarm takes `k`, and no `components`.")
  tests <- plotted_tests(fit, newdata, k, if (is.null(alpha)) 0.05 else alpha, data, env)
  ids <- attr(tests, "row.names")
  if (is_number(row) && is.null(newdata) && length(fit$omitted) > 0L) {
    # A fitted row keeps the number that it had in the data.
    row <- match(row, row_numbers(fit))
    if (is.na(row)) abort("`row` is none of the fitted rows. Was it omitted for its gaps?")
  }
  row <- if (is.null(row)) which.max(limit_excess(tests)) else pick(row, ids, "row", count = 1L)
  parts <- t(do.call(rbind, attr(tests, "explain")(row)))
  parts <- scale_columns(parts, 1 / c(tests$t2_limit[row], tests$q_limit[row]))
  if (anyNA(parts)) abort("Row ", enumerate(ids[row]), " has no statistics. Pick another `row`.")
  colnames(parts) <- sprintf("%s: %.2f x limit", c("T2", "Q"), colSums(parts))
  variables_figure(
    fit, parts, "Contribution / limit", top, labels,
    note = c(paste("row", plot_text(ids[row])), paste("k =", attr(tests, "k")))
  )
}
