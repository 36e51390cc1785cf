#' Area under the ROC curve, with DeLong's interval
#'
#' A higher score always predicts the event, so a score that is worse than chance has an AUC below
#' 0.5. Ties count a half. Patients with a gap are left out score by score.
#'
#' DeLong's interval has no width at an AUC of 1. There the lower limit is `0.025^(1 / k)`, where
#' `k` is the size of the smaller class: below it, `k` independent pairs would all be in order less
#' than 2.5% of the time. An AUC of 0 is treated alike.
#'
#' @param outcome 1 or `TRUE` for the event, 0 or `FALSE` for none, `NA` if unknown.
#' @param risks A data frame with one score a column, or a single score as a vector.
#' @return A data frame with a row for each score: `score`, `estimate`, and the 95% limits `lower`
#'   and `upper`. With one class only they are `NA`.
#' @references DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837-845.
#' @examples
#' auc_interval(mtcars$am, mtcars[c("mpg", "wt")])
#' @export
auc_interval <- function(outcome, risks) {
  outcome <- as_binary(outcome, "outcome")
  risks <- score_columns(risks, length(outcome))
  limits <- vapply(risks, function(risk) {
    known <- stats::complete.cases(outcome, risk)
    delong_limits(outcome[known], risk[known])
  }, numeric(3))
  data.frame(
    score = names(risks), estimate = limits[2, ], lower = limits[1, ], upper = limits[3, ],
    row.names = NULL
  )
}

#' Compare two AUCs on the same patients
#'
#' DeLong's paired test, on the patients who have an outcome and both scores.
#'
#' @inheritParams auc_interval
#' @param risk,reference Two scores; higher predicts the event.
#' @return One row: `difference` (the AUC of `risk` minus that of `reference`), its 95% limits
#'   `lower` and `upper`, and the two-sided `p`. Scores that rank alike have `p` 1. What the data
#'   cannot give, such as a variance from one event, is `NA`.
#' @examples
#' compare_auc(mtcars$am, mtcars$mpg, mtcars$drat)
#' @export
compare_auc <- function(outcome, risk, reference) {
  patients <- scored_patients(outcome, risk)
  patients <- stats::na.omit(cbind(
    patients, reference = score_columns(reference, length(outcome), "reference")[[1]]
  ))
  result <- data.frame(difference = NA_real_, lower = NA_real_, upper = NA_real_, p = NA_real_)
  if (!varies(patients$outcome)) return(result)

  curves <- lapply(patients[c("risk", "reference")], roc_of, outcome = patients$outcome)
  result$difference <- as.numeric(curves$risk$auc) - as.numeric(curves$reference$auc)
  if (min(table(patients$outcome)) < 2) return(result)

  test <- suppressWarnings(
    pROC::roc.test(curves$risk, curves$reference, method = "delong", paired = TRUE)
  )
  # A difference with no variance, as between a perfect score and a constant, cannot be tested.
  if (is.finite(test$statistic)) {
    result[c("lower", "upper", "p")] <- list(
      max(test$conf.int[1], -1), min(test$conf.int[2], 1), test$p.value
    )
  }
  result
}

scored_patients <- function(outcome, risk) {
  outcome <- as_binary(outcome, "outcome")
  data.frame(outcome, risk = score_columns(risk, length(outcome), "risk")[[1]])
}

# Left alone, pROC picks the direction that flatters the score.
roc_of <- function(risk, outcome) {
  pROC::roc(outcome, risk, levels = 0:1, direction = "<", quiet = TRUE)
}

delong_limits <- function(outcome, risk) {
  if (!varies(outcome)) return(rep(NA_real_, 3))
  curve <- roc_of(risk, outcome)
  auc <- as.numeric(curve$auc)
  pairs <- min(length(curve$cases), length(curve$controls))
  if (min(curve$cases) > max(curve$controls)) return(c(0.025^(1 / pairs), 1, 1))
  if (max(curve$cases) < min(curve$controls)) return(c(0, 0, 1 - 0.025^(1 / pairs)))
  if (pairs < 2) return(c(NA, auc, NA))
  limits <- pROC::ci.auc(curve, method = "delong")
  c(limits[1], auc, limits[3])
}
