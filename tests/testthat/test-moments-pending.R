test_that("single rows of a wide table wait in few blocks, and keep the accuracy promise", {
  withr::local_seed(1)
  x <- with_spectrum(150, 60, 10^seq(0, -11, length.out = 40)) + 1e3
  summary <- pca_moments()
  for (i in 1:150) {
    summary <- update(summary, x[i, , drop = FALSE])
    expect_lte(length(summary$pending), 6)
    expect_lte(sum(vapply(summary$pending, function(block) nrow(block$cells), 0)), 60)
    expect_identical(is.null(summary$pooled), i <= 60)
    if (i %in% c(45, 61, 150)) expect_promises(pca(summary), standardised(x[1:i, ]))
  }
  expect_identical(dim(summary$pooled$factor), c(60L, 60L))
})

test_that("wide sparse chunks stay sparse", {
  skip_if_not_installed("Matrix")
  withr::local_seed(2)
  x <- Matrix::rsparsematrix(60, 20000, 0.005)
  summary <- Reduce(update, split_rows(x, rep(10, 6)), pca_moments())
  expect_lt(object.size(summary), 3 * object.size(x))
  expect_same_fit(pca(summary, k = 3), pca(x, k = 3))
})

test_that("chunks of any storage, with weights and gaps, give the fit of their rows", {
  skip_if_not_installed("Matrix")
  storages <- list(
    identity, as.data.frame, function(x) Matrix::Matrix(x, sparse = TRUE),
    function(x) methods::as(Matrix::Matrix(x, sparse = TRUE), "RsparseMatrix")
  )
  for (seed in 1:30) {
    withr::local_seed(seed)
    n <- pick(12, 30, 300)
    d <- pick(3, 8, 40)
    x <- matrix(rnorm(n * d) * rbinom(n * d, 1, 0.5), n, dimnames = list(NULL, paste0("v", 1:d)))
    x[2, 2] <- NA
    weights <- c(1, 1, 0, rexp(n - 3))
    sizes <- diff(c(0, sort(sample(n - 1, 5)), n))
    summary <- pca_moments(missing = "omit")
    for (chunk in split_rows(cbind(x, weights), sizes)) {
      rows <- sample(storages, 1)[[1]](chunk[, sample(d), drop = FALSE])
      summary <- quietly(update(summary, rows, weights = chunk[, d + 1]))
    }
    fit <- pca(summary)
    reference <- standardised(x[-2, rownames(fit$rotation)], weights = weights[-2])
    expect_promises(fit, reference, label = paste("seed", seed))
    expect_equal(effective_rows(fit), sum(weights[-2])^2 / sum(weights[-2]^2))
  }
})

test_that("large chunks wait apart, in a bounded number of blocks, and are joined in order", {
  skip_if_not_installed("Matrix")
  withr::local_seed(3)
  x <- Matrix::rsparsematrix(4000, 400, 0.1)
  weights <- rexp(4000)
  summary <- pca_moments()
  for (rows in split(1:4000, rep(1:40, each = 100))) {
    summary <- update(summary, x[rows, ], weights = weights[rows])
    expect_lte(length(summary$pending), 10)
  }
  expect_null(summary$pooled)
  expect_promises(pca(summary, k = 3), standardised(as.matrix(x), weights = weights))
})

test_that("sparse blocks of any class bind as rbind() and cbind() would", {
  skip_if_not_installed("Matrix")
  square <- matrix(c(2, 1, 0, 1, 3, 0, 0, 0, 4), 3)
  blocks <- list(square, Matrix::Matrix(square, sparse = TRUE), Matrix::Diagonal(3), 0 * square)
  blocks <- c(blocks, blocks[[2]] > 1)
  for (side in 1:2) {
    bound <- princax:::bind_sparse(blocks, by_rows = side == 1)
    expect_true(methods::validObject(bound))
    expect_equal(as.matrix(bound), do.call(c(rbind, cbind)[[side]], lapply(blocks, as.matrix)))
  }
})

test_that("a waiting sparse block that was edited is refused when it is joined", {
  skip_if_not_installed("Matrix")
  withr::local_seed(4)
  x <- Matrix::rsparsematrix(4, 50, 0.2)
  summary <- pca_moments(x)
  summary$pending[[1]]$cells@i[1] <- 1000000L
  expect_refusal(update(summary, x), "malformed")
})
