# How well models rank patients, in cross-validation or in a cohort that had no part in them.
#
# `rows` has a row for each patient in each repeat: `patient` (1 to n), `fold` (only rows of one
# fold are compared, since one fit scored them), `outcome`, `time`, `event`, `competing`.
# `risks` and `weights` have a column for each model; a model that skipped a repeat has gaps there.

# A row for each model. `overlap` widens its variance. With `apparent`, the same metric on the
# model's own training patients, that factor is estimated.
rank_models <- function(rows, risks, metric, weights = NULL, at = NULL, overlap = 1,
                        apparent = NULL) {
  pairs <- comparable_rows(rows, metric, at)
  found <- lapply(seq_along(risks), function(i) ranking(rows, pairs, risks[[i]], weights[[i]]))
  estimate <- vapply(found, `[[`, 0, "estimate")
  if (!is.null(apparent)) overlap <- overlap_factor(estimate, apparent)
  error <- sqrt(overlap * vapply(found, function(one) sum(one$influence^2), 0))
  data.frame(ranking_interval(estimate, error, independent_pairs(rows, metric, at)), error, overlap)
}

# A row for each column `model` of `risks`, against column `reference` on the repeats of both.
compare_rankings <- function(rows, risks, model, reference, metric, weights = NULL, at = NULL,
                             overlap = 1) {
  pairs <- comparable_rows(rows, metric, at)
  overlap <- rep_len(overlap, length(risks))
  size <- independent_pairs(rows, metric, at)
  bind_rows(Map(function(i, j) {
    both <- ifelse(is.na(risks[[i]] + risks[[j]]), NA, 0)
    found <- lapply(c(i, j), function(k) ranking(rows, pairs, risks[[k]] + both, weights[[k]]))
    limits <- Map(function(one, k) {
      ranking_interval(one$estimate, sqrt(overlap[k] * sum(one$influence^2)), size)
    }, found, c(i, j))
    difference <- found[[1]]$estimate - found[[2]]$estimate
    # What one model adds to another may be noise alone, however stable each is by itself.
    widest <- if (any(overlap[c(i, j)] > 1)) most_overlap else 1
    error <- sqrt(widest * sum((found[[1]]$influence - found[[2]]$influence)^2))
    if (!isTRUE(error > 1e-12) || size < 2) error <- NA
    # Folds that dropped a score show no difference and no variance, whatever the score is worth.
    if (widest > 1) error <- max(error, sqrt(sum(found[[2]]$influence^2)) / 2)
    reach <- stats::qt(0.975, max(size - 1, 1)) * error
    data.frame(
      limits[[1]], reference = limits[[2]], difference,
      difference_lower = max(difference - reach, -1), difference_upper = min(difference + reach, 1),
      p = 2 * stats::pt(-abs(difference) / error, max(size - 1, 1)),
      beats = isTRUE(difference > reach && limits[[1]]$lower > 0.5)
    )
  }, model, reference))
}

# In cross-validation each patient is scored once, and also shapes the others' scores. That
# adds most to the variance where a model has learnt noise alone, and nothing where it has not
# overfitted. Between them the factor follows from the share of the apparent separation that holds
# in new patients. docs/statistics.md gives the reasons for its shape and its size.
overlap_factor <- function(estimate, apparent) {
  separation <- function(index) stats::qnorm(pmin(pmax(index, 0.5), 0.999))
  held <- pmin(separation(estimate) / separation(apparent), 1)
  held[is.na(held)] <- 0
  1 + (most_overlap - 1) * ((2 - held)^2 * (1 + held) / 2 - 1)
}

most_overlap <- 2.5

# For run.json, and so for the Methods.
inference_constants <- function() data.frame(most_overlap, least_represented)

