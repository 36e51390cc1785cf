metric_table <- function(results, rows, metrics, note) {
  if (is.null(rows)) {
    return(NULL)
  }
  wide <- spread_metrics(in_study_order(rows, results), intersect(metrics, rows$metric))
  keys <- table_rows(
    Panel = endpoint_title(results, wide$keys$endpoint),
    Cohort = cohort_heading(results, wide$keys$cohort),
    Model = configuration_label(results, wide$keys)
  )
  note <- sentences("In brackets, 95% confidence intervals.", note)
  finish_table(cbind(keys, wide$cells), results, note = note, grouped = 1)
}

#' @describeIn manuscript_tables Calibration slope and intercept, and the Brier score.
#' @export
table_calibration <- function(results) {
  note <- "Perfect calibration has slope 1 and intercept 0; a lower Brier score is better."
  metric_table(results, results$calibration, c("slope", "intercept", "brier"), note)
}

#' @describeIn manuscript_tables C-index and time-dependent AUC of the selected and leading models,
#'   the survival models and the baselines.
#' @export
table_survival <- function(results) {
  rows <- results$survival_performance
  if (is.null(rows)) {
    return(NULL)
  }
  shown <- unique(rbind(
    marked_keys(results, "selected", "sound")[key_columns],
    marked_keys(results, "leader", "sound")[key_columns],
    compared_keys(results)[key_columns],
    rows_where(rows, model = c("size", "clinical", "cox_net", "survival_forest"))[key_columns]
  ))
  rows <- in_study_order(rows_of_keys(rows, shown), results)
  timed <- rows$metric == "auc_t"
  rows$metric[timed] <- paste("AUC at", print_significant(rows$time[timed]), "months")
  times <- unique(rows$metric[timed])
  note <- if (is.null(results$run$model)) "survival_performance.csv has every configuration."
  metric_table(results, rows, c("c_index", times), note)
}

#' @describeIn manuscript_tables Outcome in the high-risk against the low-risk group.
#' @export
table_risk_groups <- function(results) {
  rows <- in_study_order(results$risk_groups, results)
  if (is.null(rows)) {
    return(NULL)
  }
  frame <- table_rows(
    Panel = key_heading(results, rows), Cohort = cohort_heading(results, rows$cohort),
    `Low risk, events / n` = events_of(rows$events_low, rows$n_low),
    `High risk, events / n` = events_of(rows$events_high, rows$n_high),
    `HR, high against low` = print_hazard_ratio(rows$hr, rows$lower, rows$upper),
    p = print_p(rows$p_logrank), `PH p` = print_p(rows$p_ph)
  )
  note <- sentences(
    "The cut between the groups was frozen in discovery. HR, hazard ratio (95% confidence",
    "interval); PH p, test of proportional hazards, where a small value casts doubt on one HR.",
    risk_groups_note(results, rows)
  )
  finish_table(frame, results, note = note)
}

risk_groups_note <- function(results, rows) {
  competing <- unique(rows$endpoint[of_endpoint(results, rows$endpoint, "competing") %in% TRUE])
  crossed <- any(rows$cohort %in% cohorts_in_role(results, "discovery")) && !is_version1(results)
  sentences(
    if (length(competing)) {
      sprintf(
        "Deaths compete with %s, so there the ratio is of subdistribution hazards, and p is the
        Fine-Gray model's.", in_words(endpoint_label(results, competing))
      )
    },
    if (crossed) "In discovery the groups are cross-validated, and the interval and p allow for it."
  )
}

#' @describeIn manuscript_tables Discrimination by scanner and subgroup.
#' @export
table_subgroups <- function(results) {
  rows <- in_study_order(results$subgroups, results)
  if (is.null(rows)) {
    return(NULL)
  }
  frame <- table_rows(
    Panel = key_heading(results, rows), Cohort = cohort_heading(results, rows$cohort),
    Variable = capitalised(column_label(results, rows$variable)),
    Level = subgroup_levels(results, rows), Metric = metric_label(rows$metric),
    `Events / n` = events_of(rows$events, rows$n),
    Estimate = print_interval(rows$auc, rows$lower, rows$upper)
  )
  note <- "In brackets, 95% confidence intervals. A dash: too few patients or events."
  finish_table(frame, results, rows$protocol, note, grouped = 2)
}

subgroup_levels <- function(results, rows) {
  vapply(each_row(rows), function(row) {
    if (is.na(row$level)) return("missing")
    label <- value_label(results, row$variable, row$level)
    yes_no <- is_yes_no(results$cohort[[row$variable]])
    if (yes_no) look_up_label(sub("[.]0$", "", label), c(`0` = "no", `1` = "yes")) else label
  }, character(1))
}

#' @describeIn manuscript_tables The software that made the results.
#' @export
table_versions <- function(results) {
  versions <- unlist(results$run$versions)
  if (length(versions)) {
    finish_table(table_rows(Software = names(versions), Version = unname(versions)), results)
  }
}
