# tools/test-sources sets these variables for the servers that it starts.
server_setting <- function(name) {
  value <- Sys.getenv(name)
  testthat::skip_if(value == "", "needs the servers of tools/test-sources")
  value
}

quietly <- function(code) {
  suppressMessages(code, classes = "princax_message")
}

split_rows <- function(x, sizes) {
  chunk <- factor(rep(seq_along(sizes), sizes), seq_along(sizes))
  unname(lapply(split(seq_len(nrow(x)), chunk), function(rows) x[rows, , drop = FALSE]))
}

chunk_function <- function(chunks) {
  given <- 0
  function() {
    given <<- given + 1
    if (given <= length(chunks)) chunks[[given]]
  }
}

expect_same_fit <- function(fit, expected) {
  fields <- c("sdev", "rotation", "center", "scale", "total_sdev", "n", "column_sdev", "constant")
  for (field in fields) {
    testthat::expect_equal(fit[[field]], expected[[field]], tolerance = 1e-10, label = field)
  }
  testthat::expect_identical(class(fit), class(expected))
}

# What every source must do. `as_source(frame)` stores a data frame's exact
# doubles and returns what pca() takes.
test_source <- function(name, as_source) {
  fit_of <- function(x, ...) quietly(pca(as_source(as.data.frame(x)), ...))

  testthat::test_that(paste(name, "gives the known answers"), {
    expect_value <- function(value, known) testthat::expect_equal(value, known, tolerance = 1e-6)
    expect_value(explained_variance(fit_of(case_a, k = 2))$ratio, c(36, 25) / 91)
    expect_value(fit_of(case_b + 1e9)$sdev^2, c(12, 4 / 3))
    for (unit in c(1e200, 1e-200)) expect_value(fit_of(case_b * unit)$sdev / unit, sqrt(c(12, 4 / 3)))
    small <- cbind(a = c(1, -1, 1e-6, -1e-6), b = c(1, -1, -1e-6, 1e-6))
    expect_value(fit_of(small)$sdev / c(1, 1e-6), rep(sqrt(4 / 3), 2))
    tiny <- sweep(case_c, 2, c(1, 1, 1e-17), "*")
    expect_value(fit_of(tiny, scale = TRUE)$sdev^2, c(2.290277, 0.703707, 0.006017))
    for (k in list(7, c(0.3, 0.1 + 0.2, 0.3, 0.3))) {
      testthat::expect_warning(fit <- fit_of(cbind(case_b, k), scale = TRUE), "`k`")
      expect_value(fit$sdev^2, c(1.8, 0.2, 0))
    }
  })

  testthat::test_that(paste(name, "keeps the accuracy promise"), {
    withr::local_seed(1)
    x <- with_spectrum(600, 8, 10^-c(0, 1, 3, 5, 7, 9, 11))
    expect_promises(fit_of(x), standardised(x))
    x <- with_spectrum(600, 6, 10^(3:-2)) + 1e9
    expect_promises(fit_of(x), standardised(x))
    x <- sweep(with_spectrum(600, 5, 5:1), 2, 10^c(-8, 8, 0, 4, -4), "*")
    exact <- abs(diag(qr.R(qr(standardised(x), LAPACK = TRUE))))
    testthat::expect_lt(max(abs(fit_of(x)$sdev / exact - 1)), 0.01)
  })

  testthat::test_that(paste(name, "takes the arguments of a fit in memory"), {
    withr::local_seed(2)
    x <- cbind(airquality[1:4], label = month.name[airquality$Month], w = rexp(153) * 1e200)
    x$w[c(1, 50:60)] <- 0
    x$w[c(2, 100)] <- NA
    names(x)[1:3] <- c("'o' \"zone\"", "solar %s r", "wind.speed; --")
    for (arguments in list(list(scale = TRUE, k = 2), list(center = FALSE, variance = 0.99))) {
      arguments <- c(arguments, weights = "w", missing = "omit")
      expected <- quietly(do.call(pca, c(list(x), arguments)))
      fit <- do.call(fit_of, c(list(x), arguments))
      expect_same_fit(fit, expected)
      testthat::expect_identical(capture.output(fit), capture.output(expected))
    }
    expect_same_fit(
      fit_of(case_c, center = 1:3, scale = c(c = 1, b = 2, a = 4)),
      pca(case_c, center = 1:3, scale = c(4, 2, 1))
    )
  })

  testthat::test_that(paste(name, "refuses bad rows"), {
    expect_refusal(fit_of(case_n), "missing values in column `b`")
    expect_refusal(fit_of(replace(case_c, 7, Inf)), "infinite value.*`b`")
    expect_refusal(fit_of(case_c[1, , drop = FALSE]), "only one row")
    expect_refusal(fit_of(case_c, k = 4), "from 1 to 3")
    expect_refusal(fit_of(cbind(case_b, w = c(1, 1, -1, 1)), weights = "w"), "not negative")
    expect_refusal(fit_of(case_b, weights = "w"), "must name a numeric column")
  })
}

# What a database adds to that. `connect()` gives a connection that closes with
# its caller.
test_database <- function(name, connect) {
  store <- function(connection, frame) {
    DBI::dbWriteTable(connection, "rows", frame, overwrite = TRUE)
    dplyr::tbl(connection, "rows")
  }

  testthat::test_that(paste(name, "is read in several chunks, and again for scores"), {
    connection <- connect()
    withr::local_seed(3)
    x <- data.frame(a = rnorm(12000) + 1e9, b = rnorm(12000), label = NA_character_)
    x$b[c(5, 11000)] <- NA
    x$label[11500] <- "late"
    table <- store(connection, x)
    expected <- quietly(pca(x, missing = "omit"))
    fit <- quietly(pca(table, missing = "omit", scores = TRUE))
    expect_same_fit(fit, expected)
    by_row <- c("x", "omitted", "aside", "residual_norm")
    testthat::expect_equal(fit[by_row], expected[by_row], ignore_attr = "row.names")
    expect_same_fit(pca(dplyr::select(dplyr::filter(table, .data$b > 0), 1:2)), pca(x[which(x$b > 0), 1:2]))
    expect_refusal(pca(table, weights = rep(1, 12000)), "no fixed order")
  })

  testthat::test_that(paste(name, "gives 64-bit integers as the numbers they are"), {
    connection <- connect()
    x <- data.frame(big = bit64::as.integer64(2^40 * c(1, 5, 2, NA, 9)), b = c(1, 4, 2, 5, 3))
    expected <- pca(cbind(big = 2^40 * c(1, 5, 2, 9), b = c(1, 4, 2, 3)), scale = TRUE)
    expect_same_fit(quietly(pca(store(connection, x), scale = TRUE, missing = "omit")), expected)
  })

  testthat::test_that(paste(name, "results are read once and whole"), {
    connection <- connect()
    store(connection, as.data.frame(case_c))
    send <- function(where = "") DBI::dbSendQuery(connection, paste("SELECT * FROM \"rows\"", where))
    result <- send("ORDER BY a")
    expect_refusal(pca(result, scores = TRUE), "only once")
    expect_same_fit(pca(result, weights = 1:5), pca(case_c, weights = 1:5))
    expect_refusal(pca(result), "already given up 5 rows")
    DBI::dbClearResult(result)
    expect_refusal(pca(result), "cleared")
    result <- send("WHERE a < 0")
    expect_refusal(pca(result), "no rows")
    DBI::dbClearResult(result)
  })

  test_source(name, function(frame) {
    store(connect(testthat::teardown_env()), frame)
  })
}
