# Extracted from test-stat-discrimination.R:46

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "crlmrad", path = "..")
attach(test_env, warn.conflicts = FALSE)

# prequel ----------------------------------------------------------------------
by_pairs <- function(cohort, case_weight, competing_weight) {
  sums <- rowSums(vapply(which(cohort$event == 1 & case_weight > 0), function(i) {
    later <- cohort$time > cohort$time[i]
    weight <- case_weight[i] * ifelse(later, case_weight[i], cohort$competing * competing_weight)
    weight <- weight * (cohort$fold == cohort$fold[i])
    c(sum(weight * (sign(cohort$score[i] - cohort$score) + 1) / 2), sum(weight))
  }, numeric(2)))
  sums[1] / sums[2]
}

# test -------------------------------------------------------------------------
rows <- data.frame(patient = 1:686, fold = 1, outcome = survival::gbsg$status)
ours <- rank_models(rows, survival::gbsg["nodes"], "auc")
curve <- roc_of(survival::gbsg$nodes, rows$outcome)
expect_equal(c(ours$estimate, ours$error^2), c(curve$auc, pROC::var(curve)), tolerance = 1e-4)
