#' Calibration slope, calibration intercept and Brier score
#'
#' The slope is the coefficient of a logistic regression of the outcome on the logit of the risk: 1
#' is ideal, and less means that the risks are too extreme. The intercept is fitted with the slope
#' held at 1: 0 is ideal, and less means that the risks are too high on the whole. For these two,
#' risks are held within 0.001 and 0.999, as 0 and 1 have no logit. The Brier score is the mean
#' squared error of the risks as given.
#'
#' @inheritParams auc_interval
#' @param risk Predicted probabilities of the event. Patients with a gap are left out.
#' @return A data frame of `metric` (`slope`, `intercept`, `brier`), `estimate` and the 95% Wald
#'   limits `lower` and `upper`. The intercept is `NA` with one class; so is the slope, and also
#'   when the risks are constant or separate the classes.
#' @examples
#' calibration_statistics(mtcars$am, plogis(mtcars$mpg / 4 - 5))
#' @export
calibration_statistics <- function(outcome, risk) {
  patients <- patients_with_probability(outcome, risk)
  logit <- stats::qlogis(pmin(pmax(patients$risk, 0.001), 0.999))
  error <- (patients$outcome - patients$risk)^2
  cbind(metric = c("slope", "intercept", "brier"), rbind(
    calibration_slope(patients$outcome, logit),
    calibration_intercept(patients$outcome, logit),
    wald_interval(mean(error), stats::sd(error) / sqrt(length(error)), range = c(0, 1))
  ))
}

#' Observed against predicted risk, by group of risk
#'
#' @inheritParams calibration_statistics
#' @param groups The number of groups, of about equal size. Equal risks stay together, so there may
#'   be fewer. By default one for every 15 patients, at least 2 and at most 10.
#' @return A data frame with a row for each group: its mean `risk`, the `observed` share of events
#'   with exact binomial 95% limits `lower` and `upper`, and `n`.
#' @examples
#' calibration_curve(mtcars$am, plogis(mtcars$mpg / 4 - 5), groups = 3)
#' @export
calibration_curve <- function(outcome, risk, groups = NULL) {
  patients <- patients_with_probability(outcome, risk)
  groups <- groups %||% min(max(nrow(patients) %/% 15, 2), 10)
  check_number(groups, "groups", above = 0)
  group <- ceiling((rank(patients$risk) - 0.5) * groups / nrow(patients))
  bind_rows(lapply(split(patients, group), function(members) {
    limits <- stats::binom.test(sum(members$outcome), nrow(members))$conf.int
    data.frame(
      risk = mean(members$risk), observed = mean(members$outcome),
      lower = limits[1], upper = limits[2], n = nrow(members)
    )
  }))
}

patients_with_probability <- function(outcome, risk) {
  patients <- stats::na.omit(scored_patients(outcome, risk))
  if (nrow(patients) == 0) stop_input("No patient has both an `outcome` and a `risk`.")
  if (any(patients$risk < 0 | patients$risk > 1)) {
    stop_input(
      "`risk` must hold probabilities, from 0 to 1; it runs from ",
      paste(signif(range(patients$risk), 3), collapse = " to "), "."
    )
  }
  patients
}

calibration_slope <- function(outcome, logit) {
  cases <- logit[outcome == 1]
  controls <- logit[outcome == 0]
  overlap <- varies(outcome) && min(cases) < max(controls) && min(controls) < max(cases)
  if (!overlap) return(wald_interval())
  fitted <- stats::coef(summary(stats::glm(outcome ~ logit, family = stats::binomial())))
  # Risks that differ only by rounding leave no row for the slope.
  if (nrow(fitted) < 2) wald_interval() else wald_interval(fitted[2, 1], fitted[2, 2])
}

# Solved as a root: with extreme risks as an offset, glm() runs away to 1e15 and calls it converged.
calibration_intercept <- function(outcome, logit) {
  if (!varies(outcome)) return(wald_interval())
  excess <- function(shift) sum(stats::plogis(logit + shift) - outcome)
  intercept <- stats::uniroot(excess, c(-40, 40), tol = 1e-10)$root
  wald_interval(intercept, 1 / sqrt(sum(stats::dlogis(logit + intercept))))
}
