#' Find the cutpoint of each feature that best separates survival
#'
#' Runs [survminer::surv_cutpoint()] (maximally selected log-rank statistics) on each feature, with
#' the patients who have its value and follow-up. Feature names may hold any text. A feature that
#' cannot be cut, such as a constant, gets `NA` and does not stop the others.
#'
#' @param data A data frame, one row a patient.
#' @param features Names of numeric columns. By default, all but `time` and `event`.
#' @param time,event Names of the columns of follow-up time and of the event (1 or `TRUE`; 0 or
#'   `FALSE` if censored).
#' @param min_share The smallest share of patients on either side of the cut.
#' @return A data frame with a row for each feature: `feature`, `cutpoint` (high is strictly above
#'   it), the standardised log-rank `statistic`, `p_corrected` (its p, corrected for having tried
#'   every cut: the smaller of maxstat's two conservative approximations), and the feature's `sd`.
#' @references Lausen and Schumacher (1992), Biometrics 48, 73-85.
#' @seealso [cox_by_cutpoint()] to test the cuts in other patients.
#' @examples
#' find_cutpoints(survival::veteran, c("karno", "age"), event = "status")
#' @export
find_cutpoints <- function(data, features = setdiff(names(data), c(time, event)),
                           time = "time", event = "event", min_share = 0.1) {
  check_number(min_share, "min_share", above = 0, at_most = 0.5)
  outcome <- follow_up_columns(data, time, event)
  values <- numeric_columns(data, features)
  cuts <- vapply(values, function(value) {
    best_cut(stats::na.omit(cbind(outcome, value)), min_share)
  }, numeric(3))
  data.frame(
    feature = names(values), cutpoint = cuts[1, ], statistic = cuts[2, ], p_corrected = cuts[3, ],
    sd = vapply(values, stats::sd, numeric(1), na.rm = TRUE), row.names = NULL
  )
}

best_cut <- function(patients, min_share) {
  n <- nrow(patients)
  low_sizes <- cumsum(rle(sort(patients$value))$lengths)
  low_sizes <- low_sizes[
    low_sizes >= floor(n * min_share) & low_sizes <= floor(n * (1 - min_share))
  ]
  # Nothing orders the patients unless an event comes before someone else's exit.
  ordered <- any(patients$event == 1 & patients$time < max(patients$time, -Inf))
  if (length(low_sizes) == 0 || !ordered) return(rep(NA_real_, 3))

  found <- survminer::surv_cutpoint(patients, variables = "value", minprop = min_share)$cutpoint
  p <- min(
    maxstat::pLausen92(found$statistic, min_share, 1 - min_share),
    maxstat::pLausen94(found$statistic, n, m = low_sizes),
    1
  )
  # Far in the tail the approximations cancel to rounding noise. A search cannot lower p.
  c(found$cutpoint, found$statistic, max(p, 2 * stats::pnorm(-found$statistic)))
}

# The one place that says which side the cut itself is on, and which group is the reference.
split_at <- function(value, cutpoint) {
  factor(value > cutpoint, levels = c(FALSE, TRUE), labels = c("low", "high"))
}