# The estimate, and each patient's influence on it (the infinitesimal jackknife).
ranking <- function(rows, pairs, risk, weight = NULL) {
  pairs$weight <- pairs$weight * (weight[pairs$row] %||% 1)
  pairs <- pairs[which(!is.na(risk[pairs$row]) & pairs$weight > 0), ]
  # A fold with nothing to compare would only trouble concordancefit().
  status <- pairs$y[, "status"]
  pairs <- pairs[pairs$stratum %in% pairs$stratum[status == 1], ]
  influence <- rep(0, max(rows$patient))
  if (nrow(pairs) < 2) return(list(estimate = NA_real_, influence = influence))
  fit <- survival::concordancefit(
    pairs$y, risk[pairs$row], strata = pairs$stratum, weights = pairs$weight, reverse = TRUE,
    influence = 1, timefix = FALSE
  )
  if (!is.finite(fit$concordance)) return(list(estimate = NA_real_, influence = influence))
  sums <- rowsum(fit$dfbeta, rows$patient[pairs$row])
  influence[as.integer(rownames(sums))] <- sums
  list(estimate = fit$concordance, influence = influence)
}

# Each metric is a weighted concordance of some response `y`, in rows that point to those of `rows`.
comparable_rows <- function(rows, metric, at) {
  if (metric == "uno_c") return(uno_rows(rows, at))
  pairs <- data.frame(row = seq_len(nrow(rows)), stratum = rows$fold, weight = 1)
  if (metric == "auc") {
    pairs$y <- survival::Surv(2 - rows$outcome, rows$outcome)
    return(pairs[!is.na(rows$outcome), ])
  }
  # Wolbers et al. (2009): after a competing event, the event never comes.
  pairs$y <- survival::Surv(ifelse(rows$competing == 1, max(rows$time) + 1, rows$time), rows$event)
  pairs
}

# Uno's C weighs a pair by the inverse chance that both patients were followed to the event; with
# competing events it is that of Wolbers et al. (2014). So each patient gets one row as a case, at
# risk for an instant, and another as a control.
uno_rows <- function(rows, at) {
  patients <- rows[!duplicated(rows$patient), ]
  times <- sort(unique(rows$time))
  lost <- patients$event == 0 & patients$competing == 0
  fit <- survival::survfit(survival::Surv(match(patients$time, times) + lost / 2, lost) ~ 1)
  place <- match(rows$time, times)
  followed <- c(1, fit$surv)[findInterval(place, fit$time) + 1]
  part <- function(among, group, from, to, status, weight) {
    data.frame(
      row = seq_along(place), stratum = 2 * rows$fold + group, weight, from, to, status
    )[among, ]
  }
  cases <- rows$event == 1 & rows$time <= at & (any(patients$time >= at) || !any(lost))
  pairs <- rbind(
    part(cases, 0, place - 0.25, place, 1, followed^-2),
    part(TRUE, 0, 0, place + ifelse(rows$event == 1, -0.5, 0.25), 0, 1),
    part(cases, 1, place - 0.25, place, 1, 1 / followed),
    part(rows$competing == 1, 1, place + 0.25, length(times) + 1, 0, 1 / followed)
  )
  pairs$y <- survival::Surv(pairs$from, pairs$to, pairs$status)
  pairs
}

# How many pairs could be formed that share no patient.
independent_pairs <- function(rows, metric, at) {
  patients <- rows[!duplicated(rows$patient), ]
  if (metric == "auc") return(min(tabulate(patients$outcome + 1, 2)))
  until <- if (metric == "c_index") Inf else at
  min(sum(patients$event[patients$time <= until]), nrow(patients) %/% 2)
}

# On the logit scale, with Student's t. A perfect ranking has no standard error: below its lower
# limit, `pairs` independent pairs would all be in order less than 2.5% of the time.
ranking_interval <- function(estimate, error, pairs) {
  inside <- pmin(pmax(estimate, 1e-9), 1 - 1e-9)
  reach <- stats::qt(0.975, max(pairs - 1, 1)) * error / (inside * (1 - inside))
  reach[error < 1e-12 | pairs < 2] <- NA
  limit <- function(side) stats::plogis(stats::qlogis(inside) + side * reach)
  best <- estimate > 1 - 1e-9
  worst <- estimate < 1e-9
  data.frame(
    estimate,
    lower = as.double(ifelse(best, 0.025^(1 / pairs), ifelse(worst, 0, limit(-1)))),
    upper = as.double(ifelse(best, 1, ifelse(worst, 1 - 0.025^(1 / pairs), limit(1))))
  )
}
