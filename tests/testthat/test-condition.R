# The residuals of lm(), scaled first and weighted, as the matrix whose singular values are sdev.
residual_reference <- function(x, z, scale = FALSE, weights = NULL) {
  regressors <- stats::model.matrix(~., as.data.frame(z))
  if (!is.null(weights)) regressors <- regressors * sqrt(weights)
  qr.resid(qr(regressors), standardised(x, TRUE, scale, weights))
}

batched <- function(n = 90, d = 7) {
  withr::local_seed(1)
  z <- data.frame(batch = factor(rep_len(c("a", "b", "c"), n)), age = runif(n, 20, 80))
  x <- matrix(rnorm(n * d), n) + outer(as.integer(z$batch), seq_len(d)) + z$age / 10
  colnames(x) <- paste0("g", seq_len(d))
  list(x = x, z = z)
}

test_that("a partial PCA is that of vegan", {
  skip_if_not_installed("vegan")
  data <- new.env()
  utils::data("varespec", "varechem", package = "vegan", envir = data)
  x <- vegan::decostand(data$varespec, "hellinger")
  z <- data$varechem[c("Al", "P")]
  fit <- pca(x, condition = z)
  expect_equal(fit$sdev[1:2]^2, c(0.092941645, 0.043374716), tolerance = 1e-8)
  expect_length(fit$sdev, 21)
  expect_output(print(fit), "`Al`, `P` \\(2 regressors\\): 30.5% of the variance")
  for (scale in c(FALSE, TRUE)) {
    peer <- vegan::rda(x, Z = z, scale = scale)$CA
    fit <- pca(x, 5, scale = scale, condition = z)
    expect_equal(fit$sdev^2, unname(peer$eig[1:5]))
    expect_equal(fit$total_sdev^2, peer$tot.chi)
    expect_equal(abs(unname(fit$rotation)), abs(unname(peer$v[, 1:5])))
  }
})

test_that("every form of a condition gives the residuals of lm()", {
  case <- batched()
  x <- case$x
  z <- case$z
  both <- residual_reference(x, z)
  expect_promises(pca(x, condition = z), both)
  expect_promises(pca(x, condition = model.matrix(~., z)), both)
  expect_promises(suppressMessages(pca(cbind(z, x), condition = c("age", "batch"))), both)
  expect_promises(suppressMessages(pca(~., cbind(z, x), condition = c("age", "batch"))), both)
  expect_promises(
    pca(~ g1 + g2, cbind(z, x), condition = "age"), residual_reference(x[, 1:2], z["age"])
  )
  expect_promises(pca(cbind(x, age = z$age), condition = "age"), residual_reference(x, z["age"]))
  for (batch in list(z$batch, as.character(z$batch), factor(z$batch, letters))) {
    expect_promises(pca(x, condition = batch), residual_reference(x, z["batch"]))
  }
  days <- round(z$age)
  for (time in list(as.Date("2020-01-01") + days, 1.7e12 + days, days * 1e-200)) {
    expect_promises(pca(x, condition = time), residual_reference(x, days))
  }
  rownames(x) <- rownames(z) <- paste0("r", 1:90)
  expect_promises(pca(x, condition = z[90:1, ]), both)
})

test_that("dependent and constant conditions add nothing", {
  case <- batched(12, 30)
  z <- case$z
  more <- cbind(
    z,
    one = 7, rounded = rep(c(0.3, 0.1 + 0.2), 6), months = 12 * z$age + 1, same = "x",
    site = z$batch == "a", dose = c(0.1, 0.7, 1.3)[z$batch]
  )
  fit <- pca(case$x, condition = more)
  expect_length(fit$sdev, 8)
  expect_promises(fit, residual_reference(case$x, z))
  expect_equal(predict(fit, case$x, condition = more), fit$x)
  expect_promises(pca(case$x, condition = rep(1, 12)), standardised(case$x))
})

