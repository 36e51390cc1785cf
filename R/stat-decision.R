#' Net benefit of acting on a predicted risk
#'
#' At a threshold `t`, patients with a risk of `t` or more are treated. The net benefit is the share
#' of all patients who are true positives, less the share who are false positives times
#' `t / (1 - t)`. A model is of use where it beats both treating all and treating none (zero).
#'
#' @inheritParams calibration_statistics
#' @param thresholds Risks at which one would act, strictly between 0 and 1.
#' @return A data frame of `threshold`, `net_benefit` and `treat_all`.
#' @references Vickers and Elkin (2006), Medical Decision Making 26, 565-574.
#' @examples
#' decision_curve(mtcars$am, plogis(mtcars$mpg / 4 - 5), thresholds = c(0.2, 0.5))
#' @export
decision_curve <- function(outcome, risk, thresholds = seq_len(99) / 100, weights = NULL) {
  if (!is.numeric(thresholds) || !isTRUE(all(thresholds > 0 & thresholds < 1))) {
    stop_input("`thresholds` must lie strictly between 0 and 1.")
  }
  patients <- patients_with_probability(outcome, risk, weights)
  patients <- patients[patients$weight > 0, ]
  benefit <- function(risk) {
    vapply(thresholds, function(threshold) {
      worth <- ifelse(patients$outcome == 1, 1, -threshold / (1 - threshold))
      stats::weighted.mean(worth * (risk >= threshold), patients$weight)
    }, numeric(1))
  }
  data.frame(threshold = thresholds, net_benefit = benefit(patients$risk), treat_all = benefit(1))
}
