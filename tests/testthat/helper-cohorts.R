# Real cohorts that ship with the survival package, with a score, in the columns that we use.
real_cohorts <- function() {
  rotterdam <- survival::rotterdam[seq(1, 2982, by = 6), ]
  gbsg <- survival::gbsg
  mgus2 <- survival::mgus2[!is.na(survival::mgus2$mspike), ]
  cohort <- function(time, event, competing, score, other, at) {
    # Odd fractions part ties between the kinds of ending, which programs order differently.
    time <- time + 0.1 * (1 - event) + 0.2 * competing
    outcome <- ifelse(time < at & event + competing == 0, NA, event * (time <= at))
    patients <- data.frame(patient = seq_along(time), fold = 1, time, event, competing, outcome)
    structure(cbind(patients, score, other), at = at)
  }
  list(
    rotterdam = cohort(rotterdam$dtime, rotterdam$death, 0, rotterdam$nodes, rotterdam$age, 3000.5),
    gbsg = cohort(gbsg$rfstime, gbsg$status, 0, log(gbsg$nodes), gbsg$size, 1500.5),
    mgus2 = cohort(
      mgus2$ptime, mgus2$pstat, mgus2$death * (1 - mgus2$pstat), mgus2$mspike, mgus2$age, 150.5
    )
  )
}

weights_of <- function(cohort, ...) {
  at <- attr(cohort, "at")
  censoring_weights(cohort$time, cohort$event, at, competing = cohort$competing, ...)$weight
}

# riskRegression's figures for `risk`, with censoring modelled on the score up to the horizon.
risk_regression <- function(cohort, risk) {
  at <- attr(cohort, "at")
  cohort$status <- (cohort$event + 2 * cohort$competing)
  late <- cohort$time > at
  cohort$status[late] <- 1
  cohort$time[late] <- at + 1
  riskRegression::Score(
    list(risk = risk), data = cohort, times = at, cause = 1, cens.model = "cox", null.model = FALSE,
    formula = stats::as.formula("Hist(time, status) ~ score", env = asNamespace("riskRegression")),
    conservative = TRUE
  )
}
