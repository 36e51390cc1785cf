test_that("the C-index and its interval are those of a Cox model's concordance", {
  veteran <- survival::veteran
  model <- summary(survival::coxph(survival::Surv(time, status) ~ karno, veteran))$concordance
  found <- concordance_index(veteran$time, veteran$status, -veteran$karno)
  expect_equal(c(found$estimate, found$upper), model[[1]] + c(0, qnorm(0.975) * model[[2]]))
})

test_that("without censoring the time-dependent AUC and its interval are the ordinary ones", {
  withr::local_seed(1)
  risk <- rnorm(300)
  time <- rexp(300, exp(risk))
  found <- time_dependent_auc(time, rep(1, 300), risk, at = 1)
  expect_equal(found[2:4], auc_interval(time <= 1, risk)[2:4], tolerance = 1e-3)
})

test_that("each score keeps its place and loses only its own gaps", {
  veteran <- survival::veteran
  risks <- data.frame(gappy = replace(veteran$age, 1:9, NA), frailty = -veteran$karno, flat = 1)
  found <- time_dependent_auc(veteran$time, veteran$status, risks, at = 90)
  alone <- with(veteran[-(1:9), ], time_dependent_auc(time, status, age, at = 90))
  expect_equal(found$n, c(128, 137, 137))
  expect_equal(found$estimate[c(1, 3)], c(alone$estimate, 0.5))
})

test_that("what cannot be measured is NA", {
  expect_equal(time_dependent_auc(1:4, rep(1, 4), 1:4, at = 9)$estimate, NA_real_)
  expect_equal(concordance_index(1:4, rep(0, 4), 1:4)$estimate, NA_real_)
  expect_equal(unlist(concordance_index(1:4, rep(1, 4), 4:1)[2:3]), c(estimate = 1, lower = NA))
})
