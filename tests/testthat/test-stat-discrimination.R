by_pairs <- function(cohort, case_weight, competing_weight) {
  sums <- rowSums(vapply(which(cohort$event == 1 & case_weight > 0), function(i) {
    later <- cohort$time > cohort$time[i]
    weight <- case_weight[i] * ifelse(later, case_weight[i], cohort$competing * competing_weight)
    weight <- weight * (cohort$fold == cohort$fold[i])
    c(sum(weight * (sign(cohort$score[i] - cohort$score) + 1) / 2), sum(weight))
  }, numeric(2)))
  sums[1] / sums[2]
}

test_that("Harrell's and Uno's C, their errors and a difference are the survival package's", {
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
})

test_that("with competing events and folds, both indices are their sums over pairs", {
  cohort <- real_cohorts()$mgus2
  lost <- survival::survfit(survival::Surv(time, event + competing == 0) ~ 1, cohort)
  inverse <- 1 / stepfun(lost$time, c(1, lost$surv))(cohort$time - 0.01)
  for (folds in c(1, 4, 15)) {
    cohort$fold <- cohort$patient %% folds + 1
    ours <- function(metric) rank_models(cohort, cohort["score"], metric, at = 150.5)$estimate
    expect_equal(ours("c_index"), by_pairs(cohort, rep(1, nrow(cohort)), 1))
    expect_equal(ours("uno_c"), by_pairs(cohort, inverse * (cohort$time <= 150.5), inverse))
  }
})

test_that("the AUC and its error are DeLong's", {
  rows <- data.frame(patient = 1:686, fold = 1, outcome = survival::gbsg$status)
  ours <- rank_models(rows, survival::gbsg["nodes"], "auc")
  curve <- roc_of(survival::gbsg$nodes, rows$outcome)
  expect_equal(ours$estimate, as.numeric(curve$auc))
  # DeLong divides by n - 1, and the jackknife by n.
  expect_equal(ours$error^2 / pROC::var(curve), 1 - 2 / 686, tolerance = 0.001)
})

test_that("each fold's own scale, and repeating the same folds, change nothing", {
  withr::local_seed(1)
  for (n in c(12, 30, 90)) {
    rows <- data.frame(patient = 1:n, fold = 1:3, time = sample(9, n, TRUE), competing = 0)
    rows$event <- rows$outcome <- rep(0:1, n / 2)
    risk <- rnorm(n)
    twice <- rbind(rows, transform(rows, fold = fold + 3))
    for (metric in c("c_index", "uno_c", "auc")) {
      expect_equal(
        rank_models(twice, data.frame(c(risk, risk * rows$fold + rows$fold)), metric, at = 8),
        rank_models(rows, data.frame(risk), metric, at = 8)
      )
    }
  }
})

test_that("no interval has zero width, and what cannot be compared has none", {
  rows <- data.frame(patient = 1:10, fold = 1, outcome = rep(0:1, each = 5))
  risks <- data.frame(perfect = 1:10, reversed = 10:1, flat = 1)
  found <- rank_models(rows, risks, "auc")
  expect_equal(found$lower, c(0.025^0.2, 0, NA))
  expect_equal(found$upper, c(1, 1 - 0.025^0.2, NA))
  same <- compare_rankings(rows, risks, 1, 1, "auc")
  expect_equal(c(same$difference_lower, same$beats), c(NA, 0))
  apart <- transform(rows, fold = outcome)
  expect_equal(rank_models(apart, risks, "auc")$estimate, rep(NA_real_, 3))
})

test_that("a model that is no better than chance beats nothing", {
  withr::local_seed(1)
  rows <- data.frame(patient = 1:200, fold = 1, outcome = 0:1)
  risks <- data.frame(noise = rnorm(200), reversed = rnorm(200, -2 * rows$outcome))
  found <- compare_rankings(rows, risks, 1, 2, "auc")
  expect_gt(found$difference_lower, 0)
  expect_false(found$beats)
})

test_that("the variance grows most for pure noise, and stays for a model that has not overfitted", {
  expect_equal(overlap_factor(c(0.5, 0.4, 0.7, NA), c(0.9, 0.5, 0.7, 0.8)), c(2.5, 2.5, 1, 2.5))
  expect_equal(overlap_factor(pnorm(0.5), pnorm(1)), 1 + 1.5 * 11 / 16)
})
