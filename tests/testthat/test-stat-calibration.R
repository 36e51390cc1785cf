test_that("slope and intercept are those of logistic regression", {
  logit <- mtcars$mpg / 4 - 5
  found <- calibration_statistics(mtcars$am, plogis(logit))
  slope <- glm(mtcars$am ~ logit, binomial)
  intercept <- glm(mtcars$am ~ offset(logit), binomial)
  expect_equal(found$estimate[1:2], unname(c(coef(slope)[2], coef(intercept))), tolerance = 1e-6)
  expect_equal(found$upper[2], confint.default(intercept)[2], tolerance = 1e-4)
})

test_that("risks twice too extreme have a slope of a half", {
  withr::local_seed(1)
  logit <- rnorm(20000)
  found <- calibration_statistics(rbinom(20000, 1, plogis(logit)), plogis(2 * logit))
  expect_equal(found$estimate[1], 0.5, tolerance = 0.05)
})

test_that("risks of 0 and 1, separation and one class give no runaway number", {
  votes <- calibration_statistics(c(0, 0, 1, 1, 1, 0, 1), c(0, 0, 0, 0, 1, 1, 1))
  expect_true(all(abs(votes$estimate) < 10))
  expect_equal(votes$estimate[3], 3 / 7)
  expect_equal(calibration_statistics(c(0, 0, 1, 1), 1:4 / 5)$estimate[1], NA_real_)
  expect_equal(calibration_statistics(c(0, 1, 1), rep(0.5, 3))$estimate, c(NA, log(2), 0.25))
  expect_equal(calibration_statistics(c(1, 1), c(0.5, 1))$estimate, c(NA, NA, 0.125))
  expect_error(calibration_statistics(0:1, c(10, 90)), "probabilities")
})

test_that("the curve keeps equal risks together", {
  curve <- calibration_curve(c(0, 0, 1, 0, 1, 1), c(0, 0, 0, 0, 1, 1), groups = 6)
  expect_equal(curve$n, c(4, 2))
  expect_equal(curve$observed, c(0.25, 1))
  expect_equal(curve$lower[2], sqrt(0.025))
})

test_that("net benefit follows from sensitivity, specificity and prevalence", {
  risk <- round(plogis(mtcars$mpg / 4 - 5), 1)
  sensitivity <- mean(risk[mtcars$am == 1] >= 0.4)
  specificity <- mean(risk[mtcars$am == 0] < 0.4)
  found <- decision_curve(mtcars$am, risk, c(0.4, 13 / 32))
  expect_equal(found$net_benefit[1], sensitivity * 13 / 32 - (1 - specificity) * 19 / 32 * 2 / 3)
  expect_equal(found$treat_all[2], 0)
  expect_error(decision_curve(0:1, 0:1, 1), "`thresholds`")
})
