genotypes <- function(n, d) {
  withr::local_seed(1)
  frequencies <- matrix(runif(3 * d, 0.1, 0.9), 3)[rep_len(1:3, n), ]
  calls <- matrix(rbinom(n * d, 2, frequencies), n)
  dimnames(calls) <- list(paste0("s", seq_len(n)), paste0("rs", seq_len(d)))
  replace(calls, sample(n * d, n * d / 50), NA)
}

fit_calls <- function(x, k = 2, ...) pca(x, k, missing = "mean", scale = "binomial", ...)

companion <- function(bed, extension) sub("bed$", extension, bed)

test_that("a cell counts the first allele, and a byte's first sample is in its low bits", {
  bed <- write_bed(matrix(0, 6, 3))
  writeBin(as.raw(c(0x6c, 0x1b, 0x01, 0xdc, 0x0f, 0xe7, 0x0f, 0x6b, 0x01)), bed)
  calls <- cbind(c(2, 0, NA, 0, 0, 0), c(0, NA, 1, 0, 0, 0), c(0, 1, 1, NA, NA, 2))
  fit <- pca(bed, missing = "mean")
  expect_equal(unname(fit$center), colMeans(calls, na.rm = TRUE))
  expect_equal(unname(fitted(fit))[!is.na(calls)], calls[!is.na(calls)])
  expect_equal(dimnames(fitted(fit)), list(paste0("s", 1:6), paste0("rs", 1:3)))
})

test_that("a .bed gives the fit of its matrix, in memory or in blocks", {
  fields <- c("sdev", "rotation", "x", "center", "scale", "residual_norm")
  for (size in list(c(21, 900), c(502, 40), c(203, 300))) {
    calls <- genotypes(size[1], size[2])
    calls[, 1:3] <- rep(c(0, 2, NA), each = size[1])
    bed <- write_bed(calls)
    extras <- list(
      list(), list(weights = seq_len(size[1])), list(condition = seq_len(size[1]) %% 2),
      list(solver = "covariance"), list(solver = "svd")
    )
    for (memory in c(1e9, 4000)) {
      withr::local_options(princax.memory = memory)
      for (extra in extras) {
        fit <- do.call(fit_calls, c(bed, extra))
        expect_equal(fit[fields], do.call(fit_calls, c(list(calls), extra))[fields])
      }
      expect_equal(predict(fit, bed), fit$x)
      expect_equal(outliers(fit, bed), outliers(fit, calls))
      expect_equal(residuals(fit, bed), residuals(fit, calls))
    }
  }
  expect_refusal(pca(bed), "missing values")
})

test_that("omitted samples leave a .bed as they leave a matrix", {
  calls <- genotypes(50, 12)
  bed <- write_bed(calls, family = rep(c("north", "south"), 25))
  fit <- suppressMessages(pca(bed, 2, missing = "omit"))
  expect_equal(fit$x, pca(na.omit(calls), 2)$x)
  expect_equal(fit$aside$family, rep(c("north", "south"), 25)[complete.cases(calls)])
  expect_equal(outliers(fit, data = bed), outliers(fit))
})

test_that("the variances are plink2's", {
  skip_if(Sys.which("plink2") == "")
  stem <- sub(".bed$", "", write_bed(genotypes(101, 400)))
  arguments <- c("--bfile", stem, "--pca", 3, "meanimpute", "--memory", 700, "--out", stem)
  system2("plink2", c(arguments, "--threads", 1), stdout = FALSE)
  fit <- fit_calls(paste0(stem, ".bed"), 3)
  eigenvalues <- scan(paste0(stem, ".eigenval"), quiet = TRUE)
  expect_equal(fit$sdev^2 * 100 / 400, eigenvalues, tolerance = 1e-5)
})

test_that("new samples are matched by variant, and swapped alleles are followed", {
  calls <- genotypes(45, 60)
  fit <- fit_calls(write_bed(calls[1:30, ]))
  new <- calls[31:45, ]
  new[, 7] <- 0
  expected <- predict(fit, new)
  swapped <- seq_len(60) %% 3 == 1
  new[, swapped] <- 2 - new[, swapped]
  first <- ifelse(swapped, "G", "A")
  second <- replace(ifelse(swapped, "A", "G"), 7, "0")
  order <- c(61, 60:1)
  write_new <- function(first) {
    write_bed(cbind(new, other = 1)[, order], c(first, "T")[order], c(second, "C")[order])
  }
  expect_equal(predict(fit, write_new(first)), expected)
  expect_refusal(predict(fit, write_new(replace(first, 2, "T"))), "alleles of `rs2`")
  expect_refusal(predict(fit, write_bed(new[, -5])), "`rs5`")
})

test_that("variants without an ID of their own are named by place and alleles", {
  calls <- genotypes(12, 4)
  colnames(calls) <- c(".", "twice", "twice", "rs4")
  fit <- fit_calls(write_bed(calls, "T", "C"))
  expect_equal(rownames(fit$rotation), c("1:1:C:T", "1:2:C:T", "1:3:C:T", "rs4"))
  colnames(calls) <- paste0("rs", 1:4)
  expect_equal(predict(fit, write_bed(2 - calls, "C", "T")), fit$x)
})

test_that("a damaged fileset is an error that says how", {
  calls <- genotypes(10, 30)
  damaged <- function(extension, alter) {
    bed <- write_bed(calls)
    path <- companion(bed, extension)
    if (extension == "bed") {
      writeBin(alter(readBin(path, "raw", 1000)), path)
    } else {
      writeLines(alter(readLines(path)), path)
    }
    fit_calls(bed)
  }
  expect_refusal(damaged("bed", function(bytes) head(bytes, -1)), "cut off")
  expect_refusal(damaged("bed", function(bytes) head(bytes, 2)), "cut off")
  expect_refusal(damaged("bed", function(bytes) replace(bytes, 3, as.raw(0))), "sample-major")
  expect_refusal(damaged("bed", function(bytes) charToRaw("chr1\t1\t9\n")), "another format")
  expect_refusal(damaged("bim", function(lines) lines[-1]), "29 variants of its .bim")
  expect_refusal(damaged("bim", function(lines) c(lines, "1 rs0")), "six columns")
  expect_refusal(damaged("fam", function(lines) lines[1:5]), "5 samples of its .fam")
  expect_refusal(damaged("fam", function(lines) lines[-1]), "more than the 9 samples")
  expect_refusal(damaged("fam", function(lines) c(lines, lines[1])), "fewer than the 11 samples")
  bed <- write_bed(calls)
  unlink(companion(bed, "fam"))
  expect_refusal(pca(bed), "fam.*does not exist")
})
