# Extracted from test-stat-censoring.R:56

# setup ------------------------------------------------------------------------
library(testthat)
test_env <- simulate_test_env(package = "crlmrad", path = "..")
attach(test_env, warn.conflicts = FALSE)

# test -------------------------------------------------------------------------
withr::local_seed(1)
recent <- rnorm(6000)
ends <- cbind(rexp(6000, exp(0.8 * recent) / 40), rexp(6000, 1 / 30))
time <- pmin(ends[, 1], ends[, 2])
event <- as.integer(ends[, 2] < ends[, 1])
auc <- function(score) {
    found <- censoring_weights(time, event, 24, score)
    rows <- data.frame(patient = 1:6000, fold = 1, outcome = found$outcome)
    rank_models(rows, data.frame(recent), "auc", found["weight"])$estimate
  }
expect_gt(auc(NULL), 0.56)
