# Extracted from test-stat-discrimination.R:24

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
for (cohort in real_cohorts()[c("rotterdam", "gbsg")]) {
    at <- attr(cohort, "at")
    fits <- lapply(c("score", "other"), function(name) {
      survival::coxph(survival::Surv(time, event) ~ x, cbind(cohort, x = cohort[[name]]), y = TRUE)
    })
    theirs <- survival::concordance(fits[[1]], fits[[2]])
    ours <- rank_models(cohort, cohort[c("score", "other")], "c_index")
    expect_equal(ours$estimate, unname(coef(theirs)))
    expect_equal(ours$error^2, diag(vcov(theirs)), ignore_attr = TRUE)
    difference <- compare_rankings(cohort, cohort[c("score", "other")], 1, 2, "c_index")
    error <- sqrt(drop(c(1, -1) %*% vcov(theirs) %*% c(1, -1)))
    reach <- difference$difference_upper - difference$difference
    expect_equal(reach, 1.97 * error, tolerance = 0.003)
    uno <- survival::concordance(fits[[1]], timewt = "n/G2", ymax = at)$concordance
    expect_equal(rank_models(cohort, cohort["score"], "uno_c", at = at)$estimate, uno)
  }
