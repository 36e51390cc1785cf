test_that("ids stay text, flags become logical, and guarded cells are restored", {
  folder <- withr::local_tempdir()
  writeLines("{}", file.path(folder, "run.json"))
  lines <- c("cohort,patient,reduced,risk", "'=a,007,true,0.5", "true,NA,false,")
  writeLines(lines, file.path(folder, "predictions.csv"))
  writeLines(c("risk", "1"), file.path(folder, "calibration_curve.csv"))
  results <- read_results(folder)
  expect_equal(results$predictions, data.frame(
    cohort = c("=a", "true"), patient = c("007", "NA"), reduced = c(TRUE, FALSE), risk = c(0.5, NA)
  ))
  expect_null(results$calibration)
})

test_that("a folder without results is refused by name", {
  expect_error(read_results(withr::local_tempdir()), "no run.json")
  expect_error(list_tables("results"), "read_results")
})

test_that("an endpoint without a label is shown by its name", {
  results <- list(run = list(endpoints = data.frame(name = c("a", "b"), label = c("Death", NA))))
  expect_equal(endpoint_label(results, c("b", "a")), c("b", "Death"))
})

test_that("a folder from a later release is refused, with the release that opens it", {
  folder <- withr::local_tempdir()
  record <- list(format_version = format_version + 1, versions = list(crlmrad = "9.1"))
  jsonlite::write_json(record, file.path(folder, "run.json"), auto_unbox = TRUE)
  expect_error(read_results(folder), "Install the release that wrote them, 9.1")
})
