results <- example_results()

test_that("print names the study, its cohorts and its data frames", {
  expect_output(print(results), "discovery, 60 patients; validation, 40 patients.*cox.*Synthetic")
})

test_that("the summary's AUC is that of the selected model's risks", {
  results <- stored_results()
  overview <- summary(results)
  chosen <- subset(results$selection, selected & protocol == "sound", key_columns)
  scored <- subset(
    merge(chosen, results$predictions), cohort == overview$cohort[2] & !is.na(outcome)
  )
  cases <- scored$outcome == 1
  ranks <- wilcox.test(scored$risk[cases], scored$risk[!cases], exact = FALSE)$statistic
  expect_equal(overview$auc[2], ranks[[1]] / sum(cases) / sum(!cases))
  expect_equal(is.na(overview$auc_corrected), c(FALSE, TRUE))
})

test_that("the summary of a timed endpoint has the C-index and the verdict", {
  overview <- summary(results)
  scored <- merge(subset(results$selection, selected, key_columns), results$predictions)
  scored <- merge(subset(scored, cohort == "validation", c(patient, risk)), results$cohort)
  fit <- survival::concordance(
    survival::Surv(recurrence_time, recurrence_event) ~ risk, scored, reverse = TRUE
  )
  expect_equal(overview$c_index[2], fit$concordance)
  expect_output(print(overview), "Recurrence: adding radiomics .*Synthetic data")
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

test_that("a figure can be had for one endpoint and cohort, and `&` restyles any", {
  withr::local_pdf(NULL)
  for (name in c("risk_groups", "calibration", "decision")) {
    figure <- plot(results, name, endpoint = "recurrence", cohort = "validation")
    expect_match(as.character(unique(figure$data$panel)), "Validation")
    expect_equal(nlevels(droplevels(figure$data$panel)), 1)
  }
  expect_error(plot(results, "decision", cohort = "other"), "among: discovery, validation")
  expect_error(plot(results, "nomogram", cohort = "validation"), "takes no `cohort`")
  serif <- ggplot2::theme(text = ggplot2::element_text(family = "serif"))
  expect_equal((figure_nomogram(results) & serif)$theme$text$family, "serif")
  restyled <- figure_appraisal(results) & serif
  expect_equal(restyled[[1]]$theme$text$family, "serif")
  expect_equal(attr(restyled, "size_in"), attr(figure_appraisal(results), "size_in"))
})
