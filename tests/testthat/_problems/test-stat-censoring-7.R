# Extracted from test-stat-censoring.R:7

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "crlmrad", path = "..")
attach(test_env, warn.conflicts = FALSE)

# test -------------------------------------------------------------------------
for (cohort in real_cohorts()) {
    risk <- plogis(as.vector(scale(cohort$score)) / 2 - 1)
    weight <- weights_of(cohort, score = cohort$score)
    theirs <- risk_regression(cohort, risk)
    auc <- rank_models(cohort, data.frame(risk), "auc", data.frame(weight))
    expect_equal(auc$estimate, theirs$AUC$score$AUC, tolerance = 5e-4)
    expect_equal(auc$error, theirs$AUC$score$se, tolerance = 0.02)
    brier <- calibration_statistics(cohort$outcome, risk, weight)$estimate[3]
    expect_equal(brier * mean(weight), theirs$Brier$score$Brier, tolerance = 5e-4)
  }
