#' Cox regression of each feature at a given cutpoint
#'
#' One univariate [survival::coxph()] a feature, with Efron's handling of ties. The hazard ratio is
#' always of high (strictly above the cut) against low. A second model takes the feature uncut.
#' Patients with a gap are left out feature by feature.
#'
#' @inheritParams find_cutpoints
#' @param cutpoints A data frame of `feature` and `cutpoint`, usually from [find_cutpoints()] on
#'   the discovery cohort. Its `sd`, if present, scales the ratio per SD; otherwise that of `data`.
#' @param in_sample Were the cutpoints found on these same patients? Then `p` and `p_logrank` are
#'   the `p_corrected` of `cutpoints`. The hazard ratio and its limits stay optimistic.
#' @return A data frame with a row for each feature: `feature`, `cutpoint`, the columns of
#'   [compare_risk_groups()], `events`, `p_adjusted` (Benjamini-Hochberg over the estimable
#'   features), `hr_per_sd`, `lower_per_sd`, `upper_per_sd`, `p_per_sd` and `in_sample`.
#' @examples
#' arms <- split(survival::veteran, survival::veteran$trt)
#' cuts <- find_cutpoints(arms[[1]], c("karno", "age"), event = "status")
#' cox_by_cutpoint(arms[[2]], cuts, event = "status")
#' @export
cox_by_cutpoint <- function(data, cutpoints, time = "time", event = "event", in_sample = FALSE) {
  cuts <- numeric_columns(cutpoints, c("cutpoint", if (in_sample) "p_corrected"), "cutpoints")
  features <- as.character(cutpoints[["feature"]])
  if (length(features) == 0) stop_input("`cutpoints` must name at least one `feature`.")
  outcome <- follow_up_columns(data, time, event)
  values <- numeric_columns(data, features)
  sd <- cutpoints[["sd"]] %||% vapply(values, stats::sd, numeric(1), na.rm = TRUE)

  result <- bind_rows(lapply(seq_along(features), function(i) {
    value <- values[[i]]
    per_sd <- hazard_ratio(cbind(outcome, value = value / if (isTRUE(sd[i] > 0)) sd[i] else NA))
    cbind(
      feature = features[i], cutpoint = cuts$cutpoint[i],
      compare_risk_groups(outcome$time, outcome$event, split_at(value, cuts$cutpoint[i])),
      stats::setNames(per_sd[1:4], paste0(names(per_sd)[1:4], "_per_sd"))
    )
  }))
  if (in_sample) {
    result$p <- ifelse(result$estimable, cuts$p_corrected, NA_real_)
    result$p_logrank <- cuts$p_corrected
  }
  result$events <- result$events_low + result$events_high
  result$p_adjusted <- stats::p.adjust(result$p, "BH")
  result$in_sample <- in_sample
  result
}

#' Compare the survival of a high-risk and a low-risk group
#'
#' @param time Follow-up times.
#' @param event 1 or `TRUE` for the event, 0 or `FALSE` if censored.
#' @param group `"low"` or `"high"` for each patient. Patients with a gap are left out.
#' @param competing 1 or `TRUE` where follow-up ended in a competing event. If there are any, the
#'   ratio is Fine and Gray's, and `p_logrank` is its `p`.
#' @param overlap A factor on the variance: 3 for groups made from cross-validated risks. Unless it
#'   is 1, `p_logrank` is the ratio's `p` too.
#' @param hospital Each patient's hospital, which gets a baseline of its own, or `NULL`. With
#'   several, `p_logrank` is the ratio's `p` too.
#' @return One row: `n_low`, `n_high`, `events_low`, `events_high`; the hazard ratio `hr` of high
#'   against low with its 95% limits `lower` and `upper` and Wald `p`; `p_ph`, the test of
#'   proportional hazards of [survival::cox.zph()] (small when the ratio changes with time);
#'   `p_logrank`; and `estimable`. The ratio is not estimable, and `NA`, when a group has no event
#'   while the other is still followed: `coxph` would give an arbitrary huge or tiny number.
#' @examples
#' with(survival::veteran, compare_risk_groups(time, status, ifelse(karno < 60, "high", "low")))
#' @export
compare_risk_groups <- function(time, event, group, competing = NULL, overlap = 1,
                                hospital = NULL) {
  if (length(group) != length(time) || !all(group[!is.na(group)] %in% c("low", "high"))) {
    stop_input("`group` must be \"low\", \"high\" or NA for each of ", length(time), " patients.")
  }
  patients <- cbind(follow_up(time, event, competing), value = as.integer(group == "high"))
  patients$hospital <- hospital
  patients <- stats::na.omit(patients)
  plain <- overlap == 1 && !any(patients$competing == 1) && length(unique(patients$hospital)) < 2
  high <- patients$value == 1
  ratio <- hazard_ratio(patients, overlap)
  data.frame(
    n_low = sum(!high), n_high = sum(high),
    events_low = sum(patients$event[!high]), events_high = sum(patients$event[high]),
    ratio, p_logrank = if (plain) logrank_p(patients) else ratio$p, estimable = !is.na(ratio$hr)
  )
}

# The ratio per unit of `value`.
hazard_ratio <- function(patients, overlap = 1) {
  patients <- stats::na.omit(patients)
  if (!has_finite_ratio(patients)) {
    return(data.frame(
      hr = NA_real_, lower = NA_real_, upper = NA_real_, p = NA_real_, p_ph = NA_real_
    ))
  }
  fitted <- adjusted_ratios(
    patients, "value", competing = "competing", hospital = patients$hospital, overlap = overlap
  )
  # A trend over time needs events at two times while the values at risk still differ.
  at_risk <- range_at_risk(patients)
  testable <- varies(patients$time[patients$event == 1 & at_risk$least < at_risk$most])
  data.frame(
    hr = fitted$ratio, fitted[c("lower", "upper", "p")],
    p_ph = if (testable) fitted$p_ph else NA_real_
  )
}

# The partial likelihood rises for ever if each event strikes the highest value still at risk, or
# each the lowest.
has_finite_ratio <- function(patients) {
  at_risk <- range_at_risk(patients)
  struck <- patients$event == 1
  any(struck & patients$value < at_risk$most) && any(struck & patients$value > at_risk$least)
}

range_at_risk <- function(patients) {
  latest_first <- patients$value[order(-patients$time)]
  at_risk <- rank(-patients$time, ties.method = "max")
  list(least = cummin(latest_first)[at_risk], most = cummax(latest_first)[at_risk])
}

logrank_p <- function(patients) {
  # The statistic has a variance only if, at some event, both groups are at risk and not all die.
  at_risk <- range_at_risk(patients)
  last <- max(patients$time, -Inf)
  survivors <- patients$time < last | any(patients$time == last & patients$event == 0)
  if (!any(patients$event == 1 & at_risk$least < at_risk$most & survivors)) return(NA_real_)
  survival::survdiff(survival::Surv(time, event) ~ value, data = patients)$pvalue
}
