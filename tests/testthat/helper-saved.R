# What data-raw/saved-objects.R stores beside each kind of fit, and the tests ask of it again.
saved_cars <- data.frame(mtcars[1:7], gearbox = factor(mtcars$am, labels = c("auto", "manual")))

fit_answers <- function(fit) {
  k <- min(2L, length(fit$sdev))
  has_scores <- !is.null(fit$x)
  condition <- if (!is.null(fit$standard$condition)) list(condition = factor("manual"))
  list(
    shares = explained_variance(fit), variables = variables(fit), rows = nobs(fit),
    scores = predict(fit, saved_cars), whitened = predict(fit, saved_cars, k = 1, whiten = TRUE),
    rebuilt = do.call(reconstruct, c(list(fit, rep(1, k)), condition)),
    described = observations(fit, saved_cars),
    fitted = if (has_scores) fitted(fit), own = if (has_scores) observations(fit),
    distances = if (has_scores) as.list(outliers(fit, k = k))[c("t2", "t2_limit", "q")],
    rotated = rotate_axes(fit, k)[c("sdev", "rotation", "x")]
  )
}
