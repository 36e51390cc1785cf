# Extracted from test-stat-censoring.R:29

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "crlmrad", path = "..")
attach(test_env, warn.conflicts = FALSE)

# test -------------------------------------------------------------------------
incidence <- function(patients, at) {
    state <- factor(patients$event + 2 * patients$competing, 0:2)
    summary(survival::survfit(survival::Surv(patients$time, state) ~ 1), at)$pstate[, 2]
  }
for (cohort in real_cohorts()) {
    at <- attr(cohort, "at")
    high <- cohort$score > median(cohort$score)
    risk <- ifelse(high, 0.6, 0.1)
    weight <- weights_of(cohort, hospital = high)
    each <- c(incidence(cohort[!high, ], at), incidence(cohort[high, ], at))
    curve <- calibration_curve(cohort$outcome, risk, groups = 2, weights = weight)
    expect_equal(curve$observed, each, tolerance = 0.005)
    expect_equal(curve$n, c(sum(!high), sum(high)))
    found <- calibration_statistics(cohort$outcome, risk, weights_of(cohort))
    expect_equal(found$estimate[4:5], c(incidence(cohort, at), mean(risk)), tolerance = 0.002)
    benefit <- decision_curve(cohort$outcome, risk, 0.2, weights = weight)$net_benefit
    expect_lt(abs(benefit - mean(high) * (each[2] - (1 - each[2]) / 4)), 0.001)
  }
