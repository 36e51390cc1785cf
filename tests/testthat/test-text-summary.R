test_that("only an interval wholly on one side of zero decides", {
  expect_equal(verdict(0.01, 0.2), "radiomics beat lesion size")
  expect_equal(verdict(-0.2, -0.01), "radiomics did worse than lesion size")
  expect_equal(verdict(-0.01, 0.3), "radiomics was not shown to beat lesion size")
  expect_equal(verdict(0, 0.3), "radiomics was not shown to beat lesion size")
  expect_equal(verdict(NA, NA), "radiomics was not shown to beat lesion size")
})

test_that("validation judges, however good discovery looks", {
  expect_match(verdict(c(0.1, -0.1), c(0.3, 0.1), cohort = c("a", "b")), "not shown")
})

test_that("a lead in discovery alone is not called a win", {
  expect_match(verdict(0.1, 0.3, cohort = "a"), "no validation cohort has confirmed")
  report <- list(results = results_with_limits(0.1, 0.3, cohort = "a"))
  expect_match(text_certainty(report), "favours radiomics")
})

test_that("cohorts and baselines that disagree are each accounted for", {
  expect_match(verdict(c(0.1, -0.1), 0.3, cohort = c("b", "c")), "in only 1 of 2 cohorts")
  expect_equal(
    verdict(c(0.1, -0.1), 0.3, reference = c("size", "clinical")),
    "radiomics beat lesion size, and was not shown to beat the clinical model"
  )
})

test_that("one verdict against both baselines is said once", {
  both <- function(...) verdict(..., reference = c("size", "clinical"))
  expect_equal(both(0.1, 0.3), "radiomics beat lesion size and the clinical model")
  expect_equal(both(-0.1, 0.3), "radiomics was not shown to beat lesion size or the clinical model")
})

test_that("the first page says when discovery preferred a baseline", {
  results <- results_with_limits(-0.1, 0.3)
  answer <- function() as_read(text_answer(list(results = results), "os"))
  expect_match(answer(), "Discovery selected this model")
  results$selection <- rbind(
    transform(results$selection, selected = FALSE),
    transform(results$selection, model = "size", feature_set = "none", explained = FALSE)
  )
  expect_match(answer(), "selected \u201cLesion size\u201d over")
})

test_that("an endpoint opens a sentence with a capital, unless it has its own", {
  endpoints <- data.frame(name = c("os", "a", "b"), label = c(NA, "pCR", "early relapse"))
  expect_equal(
    endpoint_title(list(run = list(endpoints = endpoints)), endpoints$name),
    c("Overall survival", "pCR", "Early relapse")
  )
})

test_that("the first page gives the rarer outcome and the reach of the interval", {
  report <- list(results = results_with_limits(-0.1, 0.3))
  expect_match(text_certainty(report), "numbers 18 patients")
  expect_match(text_certainty(report), "\u00b10.20")
  expect_match(as_read(text_answer(report, "os")), "0.100 (\u22120.100 to 0.300)", fixed = TRUE)
})
