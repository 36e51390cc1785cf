results <- example_results()

test_that("print names the study, its cohorts and its data frames", {
  expect_output(print(results), "discovery, 60 patients; validation, 40 patients.*cox.*Synthetic")
})

test_that("the summary's AUC is that of the selected model's risks", {
  overview <- summary(results)
  chosen <- subset(results$selection, selected, key_columns)
  scored <- subset(merge(chosen, results$predictions), cohort == "validation" & !is.na(outcome))
  cases <- scored$outcome == 1
  ranks <- wilcox.test(scored$risk[cases], scored$risk[!cases], exact = FALSE)$statistic
  expect_equal(overview$cohort, c("discovery", "validation"))
  expect_equal(overview$auc[2], ranks[[1]] / sum(cases) / sum(!cases))
  expect_equal(is.na(overview$auc_corrected), c(FALSE, TRUE))
  expect_output(print(overview), "Recurrence: radiomics .*Synthetic data")
})

test_that("the paper protocol is summarised only on request, and as optimistic", {
  both <- results_of_both_protocols()
  expect_equal(summary(both, "paper")$auc, summary(both)$auc + 0.05)
  expect_output(print(summary(both, "paper")), "optimistic")
  expect_error(summary(results, "paper"), "one that ran: sound")
})

test_that("plot returns the named figure, or says why not", {
  expect_equal(plot(results, "decision")$labels$y, "Net benefit")
  expect_error(plot(results, "roc"), "one of: .*curves")
  expect_error(plot(results, "regions"), "lack the data")
})