test_that("the only row of a level has no residual", {
  case <- batched()
  batch <- c("alone", as.character(case$z$batch[-1]))
  fit <- pca(case$x, 2, condition = batch)
  expect_promises(fit, residual_reference(case$x, batch))
  expect_lt(max(abs(fit$x[1, ]), fit$residual_norm[1]), 1e-12)
})

test_that("the promise holds where the conditions explain nearly all of the variance", {
  skip_if_not_installed("Matrix")
  batch <- factor(hadamard[, 2] + 2 * hadamard[, 3])
  z <- data.frame(batch, dose = 3 * hadamard[, 4] + hadamard[, 2], time = 2^40 + hadamard[, 5])
  for (d in c(8, 64)) {
    left <- hadamard[, 10:14] %*% (c(400, 70, 9, 2, 1) * t(hadamard[1:d, 1:5]))
    effects <- hadamard[, 2:5] %*% matrix(seq_len(4 * d) %% 7 + 1, 4)
    for (size in c(1e3, 1e4, 1e8, 1e14)) {
      for (storage in c("double", "sparse_columns")) {
        x <- as_storage(left + size * effects, storage)
        for (solver in solvers) {
          for (k in list(1, 7, NULL)) {
            fit <- pca(x, k, solver = solver, condition = z)
            expect_promises(fit, left / sqrt(63), label = paste(d, size, storage, solver, k))
          }
        }
        expect_lt(max(abs(predict(fit, x, condition = z) - left %*% fit$rotation)), 1e-9)
      }
    }
  }
})

test_that("gaps in the conditions or the cells are refused or omitted", {
  case <- batched()
  z <- case$z
  z$age[3] <- z$batch[5] <- NA
  x <- replace(case$x, 7, NA)
  expect_refusal(pca(case$x, condition = z), "missing value in row 3")
  expect_message(fit <- pca(x, missing = "omit", condition = z), "Omitted 3")
  kept <- -c(3, 5, 7)
  expect_equal(fit$x, pca(x[kept, ], condition = z[kept, ])$x)
  expect_equal(fit$omitted, c(3, 5, 7))
  expect_equal(fitted(fit), x[kept, ])
  expect_equal(residuals(fit, x, k = 1), x[kept, ] - fitted(fit, 1))
})

test_that("conditions that cannot be used are errors that say why", {
  case <- batched()
  x <- case$x
  z <- case$z
  expect_refusal(pca(x, condition = z[-1, ]), "89 rows")
  expect_refusal(pca(x, condition = "batch"), "`batch`")
  expect_refusal(pca(x, condition = ~batch), "must be a factor")
  expect_refusal(pca(x, condition = c(Inf, z$age[-1])), "infinite")
  expect_refusal(pca(x, condition = factor(1:90)), "as many regressors")
  expect_refusal(pca(x, condition = x), "all of the variance")
  expect_refusal(pca(x, center = FALSE, condition = z), "`center`")
  expect_refusal(pca(x, missing = "impute", condition = z), "cannot be combined")
  expect_refusal(pca(x, weights = 1 * (z$batch != "c"), condition = z), "`c`.*weight zero")

  fit <- pca(x, 2, condition = z)
  expect_refusal(predict(fit, x), "columns named `batch`, `age`")
  expect_refusal(predict(fit, x[1, ], condition = data.frame(batch = "d", age = 1)), "level `d`")
  expect_refusal(predict(fit, x, condition = transform(z, age = NA_real_)), "missing")
  expect_refusal(predict(fit, x[1, ], condition = data.frame(batch = "a", age = "old")), "numbers")
  expect_refusal(predict(fit, x, condition = z["age"]), "`batch`")
  expect_refusal(predict(fit, condition = z), "`newdata`")
  expect_refusal(predict(pca(x), x, condition = z), "no `condition`")
  expect_refusal(reconstruct(fit, c(1, 0)), "`condition`")
  expect_refusal(outliers(fit, data = x[c(2:90, 1), ]), "order")
})

