# Each row's distance from the model (Q) against its distance within it (T2).
outliers_figure <- function(fit, k = NULL, alpha = 0.05, newdata = NULL, labels = TRUE,
                            data = NULL, env = parent.frame()) {
  check_flag(labels, "labels")
  is_extreme <- abs(log10(fit$total_sdev)) > 100
  if (is_extreme) fit <- with_unit_variance(fit)
  tests <- do.call(outliers, list(fit, newdata, k, alpha, data = data), envir = env)
  if (nrow(tests) == 0L) abort("`newdata` has no rows to plot.")
  excess <- pmax(tests$t2 / tests$t2_limit, tests$q / tests$q_limit, 0, na.rm = TRUE)
  verdicts <- c("Within limits", "Past a limit", "Outlier")
  verdict <- replace(1L + (excess > 1), tests$outlier, 3L)
  key <- group_key(structure(verdict, levels = verdicts, class = "factor"))
  key$colours[3L] <- inks[["alarm"]]
  named <- utils::head(order(-verdict, -excess), min(sum(verdict == 3L), 10L * labels))

  t2 <- against_limit(tests$t2, tests$t2_limit)
  q <- against_limit(tests$q, tests$q_limit)
  limit_layer <- function(...) new_layer("rules", ..., col = inks[["text"]], lty = 2L)
  layers <- list(
    limit_layer(x = t2$limit), limit_layer(y = q$limit),
    main = point_layer(t2$values, q$values, key$values),
    labels = label_layer(
      cbind(t2$values[named], q$values[named]), attr(tests, "row.names")[named],
      col = inks[["text"]], cex = 0.7
    )
  )
  t2_title <- quote("Hotelling's" ~ "T"^2)
  new_figure(
    layers,
    xlab = as.expression(if (t2$is_relative) call("~", t2_title, "/ limit") else t2_title),
    ylab = paste0("Residual Q", if (q$is_relative) " / limit" else if (is_extreme) " / variance"),
    xlim = c(0, 1.05 * max(layer_range(layers, "x"))),
    ylim = c(0, 1.05 * max(layer_range(layers, "y"))), key = key,
    note = c(paste("k =", attr(tests, "k")), paste("dashed: each limit at alpha =", format(alpha)))
  )
}

# Rows with limits of their own are shown as multiples of them.
against_limit <- function(values, limits) {
  if (all(limits == limits[1L])) {
    return(list(values = values, limit = limits[1L], is_relative = FALSE))
  }
  list(values = values / limits, limit = 1, is_relative = TRUE)
}

# The same fit with every column divided by total_sdev. Q is a square, which in
# extreme units no double can hold.
with_unit_variance <- function(fit) {
  fit <- principal(fit)
  unit <- fit$total_sdev
  scale <- unit * if (is.numeric(fit$scale)) fit$scale else rep(1, nrow(fit$rotation))
  derive_fit(
    fit,
    standard = replace(fit_standard(fit), "scale", list(scale)),
    basis = replace(fit_basis(fit), c("sdev", "total_sdev"), list(fit$sdev / unit, 1)),
    scores = if (!is.null(fit$x)) lapply(fit[c("x", "residual_norm")], `/`, unit)
  )
}
