test_that("a missing command is reported with its remedy", {
  withr::local_options(crlmrad.command = file.path(tempdir(), "absent"))
  expect_error(run_study("study.yml", "out"), "Install the Python package")
})

test_that("an endpoint must be named unless there is just one", {
  results <- example_results()
  results$run$endpoints <- data.frame(name = c("recurrence", "os"))
  expect_error(predict(results, "features.csv"), "one of: recurrence, os")
})

test_that("bad input arrives as an R error, and a path is never read as shell code", {
  skip_if_not(nzchar(Sys.which("crlmrad")), "the Python package is not installed")
  withr::local_dir(withr::local_tempdir())
  expect_error(
    run_study("it's $(touch made).yml", "out"), "it's $(touch made).yml",
    fixed = TRUE, class = "crlmrad_input_error"
  )
  expect_false(file.exists("made"))
})

test_that("a study run from R gives a model that repeats its validation risks", {
  skip_if_not(nzchar(Sys.which("crlmrad")), "the Python package is not installed")
  study <- system.file("extdata", "study", package = "crlmrad")
  out <- file.path(withr::local_tempdir(), "my results")
  results <- suppressMessages(run_study(file.path(study, "study.yml"), out, FALSE, jobs = 1))

  # If this fails after a change to the result files, run tools/example.R.
  stored <- Filter(is.data.frame, example_results())
  for (file in names(stored)) expect_in(names(stored[[file]]), names(results[[file]]))

  features <- read.csv(file.path(study, "validation-features.csv"))
  clinical <- read.csv(file.path(study, "validation-clinical.csv"))
  risks <- suppressMessages(
    predict(results, features, clinical = clinical[c("patient", "size_cm", "bilobar")])
  )
  scored <- merge(subset(results$selection, selected, key_columns), results$predictions)
  expect_equal(risks$risk, scored$risk[match(features$patient, scored$patient)], tolerance = 1e-9)
})