test_that("new rows lose the effects that were fitted", {
  case <- batched()
  old <- 1:60
  weights <- rep(1:3, each = 20)
  fit <- pca(case$x[old, ], 3, scale = TRUE, weights = weights, condition = case$z[old, ])
  model <- lm(case$x[old, ] ~ batch + age, case$z[old, ], weights = weights)
  left <- case$x[-old, ] - predict(model, case$z[-old, ])
  scores <- sweep(left, 2, fit$scale, "/") %*% fit$rotation
  z <- case$z[-old, ]
  rownames(scores) <- NULL
  expect_equal(predict(fit, case$x[-old, ], condition = z[2:1]), scores)
  expect_equal(predict(fit, cbind(z, case$x[-old, ])), scores, ignore_attr = TRUE)
  one <- data.frame(age = z$age[2], batch = as.character(z$batch[2]))
  expect_equal(predict(fit, case$x[62, ], condition = one), scores[2, , drop = FALSE])
  gap <- predict(fit, replace(case$x[-old, ], 2, NA), condition = z)
  expect_equal(gap[-2, ], scores[-2, ])
  expect_lt(max(abs(gap[2, ] - scores[2, ])), 2 * fit$sdev[1])
})

test_that("the analyses of a conditioned fit are those of its residuals", {
  case <- batched()
  x <- case$x + sin(1:90)
  left <- unname(residuals(lm(x ~ ., case$z)))
  colnames(left) <- colnames(x)
  fit <- unserialize(serialize(pca(x, 3, condition = case$z), NULL))
  plain <- pca(left, 3)
  expect_equal(explained_variance(fit), explained_variance(plain))
  expect_equal(variables(fit), variables(plain))
  expect_equal(variables(fit, x[, 1:2]), variables(plain, left[, 1:2]))
  expect_equal(observations(fit), observations(plain))
  expect_equal(rotate_axes(fit, 2)$x, rotate_axes(plain, 2)$x)
  expect_equal(residuals(fit, x), residuals(plain, left))
  expect_equal(fitted(fit) + residuals(fit, cbind(case$z, x)), x)
  distances <- c("t2", "q", "q_contribution")
  expect_equal(
    outliers(fit, contributions = TRUE, data = x)[distances],
    outliers(plain, contributions = TRUE, data = left)[distances]
  )
  expect_equal(outliers(fit, cbind(case$z, x))$t2, outliers(plain)$t2)
  interval <- withr::with_seed(1, confint(fit, "variance", k = 1, data = x, replicates = 50))
  peer <- withr::with_seed(1, confint(plain, "variance", k = 1, data = left, replicates = 50))
  expect_equal(interval, peer, tolerance = 0.05)

  whole <- pca(x, condition = case$z$batch)
  expect_equal(reconstruct(whole), x)
  moved <- reconstruct(whole, condition = "b")
  in_b <- case$z$batch == "b"
  expect_equal(moved[in_b, ], x[in_b, ])
  expect_equal(colMeans(moved[!in_b, ]), colMeans(x[in_b, ]))
})

test_that("thousands of levels give the fit of the deviations from their means", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- matrix(rnorm(5000 * 6) * rbinom(5000 * 6, 1, 0.4), 5000) %*% diag(6:1)
  level <- sample(rep(1:1200, length.out = 5000))
  age <- rnorm(5000)
  for (weights in list(NULL, rexp(5000))) {
    w <- if (is.null(weights)) rep(1, 5000) else weights
    within <- function(values) values - (rowsum(values * w, level) / c(rowsum(w, level)))[level, ]
    expected <- pca(lm.wfit(cbind(within(age)), within(x), w)$residuals, 2, weights = weights)
    conditions <- data.frame(level = factor(level), age)
    for (cells in list(x, Matrix::Matrix(x, sparse = TRUE))) {
      fit <- pca(cells, 2, weights = weights, condition = conditions)
      fields <- c("sdev", "rotation", "x", "residual_norm")
      expect_equal(fit[fields], expected[fields], ignore_attr = TRUE)
    }
  }
})
