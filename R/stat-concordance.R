#' Harrell's C-index of risk scores
#'
#' The share of comparable pairs in which the patient with the higher score has the earlier event,
#' by [survival::concordancefit()]. Tied scores count a half. Patients with a gap are left out score
#' by score.
#'
#' @inheritParams compare_risk_groups
#' @inheritParams auc_interval
#' @return A data frame with a row for each score: `score`, `estimate`, the 95% limits `lower` and
#'   `upper` (infinitesimal jackknife; `NA` for a perfect ranking), `n` and `events`. The estimate
#'   is `NA` when no pair is comparable.
#' @examples
#' with(survival::veteran, concordance_index(time, status, data.frame(age, frailty = -karno)))
#' @export
concordance_index <- function(time, event, risks) {
  on_complete_patients(time, event, risks, function(patients, scores) {
    fits <- vapply(scores, function(score) {
      if (nrow(patients) < 2 || !any(patients$event == 1)) return(c(NA_real_, NA_real_))
      fit <- survival::concordancefit(
        survival::Surv(patients$time, patients$event), score, reverse = TRUE
      )
      c(fit$concordance, sqrt(fit$var))
    }, numeric(2))
    cbind(concordance_interval(fits[1, ], fits[2, ]), events = sum(patients$event))
  })
}

#' Time-dependent AUC of risk scores
#'
#' How well each score tells patients with the event by time `at` from those still free of it after
#' `at` (cumulative cases, dynamic controls). Censoring is allowed for by inverse Kaplan-Meier
#' weights, through [riskRegression::Score()]. Patients with a gap are left out score by score.
#'
#' @inheritParams concordance_index
#' @param at A time, in the unit of `time`.
#' @return A data frame with a row for each score: `score`, `estimate`, the 95% limits `lower` and
#'   `upper` (influence function; `NA` for a perfect ranking), `n` and `events` (by `at`). The
#'   estimate is `NA` with no event by `at`, or nobody followed beyond it.
#' @examples
#' with(survival::veteran, time_dependent_auc(time, status, -karno, at = 90))
#' @export
time_dependent_auc <- function(time, event, risks, at) {
  check_number(at, "at", above = 0)
  on_complete_patients(time, event, risks, function(patients, scores) {
    events <- sum(patients$event[patients$time <= at])
    if (events == 0 || !any(patients$time > at)) return(cbind(concordance_interval(), events))
    # Score() wants values like probabilities, plain names, and to find Hist() from the formula.
    ranks <- lapply(scores, function(score) rank(score) / (length(score) + 1))
    names(ranks) <- paste0("score", seq_along(ranks))
    formula <- stats::as.formula("Hist(time, event) ~ 1", env = asNamespace("riskRegression"))
    scored <- riskRegression::Score(
      ranks, formula = formula, data = patients, times = at, metrics = "auc",
      null.model = FALSE, contrasts = FALSE, cens.model = "km"
    )$AUC$score
    row <- match(names(ranks), scored$model)
    cbind(concordance_interval(scored$AUC[row], scored$se[row]), events)
  })
}

# Scores that have their gaps in the same patients are measured together, in one call of `measure`.
on_complete_patients <- function(time, event, risks, measure) {
  patients <- follow_up(time, event)
  risks <- score_columns(risks, nrow(patients))
  gaps <- vapply(risks, function(risk) toString(which(is.na(risk))), character(1))
  result <- bind_rows(lapply(split(seq_along(risks), gaps), function(alike) {
    known <- stats::complete.cases(patients, risks[[alike[1]]])
    measured <- measure(patients[known, ], risks[known, alike, drop = FALSE])
    data.frame(score = names(risks)[alike], measured, n = sum(known), row.names = NULL)
  }))
  columns <- c("score", "estimate", "lower", "upper", "n", "events")
  data.frame(result[match(names(risks), result$score), columns], row.names = NULL)
}
