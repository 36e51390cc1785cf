version1 <- function(...) {
  folder <- testthat::test_path("..", "fixtures", "version1")
  testthat::skip_if_not(dir.exists(folder), "not in the repository")
  file.path(folder, ...)
}

test_that("a folder of each version gives every stored table", {
  stored_folders <- c("results", "predicted/validation")
  for (folder in c(version1(stored_folders), version1("..", "version2", stored_folders))) {
    results <- read_results(folder)
    for (file in list.files(folder, "[.]csv$")) {
      stored <- utils::read.csv(file.path(folder, file), check.names = FALSE)
      numbers <- names(Filter(is.double, stored))
      table <- results[[sub("[.]csv$", "", file)]]
      expect_equal(NROW(table), nrow(stored))
      if (nrow(stored)) expect_equal(table[numbers], stored[numbers])
    }
  }
  expect_named(read_results(version1("results"))$features, c("lmax", "ratio"))
})

test_that("a version-1 folder is summarised, tabled and drawn", {
  results <- read_results(version1("results"))
  stored <- utils::read.csv(version1("results", "performance.csv"))
  chosen <- stored$selected == "true" & stored$metric == "auc" & stored$protocol == "sound"
  expect_equal(summary(results)$auc, stored$estimate[chosen])
  expect_in(c("cohorts", "comparison", "cox", "calibration"), names(list_tables(results)))
  expect_s3_class(figure_curves(results), "ggplot")
})

test_that("a version-1 model gives its stored risks", {
  skip_if_not(nzchar(Sys.which("crlmrad")), "the Python package is not installed")
  features <- version1("study", "theirs-features.csv")
  risks <- suppressMessages(predict_risk(version1("models", "combat"), features))
  expect_equal(risks$risk, utils::read.csv(version1("models", "combat", "risks.csv"))$risk)
})
