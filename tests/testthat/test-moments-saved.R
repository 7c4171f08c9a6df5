skip_if_not_installed("Matrix")

test_that("every kind of summary, of every version, gives the answers that it gave", {
  for (version in seq_len(pca_moments()$format_version)) {
    saved <- readRDS(test_path("saved", sprintf("moments-%d.rds", version)))
    expect_named(saved, names(quietly(summary_kinds())))
    for (kind in saved) {
      expect_identical(kind$summary$format_version, version)
      expect_equal(summary_answers(kind$summary), kind$answers, tolerance = 1e-10)
    }
  }
})

test_that("an edit inside a summary's parts is refused", {
  summary <- update(pca_moments(USArrests), USArrests[1, ])
  edited <- function(path, value) {
    summary[[path]] <- value
    summary
  }
  for (part in c("pooled", "tally")) {
    for (field in setdiff(names(summary[[part]]), "rows")) {
      expect_refusal(pca(edited(c(part, field), "text")), "instead of editing")
    }
  }
  expect_refusal(pca(edited(c("pooled", "factor"), summary$pooled$factor * NA)), "editing")
  expect_refusal(pca(edited("pending", list(list(cells = diag(2), weights = 1)))), "editing")
})
