#' Weights that allow for censoring before a horizon
#'
#' A patient whose status at `at` is known stands in for like patients who were censored earlier:
#' the weight is the inverse of the chance of being followed that long. The chance comes from a Cox
#' model of the time to censoring on `score`, with a baseline for each hospital. Kaplan-Meier
#' weights would flatter a score that only marks recent patients.
#'
#' A hospital whose follow-up ends before `at` says nothing of the status then, so its patients get
#' no weight. If the weights of the rest account for under 80% of them, some kind of patient was
#' never followed that long, and all weights are `NA`.
#'
#' @inheritParams compare_risk_groups
#' @param at The horizon, in the unit of `time`. Being followed until then is being free of the
#'   event, and an event on that day counts.
#' @param score A risk score that censoring may depend on, or `NULL`.
#' @param hospital Each patient's hospital, or `NULL`.
#' @return A data frame with a row for each patient: `outcome` (1 for the event by `at`, 0 for none
#'   or a competing one, `NA` if censored earlier) and `weight` (0 where `outcome` is `NA`).
#' @references Gerds and Schumacher (2006), Biometrical Journal 48, 1029-1040.
#' @examples
#' head(with(survival::veteran, censoring_weights(time, status, at = 180, score = karno)))
#' @export
censoring_weights <- function(time, event, at, score = NULL, hospital = NULL, competing = NULL) {
  check_number(at, "at", above = 0)
  patients <- follow_up(time, event, competing)
  patients$score <- score_columns(score %||% (0 * time), length(time), "score")[[1]]
  if (anyNA(patients)) stop_input("`time`, `event` and `score` must have no gaps.")
  patients$hospital <- addNA(factor(hospital %||% rep(1, length(time))), ifany = TRUE)
  ended <- patients$event == 1 | patients$competing == 1
  patients$lost <- !ended & time < at
  reached <- stats::ave(time >= at, patients$hospital, FUN = any) |
    !stats::ave(patients$lost, patients$hospital, FUN = any)
  weight <- rep(0, length(time))
  if (any(reached)) weight[reached] <- inverse_chance(patients[reached, ], at)
  if (!isTRUE(mean(weight[reached]) >= least_represented)) weight[] <- NA
  data.frame(outcome = ifelse(patients$lost, NA, patients$event * (time <= at)), weight)
}

least_represented <- 0.8

inverse_chance <- function(patients, at) {
  if (!any(patients$lost)) return(rep(1, nrow(patients)))
  # Only the order of times counts. An event comes before a censoring on the same day.
  place <- rank(pmin(patients$time, at), ties.method = "min") + patients$lost / 2
  # A score that tells exactly who is lost has an infinite ratio, and still finite weights.
  fit <- suppressWarnings(survival::coxph.fit(
    x = cbind(patients$score), y = survival::Surv(place, patients$lost),
    strata = as.integer(patients$hospital), offset = NULL, init = NULL, weights = NULL,
    control = survival::coxph.control(), method = "breslow", rownames = NULL
  ))
  ifelse(patients$lost, 0, exp(-fit$residuals))
}

# Kish's: how many unweighted patients would tell as much.
effective_size <- function(weight) sum(weight)^2 / sum(weight^2)
