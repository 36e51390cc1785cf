test_that("the weighted AUC and Brier score are riskRegression's", {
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
})

test_that("the observed risk, the curve and the net benefit are Aalen and Johansen's", {
  incidence <- function(patients, at) {
    state <- factor(patients$event + 2 * patients$competing, 0:2)
    summary(survival::survfit(survival::Surv(patients$time, state) ~ 1), at)$pstate[[2]]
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
})

test_that("the weighted slope and its robust limits are those of glm and sandwich", {
  skip_if_not_installed("sandwich")
  cohort <- real_cohorts()$gbsg
  cohort$weight <- weights_of(cohort, score = cohort$score)
  found <- calibration_statistics(cohort$outcome, plogis(cohort$score - 1), cohort$weight)
  fit <- glm(outcome ~ score, quasibinomial, cohort[cohort$weight > 0, ], weights = weight)
  limits <- coef(fit)[[2]] + c(0, qnorm(0.975) * sqrt(sandwich::sandwich(fit)[2, 2]))
  expect_equal(c(found$estimate[1], found$upper[1]), limits, tolerance = 1e-4)
})

test_that("a score that only marks recent patients is not flattered", {
  withr::local_seed(1)
  # One study's weighted AUC has a standard deviation of 0.03, so the bias shows only in a mean.
  aucs <- replicate(20, {
    recent <- rnorm(6000)
    ends <- cbind(rexp(6000, exp(recent) / 40), rexp(6000, 1 / 30))
    time <- pmin(ends[, 1], ends[, 2])
    event <- as.integer(ends[, 2] < ends[, 1])
    vapply(list(plain = NULL, ours = recent), function(score) {
      found <- censoring_weights(time, event, 24, score)
      rows <- data.frame(patient = 1:6000, fold = 1, outcome = found$outcome)
      rank_models(rows, data.frame(recent), "auc", found["weight"])$estimate
    }, 0)
  })
  expect_gt(mean(aucs["plain", ]), 0.56)
  expect_lt(abs(mean(aucs["ours", ]) - 0.5), 0.02)
})

test_that("follow-up that ends before the horizon gives no figure", {
  expect_equal(censoring_weights(1:4, c(1, 0, 1, 0), at = 9)$weight, rep(NA_real_, 4))
  found <- censoring_weights(c(1, 2, 3, 12), c(1, 0, 1, 0), at = 9, hospital = c(1, 1, 2, 2))
  expect_equal(found, data.frame(outcome = c(1, NA, 1, 0), weight = c(0, 0, 1, 1)))
  expect_equal(censoring_weights(c(9, 9), 0:1, at = 9), data.frame(outcome = 0:1, weight = 1))
})
