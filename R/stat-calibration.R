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
#' @param weights From [censoring_weights()], for an outcome at a horizon. Leaving out the patients
#'   who were censored early, with no weights, overstates the observed risk.
#' @param fold For cross-validated risks, each patient's fold. Each gets its own intercept in the
#'   model of the slope, whose variance is widened for the overlap of the training sets.
#' @return A data frame of `metric` (`slope`, `intercept`, `brier`), `estimate` and the 95% Wald
#'   limits `lower` and `upper`. The intercept is `NA` with one class; so is the slope, and also
#'   when the risks are constant or separate the classes. With `weights` the limits are robust, and
#'   two more rows give the `observed` and the `expected` share with the event.
#' @examples
#' calibration_statistics(mtcars$am, plogis(mtcars$mpg / 4 - 5))
#' @export
calibration_statistics <- function(outcome, risk, weights = NULL, fold = NULL) {
  everyone <- patients_with_probability(outcome, risk, weights, fold)
  patients <- everyone[everyone$weight > 0, ]
  patients$logit <- stats::qlogis(pmin(pmax(patients$risk, 0.001), 0.999))
  robust <- !is.null(weights)
  error <- (patients$outcome - patients$risk)^2
  brier <- stats::weighted.mean(error, patients$weight)
  spread <- sum((patients$weight * (error - brier))^2) * length(error) / (length(error) - 1)
  found <- cbind(metric = c("slope", "intercept", "brier"), rbind(
    calibration_slope(patients, robust, if (is.null(fold)) 1 else most_overlap),
    calibration_intercept(patients, robust),
    wald_interval(brier, sqrt(spread) / sum(patients$weight), range = c(0, 1))
  ))
  if (!robust) return(found)
  rbind(found, cbind(
    metric = c("observed", "expected"),
    rbind(observed_share(patients), wald_interval(mean(everyone$risk)))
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
calibration_curve <- function(outcome, risk, groups = NULL, weights = NULL) {
  patients <- patients_with_probability(outcome, risk, weights)
  groups <- groups %||% min(max(nrow(patients) %/% 15, 2), 10)
  check_number(groups, "groups", above = 0)
  group <- ceiling((rank(patients$risk) - 0.5) * groups / nrow(patients))
  bind_rows(lapply(split(patients, group), function(members) {
    known <- members[members$weight > 0, ]
    if (nrow(known) == 0) return(NULL)
    share <- observed_share(known)
    data.frame(risk = mean(members$risk), observed = share$estimate, share[-1], n = nrow(members))
  }))
}

observed_share <- function(patients) {
  share <- stats::weighted.mean(patients$outcome, patients$weight)
  share_interval(share, effective_size(patients$weight))
}

# With `weights`, a patient who was censored early stays, with no outcome and no weight.
patients_with_probability <- function(outcome, risk, weights = NULL, fold = NULL) {
  patients <- scored_patients(outcome, risk)
  known <- !is.na(patients$outcome)
  patients$weight <- known * score_columns(weights %||% known, length(known), "weights")[[1]]
  patients$fold <- fold %||% rep(1, length(known))
  patients <- patients[!is.na(patients$risk + patients$weight) & (known | !is.null(weights)), ]
  if (!any(patients$weight > 0)) stop_input("No patient has both an `outcome` and a `risk`.")
  if (any(patients$risk < 0 | patients$risk > 1)) {
    stop_input(
      "`risk` must hold probabilities, from 0 to 1; it runs from ",
      paste(signif(range(patients$risk), 3), collapse = " to "), "."
    )
  }
  patients
}

calibration_slope <- function(patients, robust, overlap) {
  folds <- Filter(function(rows) varies(rows$outcome), split(patients, patients$fold))
  above <- function(class) {
    any(vapply(folds, function(rows) {
      max(rows$logit[rows$outcome == class]) > min(rows$logit[rows$outcome != class])
    }, logical(1)))
  }
  if (!above(0) || !above(1)) return(wald_interval())
  patients <- bind_rows(folds)
  x <- cbind(1 * outer(patients$fold, unique(patients$fold), "=="), patients$logit)
  fit <- suppressWarnings(
    stats::glm.fit(x, patients$outcome, patients$weight, family = stats::quasibinomial())
  )
  # Risks that differ only by rounding leave no slope.
  if (fit$rank < ncol(x)) return(wald_interval())
  variance <- chol2inv(fit$R)
  if (robust) {
    scores <- x * patients$weight * (patients$outcome - fit$fitted.values)
    variance <- variance %*% crossprod(scores) %*% variance
  }
  wald_interval(fit$coefficients[ncol(x)], sqrt(overlap * variance[ncol(x), ncol(x)]))
}

# Solved as a root: with extreme risks as an offset, glm() runs away to 1e15 and calls it converged.
calibration_intercept <- function(patients, robust) {
  if (!varies(patients$outcome)) return(wald_interval())
  excess <- function(shift) {
    patients$weight * (stats::plogis(patients$logit + shift) - patients$outcome)
  }
  intercept <- stats::uniroot(function(shift) sum(excess(shift)), c(-40, 40), tol = 1e-10)$root
  information <- sum(patients$weight * stats::dlogis(patients$logit + intercept))
  spread <- if (robust) sum(excess(intercept)^2) else information
  wald_interval(intercept, sqrt(spread) / information)
}
