ratio_names <- c(
  hazard = "hazard ratio", subdistribution = "subdistribution hazard ratio", odds = "odds ratio"
)

#' @describeIn manuscript_tables The score per standard deviation beside the clinical predictors.
#' @param analysis `"imputed"`, or `"complete_case"` for the patients with no missing value.
#' @export
table_adjusted <- function(results, analysis = c("imputed", "complete_case")) {
  all <- in_study_order(rows_where(results$adjusted, analysis = match.arg(analysis)), results)
  if (is.null(all)) {
    return(NULL)
  }
  cohorts <- intersect(results$run$cohorts$name, all$cohort)
  frame <- stack_rows(unique(all$endpoint), function(endpoint) {
    rows <- rows_where(all, endpoint = endpoint)
    rows$label <- paste0(term_label(results, rows), unit_words(results, rows))
    terms <- unique(rows$label[order(rows$source != "score")])
    cells <- lapply(cohorts, function(cohort) {
      own <- rows[rows$cohort == cohort, ]
      size <- events_of(own$events[1], own$n[1])
      own <- own[match(terms, own$label), ]
      ratios <- ifelse(
        is.na(own$label), no_value, print_hazard_ratio(own$ratio, own$lower, own$upper)
      )
      heading <- cohort_heading(results, cohort)
      columns <- table_rows(c(size, ratios), c("", print_p(own$p)))
      stats::setNames(columns, c(heading, if (length(cohorts) > 1) paste("p,", cohort) else "p"))
    })
    panel <- paste0(endpoint_title(results, endpoint), ": ", ratio_names[[rows$measure[1]]], "s")
    do.call(
      cbind, c(list(table_rows(Panel = panel, Predictor = c("Events / patients", terms))), cells)
    )
  })
  doubted <- all[which(all$p_ph < 0.05), ]
  note <- sentences(
    "In brackets, 95% confidence intervals. Each column is one model with all its predictors. SD,
    standard deviation in discovery.",
    if (any(cohorts %in% cohorts_in_role(results, "discovery"))) {
      "In discovery the score is cross-validated."
    },
    if (any(all$upper / all$lower > 1000, na.rm = TRUE)) {
      "A very wide interval arises where predictors nearly repeat each other, or events are few;
      such a ratio should not be read singly."
    },
    if (nrow(doubted)) {
      paste0("Hazards were not proportional (p < 0.05) for: ", paste(unique(paste0(
        term_label(results, doubted), " (", endpoint_label(results, doubted$endpoint), ", ",
        doubted$cohort, ")"
      )), collapse = "; "), ".")
    }
  )
  finish_table(frame, results, note = note)
}

unit_words <- function(results, rows) {
  parts <- term_parts(results, rows)
  vapply(seq_len(nrow(rows)), function(i) {
    codes <- coded_values(results, parts$column[i]) %||% 0
    if (!is.na(parts$level[i])) {
      others <- reference_level(
        results, parts$column[i], parts$level[parts$column == parts$column[i]]
      )
      if (nzchar(others)) paste0(", against ", others) else ""
    } else if (is_yes_no(results$cohort[[parts$column[i]]])) {
      ""
    } else if (identical(as.double(diff(codes)), 1)) {
      paste0(
        ": ", paste(rev(value_label(results, parts$column[i], codes)), collapse = ", against ")
      )
    } else {
      paste0(", per ", rows$unit[i])
    }
  }, character(1))
}

#' @describeIn manuscript_tables The equation and baseline risk, from which to compute a risk.
#' @export
table_equation <- function(results) {
  all <- in_study_order(results$equation, results)
  frame <- stack_rows(unique(all$endpoint), function(endpoint) {
    rows <- rows_where(all, endpoint = endpoint)
    baseline <- shown_baseline(results, endpoint)
    when <- ifelse(is.na(baseline$months), "", paste(" by", baseline$months, "months"))
    means <- vapply(each_row(rows), function(row) {
      print_cutpoint(row$mean, if (row$log) log(c(row$low, row$high)) else c(row$low, row$high))
    }, character(1))
    blank <- rep("", nrow(baseline))
    table_rows(
      Panel = paste0(
        endpoint_title(results, endpoint), ": ", model_label(rows$model[1], "none", results)
      ),
      Term = c(
        paste0(term_label(results, rows), entry_words(results, rows)),
        paste0("Baseline risk of ", event_label(results, endpoint), when)
      ),
      Coefficient = c(print_significant(rows$coefficient), blank), Mean = c(means, blank),
      `Baseline risk` = c(rep("", nrow(rows)), print_number(baseline$risk, 4))
    )
  })
  timed <- !is.na(results$baseline$months)
  note <- sentences(
    "The linear predictor, LP, is the sum over the terms of coefficient \u00d7 (value \u2212 mean).
    A term that names a category is 1 for patients in it and 0 for others.",
    zero_sentence(all),
    if (any(timed)) "Risk by a time = 1 \u2212 (1 \u2212 baseline risk) ^ exp(LP).",
    if (!all(timed)) "With no time, the odds are those of the baseline risk \u00d7 exp(LP).",
    "The radiomic score is a weighted sum of the features, defined in coefficients.csv."
  )
  finish_table(frame, results, note = note)
}

# Zero has no logarithm.
zero_sentence <- function(rows) {
  zero <- rows_where(rows, source = "size", log = TRUE)[["zero"]]
  if (any(!is.na(zero))) {
    paste0("A size of 0 counts as ", print_significant(zero[1]), ", the least in discovery.")
  }
}

# How a patient's value goes into the equation, where it is not as it stands.
entry_words <- function(results, rows) {
  codes <- vapply(rows$term, function(column) {
    values <- coded_values(results, column)
    if (is.null(values) || is_yes_no(values)) return("")
    paste0(" (", toString(paste(value_label(results, column, values), "=", values)), ")")
  }, character(1), USE.NAMES = FALSE)
  paste0(codes, ifelse(rows$log, ", natural logarithm", ""))
}

# The horizon, and the years at which risks are usually quoted.
shown_baseline <- function(results, endpoint) {
  months <- c(NA, 12, 36, 60, of_endpoint(results, endpoint, "horizon"))
  rows <- rows_where(results$baseline, endpoint = endpoint, months = months)
  rows[order(rows$months), ]
}
