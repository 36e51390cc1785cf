test_that("Fine and Gray's ratios are those of cmprsk", {
  skip_if_not_installed("cmprsk")
  cohort <- real_cohorts()$mgus2
  ours <- adjusted_ratios(cohort, c("score", "other"), competing = "competing")
  status <- cohort$event + 2 * cohort$competing
  theirs <- cmprsk::crr(cohort$time, status, cohort[c("score", "other")])
  expect_equal(log(ours$ratio), unname(theirs$coef), tolerance = 0.002)
  reach <- qnorm(0.975) * sqrt(diag(theirs$var))
  expect_equal(log(ours$upper / ours$ratio), reach, tolerance = 0.01)
  expect_equal(unique(ours$measure), "subdistribution")
})

test_that("hazard and odds ratios by hospital are those of plain R, on the complete cases", {
  cohort <- real_cohorts()$gbsg
  cohort$other[1:40] <- NA
  cohort$hospital <- letters[cohort$patient %% 3 + 1]
  ours <- function(...) {
    adjusted_ratios(cohort, c("score", "other"), hospital = cohort$hospital, ...)
  }
  strata <- survival::strata
  cox <- survival::coxph(survival::Surv(time, event) ~ score + other + strata(hospital), cohort)
  expect_equal(as.matrix(ours()[c("lower", "upper")]), exp(confint(cox)), ignore_attr = TRUE)
  expect_equal(ours()$p_ph, survival::cox.zph(cox)$table[1:2, "p"], ignore_attr = TRUE)
  expect_equal(ours()$n, c(646, 646))
  logistic <- coef(summary(glm(event ~ score + other + hospital, binomial, cohort)))[2:3, ]
  expect_equal(ours(time = NULL)$ratio, unname(exp(logistic[, 1])))
  widened <- ours(time = NULL, overlap = 2:1)$p
  expect_equal(widened, unname(2 * pnorm(-abs(logistic[, 3]) / sqrt(2:1))), tolerance = 1e-4)
})

test_that("a constant, a repeated and a separating term get no ratio, and spoil no other", {
  cohort <- transform(real_cohorts()$gbsg, flat = 1, twice = 2 * score)
  cohort$spared <- cohort$event == 0 & cohort$patient %% 9 == 0
  found <- adjusted_ratios(cohort, c("flat", "score", "twice", "spared"))
  expect_equal(is.na(found$ratio), c(TRUE, FALSE, TRUE, TRUE))
  expect_equal(adjusted_ratios(cohort[0, ], "score")$ratio, NA_real_)
})

test_that("hospitals are pooled as DerSimonian and Laird, and Hartung and Knapp, prescribe", {
  logit <- c(0.1, 0.9, 0.4, 1.3, 0.5)
  variance <- c(0.02, 0.05, 0.03, 0.08, 0.01)
  found <- pool_hospitals(plogis(logit), sqrt(variance) * dlogis(logit))
  # Their estimate is the spread at which the weighted squares equal their expectation.
  weight <- 1 / variance
  squares <- deviance(lm(logit ~ 1, weights = weight))
  expect_equal(sum(weight * (variance + found$tau^2) * (1 - weight / sum(weight))), squares)
  fit <- lm(logit ~ 1, weights = 1 / (variance + found$tau^2))
  expect_equal(qlogis(unlist(found[1:3])), c(coef(fit), confint(fit)), ignore_attr = TRUE)
  expect_true(found$prediction_lower < found$lower)
  expect_equal(pool_hospitals(c(0.6, NA), c(0.1, NA))$estimate, NA_real_)
})
