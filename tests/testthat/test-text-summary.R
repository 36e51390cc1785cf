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

test_that("an interval that could not be estimated is not said to span zero", {
  report <- list(results = results_with_limits(NA, NA))
  expect_no_match(text_certainty(report), "includes zero")
  expect_match(text_certainty(report), "too few patients")
})

test_that("features chosen on the same outcomes are not set against chance", {
  report <- list(results = results_with_limits(0, 1), exhibits = data.frame(key = character()))
  report$exhibits <- cbind(report$exhibits, present = logical())
  cox <- data.frame(cohort = "a", p = c(0.01, 0.5), p_adjusted = c(0.02, 0.5), in_sample = FALSE)
  expect_match(cox_sentences(report, cox), "1 of the 2 .* chance alone would give about 0.2")
  said <- cox_sentences(report, transform(cox, in_sample = TRUE))
  expect_match(said, "no evidence of an association")
  expect_no_match(said, "chance alone|adjusted")
  expect_match(cox_sentences(report, transform(cox, p = NA)), "no feature could be tested")
})

test_that("a cutpoint has the digits that its feature's spread needs", {
  expect_equal(print_cutpoint(1.0002341, c(0.999, 1, 1.001)), "1.000234")
  expect_equal(print_cutpoint(123.456, c(0, 100, 200)), "123.5")
  expect_equal(print_cutpoint(0, c(0, 0, 0)), "0")
})
