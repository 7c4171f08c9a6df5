skip_if_not_installed("readxl")

workbook <- function(x, ...) {
  skip_if_not_installed("openxlsx")
  path <- withr::local_tempfile(fileext = ".xlsx", .local_envir = testthat::teardown_env())
  openxlsx::write.xlsx(x, path, ...)
  path
}

test_that("a workbook gives the fit of its first sheet", {
  for (name in c("datasets.xlsx", "datasets.xls")) {
    path <- readxl::readxl_example(name)
    sheet <- as.data.frame(readxl::read_excel(path))
    fit <- quietly(pca(path, scale = TRUE))
    expect_equal(fit, quietly(pca(sheet, scale = TRUE)))
    expect_equal(predict(fit, path), fit$x)
  }
})

test_that("a sheet's titles, names and labels are found as in a text file", {
  expected <- pca(USArrests)
  expect_equal(pca(workbook(USArrests, rowNames = TRUE))$x, expected$x)
  expect_equal(pca(workbook(USArrests, colNames = FALSE))$sdev, expected$sdev)
  expect_same_fit(pca(workbook(USArrests, startRow = 3, startCol = 2)), expected)
  dated <- cbind(id = 1:50, day = as.Date("2024-01-01") + 1:50, USArrests)
  expect_message(fit <- pca(workbook(dated)), "`day`.*`id`")
  expect_same_fit(fit, expected)
  years <- stats::setNames(cbind(state.name, USArrests), c("State", 2019:2022))
  expect_equal(rownames(quietly(pca(workbook(years)))$rotation), paste(2019:2022))

  book <- openxlsx::loadWorkbook(path <- workbook(USArrests, startRow = 3))
  openxlsx::writeData(book, 1, "Arrests in 1973")
  openxlsx::saveWorkbook(book, path, overwrite = TRUE)
  expect_message(expect_same_fit(pca(path), expected), "Skipped 1 line")
  openxlsx::writeData(book, 1, "ND", startCol = 2, startRow = 50)
  openxlsx::saveWorkbook(book, path, overwrite = TRUE)
  expect_refusal(quietly(pca(path)), "`Assault` is mostly numbers, but row 47 holds \"ND\"")
})

test_that("a sheet that is no table of numbers is refused", {
  total <- rbind(USArrests, Total = colSums(USArrests))
  expect_refusal(pca(workbook(total, rowNames = TRUE)), "Row 51 ..Total")
  expect_refusal(pca(workbook(list(data.frame(note = "See overleaf"), trees))), "sheet = ")
  expect_refusal(pca(workbook(data.frame())), "empty")
  expect_refusal(pca(workbook(stats::setNames(trees, 0:2))), "line 1 .*read_excel.*col_names")
  path <- workbook(trees)
  writeBin(readBin(path, raw(), 1000), path)
  expect_refusal(suppressWarnings(pca(path)), "Cannot read")
})

test_that("variables in rows take their names from the label column", {
  skip_if_not_installed("data.table", "1.16.0")
  expected <- pca(USArrests, scale = TRUE)
  genes <- data.frame(type = "count", gene = names(USArrests), t(USArrests), check.names = FALSE)
  rownames(genes) <- NULL
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(genes, path)
  for (x in list(genes, path, workbook(genes))) {
    fit <- quietly(pca(x, scale = TRUE, transpose = TRUE))
    expect_same_fit(fit, expected)
    expect_equal(fit$x, expected$x)
    expect_equal(predict(fit, x), fit$x)
    expect_equal(predict(fit, genes[4:1, ]), fit$x)
  }
})

test_that("a first column of wavelengths names the variables", {
  spectra <- data.frame("Wavelength (nm)" = c(900, 902.5, 905, 910), t(USArrests), row.names = NULL)
  expect_message(fit <- pca(spectra, transpose = TRUE), "variables' names")
  expect_equal(fit$sdev, prcomp(USArrests)$sdev)
  expect_equal(rownames(fit$rotation), c("900", "902.5", "905", "910"))
  expect_equal(quietly(predict(fit, spectra[4:1, ])), fit$x)
})
