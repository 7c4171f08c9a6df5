# Each row's distance from the model (Q) against its distance within it (T2).
outliers_figure <- function(fit, k = NULL, alpha = 0.05, newdata = NULL, labels = TRUE) {
  check_flag(labels, "labels")
  tests <- outliers(fit, newdata = newdata, k = k, alpha = alpha)
  tests <- tests[!is.na(tests$outlier), ]
  t2 <- against_limit(tests$t2, tests$t2_limit)
  q <- against_limit(tests$q, tests$q_limit)
  key <- group_key(factor(tests$outlier, c(FALSE, TRUE), c("Ordinary", "Outlier")))
  key$colours[2L] <- inks[["accent"]]
  excess <- pmax(tests$t2 / tests$t2_limit, tests$q / tests$q_limit, na.rm = TRUE)
  named <- utils::head(order(!tests$outlier, -excess), min(sum(tests$outlier), 10L * labels))
  limit_layer <- function(...) new_layer("rules", ..., col = inks[["text"]], lty = 2L)
  layers <- list(
    limit_layer(x = t2$limit), limit_layer(y = q$limit),
    main = point_layer(t2$values, q$values, key$values),
    labels = new_layer(
      "labels",
      x = t2$values[named], y = q$values[named], x0 = 0, y0 = 0,
      label = plot_text(rownames(tests)[named]), col = inks[["text"]], cex = 0.7
    )
  )
  new_figure(
    layers,
    xlab = if (t2$is_relative) expression("Hotelling's" ~ T^2 / limit) else expression("Hotelling's" ~ T^2),
    ylab = paste0("Residual Q", if (q$is_relative) " / limit"),
    xlim = c(0, 1.05 * max(layer_range(layers, "x"))), ylim = c(0, 1.05 * max(layer_range(layers, "y"))),
    key = key, note = paste("dashed: limits at alpha =", format(alpha))
  )
}

# Rows with limits of their own are shown as multiples of them.
against_limit <- function(values, limits) {
  if (all(limits == limits[1L])) {
    return(list(values = values, limit = limits[1L], is_relative = FALSE))
  }
  list(values = values / limits, limit = 1, is_relative = TRUE)
}
