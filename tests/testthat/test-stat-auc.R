# DeLong's placement values, from their definition.
placements <- function(outcome, risk) {
  wins <- (sign(outer(risk[outcome == 1], risk[outcome == 0], "-")) + 1) / 2
  list(cases = rowMeans(wins), controls = colMeans(wins))
}

delong_error <- function(placed) sqrt(sum(sapply(placed, function(x) var(x) / length(x))))

test_that("the AUC is that of Hanley and McNeil's CT ratings (Radiology 1982;143:29)", {
  rating <- c(rep(1:5, c(33, 6, 6, 11, 2)), rep(1:5, c(3, 2, 2, 11, 33)))
  expect_equal(round(auc_interval(rep(0:1, c(58, 51)), rating)$estimate, 3), 0.893)
})

test_that("the interval is DeLong's, and a bad score is not turned round", {
  placed <- placements(mtcars$am, mtcars$hp)
  found <- auc_interval(mtcars$am, mtcars["hp"])
  expect_lt(found$estimate, 0.5)
  expect_equal(
    c(found$lower, found$upper), mean(placed$cases) + qnorm(c(0.025, 0.975)) * delong_error(placed)
  )
})

test_that("the paired test is DeLong's", {
  placed <- Map(`-`, placements(mtcars$am, mtcars$qsec), placements(mtcars$am, mtcars$mpg))
  difference <- mean(placed$cases)
  found <- compare_auc(mtcars$am, mtcars$qsec, mtcars$mpg)
  expect_equal(found$difference, difference)
  expect_equal(found$lower, difference + qnorm(0.025) * delong_error(placed))
  expect_equal(found$p, 2 * pnorm(-abs(difference) / delong_error(placed)))
})

test_that("a perfect score is not called certain", {
  outcome <- rep(0:1, c(9, 4))
  found <- auc_interval(outcome, data.frame(up = 1:13, down = 13:1))
  exact <- binom.test(4, 4)$conf.int[1]
  expect_equal(found$lower, c(exact, 0))
  expect_equal(found$upper, c(1, 1 - exact))
  expect_equal(compare_auc(outcome, 1:13, rep(1, 13))$p, NA_real_)
  expect_equal(compare_auc(outcome, 1:13, 2:14)$p, 1)
})

test_that("one class, one event and gaps give what can be known", {
  expect_equal(auc_interval(c(1, 1, NA), 1:3)$estimate, NA_real_)
  expect_equal(compare_auc(c(0, 0), 1:2, 2:1)$difference, NA_real_)
  expect_equal(compare_auc(c(0, 1, 0), 1:3, c(1, 3, 2))[c(1, 4)], data.frame(-0.5, NA_real_),
               ignore_attr = TRUE)
  expect_equal(auc_interval(c(0, 1, 0, 1), c(1, 2, 3, NA))$estimate, 0.5)
  expect_error(auc_interval(c(1, 2), 1:2), "`outcome` must be 1 or TRUE")
  expect_error(auc_interval(c(1, 0), 1:3), "must hold 2 values")
})

test_that("five folds cannot give a signed-rank p under 1/16, even when tied", {
  expect_equal(
    compare_folds(rep(0.9, 5), rep(0.6, 5)), data.frame(p = 2 / 32, p_rank_sum = 2 / choose(10, 5))
  )
  expect_equal(compare_folds(c(1, 1, NA), c(1, 1, 0)), data.frame(p = 1, p_rank_sum = 1))
})
