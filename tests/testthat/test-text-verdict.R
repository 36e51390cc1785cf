test_that("only an interval wholly on one side of zero decides", {
  expect_equal(verdict(0.01, 0.2), "adding radiomics beat lesion size alone")
  expect_equal(verdict(-0.2, -0.01), "adding radiomics did worse than lesion size alone")
  for (limits in list(c(-0.01, 0.3), c(0, 0.3), c(NA, NA))) {
    expect_equal(
      verdict(limits[1], limits[2]), "adding radiomics was not shown to beat lesion size alone"
    )
  }
})

test_that("a model that is not itself above chance beats nothing", {
  results <- results_with_limits(0.01, 0.2)
  results$comparison$beats <- FALSE
  expect_match(endpoint_verdict(results, "os"), "was not shown to beat")
})

test_that("validation judges, however good discovery looks", {
  expect_match(verdict(c(0.1, -0.1), c(0.3, 0.1), cohort = c("a", "b")), "not shown")
})

test_that("a lead in discovery or in an internal test is called so", {
  expect_match(verdict(0.1, 0.3, cohort = "a"), "led .* no validation cohort has confirmed")
  results <- results_with_limits(0.1, 0.3)
  results$run$cohorts$internal[2] <- TRUE
  expect_match(endpoint_verdict(results, "os"), "in an internal test")
  expect_match(as_read(text_answer(list(results = results), "os")), "In the internal test cohort")
})

test_that("cohorts and baselines that disagree are each accounted for", {
  expect_match(verdict(c(0.1, -0.1), 0.3, cohort = c("b", "c")), "in only 1 of 2 cohorts")
  both <- function(...) verdict(..., reference = c("size", "clinical"))
  expect_equal(
    both(c(0.1, -0.1), 0.3),
    "radiomics beat lesion size, and was not shown to beat the clinical model"
  )
  expect_equal(both(0.1, 0.3), "radiomics beat lesion size and the clinical model")
  expect_equal(both(-0.1, 0.3), "radiomics was not shown to beat lesion size or the clinical model")
})

test_that("a score with no weight is said to have none, in place of a difference", {
  results <- results_with_limits(NA, NA)
  results$selection$weight <- 0
  report <- list(results = results)
  expect_match(as_read(text_answer(report, "os")), "got no weight, so there is no difference")
  expect_no_match(text_certainty(report), "too few patients")
})

test_that("with no baseline, the score is judged against chance", {
  results <- results_with_limits(0, 1, model = "radiomic")
  results$comparison <- NULL
  expect_match(endpoint_verdict(results, "os"), "^radiomics ranked patients better than chance")
  results$performance$lower <- 0.5
  expect_match(endpoint_verdict(results, "os"), "^radiomics was not shown to rank")
})

test_that("the first page gives the events and the reach of the interval", {
  report <- list(results = results_with_limits(-0.1, 0.3))
  expect_match(text_certainty(report), "who here number 32")
  expect_match(as_read(text_certainty(report)), "\u00b10.20")
  expect_match(as_read(text_answer(report, "os")), "0.100 (\u22120.100 to 0.300)", fixed = TRUE)
  status <- data.frame(metric = "auc", n = 50, events = 32)
  expect_match(precision_sentence(status), "rarer outcome, who here number 18")
})

test_that("an interval that could not be estimated is not said to span zero", {
  report <- list(results = results_with_limits(NA, NA))
  expect_no_match(text_certainty(report), "does not mean")
  expect_match(text_certainty(report), "too few patients")
})

test_that("features chosen on the same outcomes are not set against chance", {
  exhibits <- data.frame(key = character(), present = logical())
  report <- list(results = results_with_limits(0, 1), exhibits = exhibits)
  cox <- data.frame(cohort = "a", p = c(0.01, 0.5), p_adjusted = c(0.02, 0.5), in_sample = FALSE)
  expect_match(cox_sentences(report, cox), "of 2 .* 1 reached .* chance alone would give about 0.2")
  said <- cox_sentences(report, transform(cox, in_sample = TRUE))
  expect_match(said, "no evidence of an association")
  expect_no_match(said, "chance alone|adjusted")
  expect_match(cox_sentences(report, transform(cox, p = NA)), "no feature could be tested")
  expect_match(cox_sentences(report, transform(cox, p = NA, in_sample = TRUE)), "descriptive")
})

test_that("net benefit is claimed only over an unbroken range, and by a margin", {
  curve <- data.frame(threshold = 1:40 / 100, net_benefit = rep(c(0.1, 0, 0.1, 0), c(3, 2, 20, 15)))
  expect_equal(widest_advantage(curve, 0)$threshold, 6:25 / 100)
  expect_null(widest_advantage(curve, 0.099))
  expect_null(widest_advantage(curve[1:12, ], 0))
})
