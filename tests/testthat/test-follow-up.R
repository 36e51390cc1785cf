myeloma <- with(survival::mgus2, data.frame(
  time = ifelse(pstat == 1, ptime, futime), event = pstat, competing = death * (1 - pstat)
))

test_that("where deaths compete, the risk is Aalen and Johansen's sum", {
  times <- sort(unique(myeloma$time[myeloma$time <= 120]))
  hazard <- function(flags) {
    vapply(times, \(t) sum(flags[myeloma$time == t]) / sum(myeloma$time >= t), 0)
  }
  free <- cumprod(c(1, 1 - hazard(myeloma$event + myeloma$competing)))[seq_along(times)]
  risk <- incidence_at(myeloma, 120)
  expect_equal(risk[1], sum(free * hazard(myeloma$event)))
  expect_true(risk[2] < risk[1] && risk[1] < risk[3])
  expect_gt(incidence_at(transform(myeloma, competing = 0), 120)[1], risk[3])
})

test_that("a risk past the end of follow-up is not estimable", {
  follow <- data.frame(time = 1:4, event = c(1, 0, 1, 0), competing = 0)
  expect_equal(incidence_at(follow, 4)[1], 1 - 3 / 4 * 1 / 2)
  expect_true(is.na(incidence_at(follow, 5)[1]))
  expect_equal(incidence_at(follow, 0.5)[1], 0)
})

test_that("follow-up is by the reverse Kaplan-Meier method, and a death ends no follow-up early", {
  follow <- data.frame(time = c(1, 2, 3, 10, 20, 30), event = c(1, 1, 0, 0, 0, 0), competing = 0)
  follow$competing[3] <- 1
  expect_equal(follow_up_quartiles(follow), c(20, 10, 30))
  expect_equal(print_months(median_survival(follow[4:6, ])), "NR")
})
