test_that("the cut maximises the standardised sum of log-rank scores, whatever its name", {
  withr::local_seed(2)
  value <- rnorm(60)
  data <- data.frame(time = rexp(60, exp(value > 0.3)), event = rbinom(60, 1, 0.8), flat = 1)
  data[["wavelet-HHH_glcm `Idn`"]] <- value
  scores <- resid(survival::coxph(survival::Surv(time, event) ~ 1, data))
  low <- 6:54
  statistic <- abs(cumsum(scores[order(value)])[low]) / sqrt(low * (60 - low) / 60 * var(scores))
  cuts <- find_cutpoints(data)
  expect_equal(cuts$cutpoint, c(NA, sort(value)[low[which.max(statistic)]]))
  expect_equal(cuts$statistic[2], max(statistic))
})

test_that("the corrected p holds its level on noise, where the plain one does not", {
  withr::local_seed(3)
  data <- data.frame(time = rexp(80), event = rbinom(80, 1, 0.7), matrix(rnorm(80 * 150), 80))
  cuts <- find_cutpoints(data)
  expect_gt(mean(2 * pnorm(-cuts$statistic) < 0.1), 0.4)
  expect_lt(mean(cuts$p_corrected < 0.1), 0.12)
  expect_gt(mean(cuts$p_corrected < 0.1), 0.01)
  expect_equal(cox_by_cutpoint(data, cuts[1:3, ], in_sample = TRUE)$p, cuts$p_corrected[1:3])
})

test_that("high is strictly above the cut and is compared with low", {
  lung <- survival::lung
  lung$event <- lung$status == 2
  found <- cox_by_cutpoint(lung, data.frame(feature = "ph.ecog", cutpoint = 1))
  fit <- survival::coxph(survival::Surv(time, event) ~ I(ph.ecog > 1), lung)
  expect_equal(c(found$n_low, found$n_high), c(176, 51))
  expect_equal(c(found$hr, found$lower, found$upper), unname(exp(c(coef(fit), confint(fit)))))
  expect_gt(found$hr, 1)
  expect_equal(found$p_ph, survival::cox.zph(fit)$table[1, "p"])
})

test_that("crossing hazards fail the test of proportional hazards", {
  quantiles <- ppoints(60)
  group <- rep(c("low", "high"), each = 60)
  crossing <- c(qweibull(quantiles, 3), qweibull(quantiles, 0.6))
  proportional <- c(qexp(quantiles), qexp(quantiles, 2))
  expect_lt(compare_risk_groups(crossing, rep(1, 120), group)$p_ph, 0.001)
  expect_gt(compare_risk_groups(proportional, rep(1, 120), group)$p_ph, 0.5)
})

test_that("a ratio that would be infinite is not estimable", {
  group <- rep(c("high", "low"), each = 4)
  no_events <- compare_risk_groups(1:8, rep(1:0, each = 4), group)
  no_overlap <- compare_risk_groups(1:8, rep(1, 8), group)
  one_group <- compare_risk_groups(1:8, rep(1, 8), rep("low", 8))
  found <- rbind(no_events, no_overlap, one_group)
  expect_false(any(found$estimable))
  expect_true(all(is.na(found[c("hr", "lower", "upper", "p")])))
  expect_equal(is.na(found$p_logrank), c(FALSE, FALSE, TRUE))
})

test_that("ambiguous events and absent columns are refused", {
  expect_error(find_cutpoints(survival::lung, "age", event = "status"), "`1`, `2`")
  expect_error(find_cutpoints(survival::lung, "age"), "no column `event`")
  expect_error(compare_risk_groups(c(-1, 1), 0:1, c("low", "high")), "negative")
  expect_error(compare_risk_groups(1:2, 0:1, c("a", "b")), "`group`")
})
