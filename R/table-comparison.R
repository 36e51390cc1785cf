# Rows of comparison.csv in which a purely radiomic model meets a baseline.
radiomic_comparisons <- function(results, protocol) {
  rows <- rows_where(results$comparison, protocol = protocol)
  rows_where(rows, model = setdiff(rows$model, "clinical_radiomics"))
}

#' @describeIn manuscript_tables Table 3: radiomic against clinical models and lesion size; panel
#'   A is L-MAX, panel B is RATIO.
#' @export
table_comparison <- function(results, protocol = main_protocol(results)) {
  rows <- radiomic_comparisons(results, protocol)
  if (is.null(rows)) {
    return(NULL)
  }
  references <- intersect(c("clinical_mlp", "clinical", "size"), rows$reference)
  rows <- rows[rows$metric == "auc" | rows$reference == references[1], ]
  rows <- rows[order(match(rows$reference, references), match(rows$metric, performance_metrics)), ]
  rows <- in_study_order(rows, results)
  rows <- rows[order(rows$feature_set, match(rows$endpoint, unique(rows$endpoint)), rows$model), ]
  letter <- look_up_label(rows$feature_set, c(lmax = "A", ratio = "B"))
  paper <- protocol == "paper"
  frame <- table_rows(
    Panel = paste0(letter, ". ", key_heading(results, rows)),
    Cohort = cohort_heading(results, rows$cohort), Against = model_label(rows$reference),
    Metric = metric_label(rows$metric), Radiomic = print_estimate(rows),
    Comparator = print_reference(rows), Difference = print_difference(rows), p = print_p(rows$p),
    `p, rank sum` = if (paper) print_p(rows$p_rank_sum)
  )
  note <- sentences(interval_note(protocol), if (paper) {
    c(
      "p is from the Wilcoxon signed-rank test over folds, which five pairs cannot take below",
      "0.0625; the rank-sum test beside it ignores the pairing. The folds are not independent.",
      "Validation values are means over the five fold models."
    )
  } else {
    c(
      "p is from the paired DeLong test for AUC and a paired bootstrap otherwise, unadjusted.",
      "Discovery comparisons favour radiomics, whose model was picked from many on those patients."
    )
  })
  finish_table(frame, results, protocol, note, grouped = 2)
}

print_reference <- function(rows) {
  print_interval(rows$reference_estimate, rows$reference_lower, rows$reference_upper)
}

added_value_rows <- function(results) {
  rows <- rows_where(
    results$comparison,
    model = "clinical_radiomics", reference = "clinical", metric = "auc"
  )
  in_study_order(rows, results)
}

#' @describeIn manuscript_tables The AUC of the clinical model with and without radiomics.
#' @export
table_added_value <- function(results) {
  rows <- added_value_rows(results)
  if (is.null(rows)) {
    return(NULL)
  }
  frame <- table_rows(
    Panel = endpoint_title(results, rows$endpoint), Cohort = cohort_heading(results, rows$cohort),
    Features = features_label(rows), `Clinical plus radiomics` = print_estimate(rows),
    `Clinical alone` = print_reference(rows), Difference = print_difference(rows),
    p = print_p(rows$p)
  )
  note <- sentences(interval_note("sound"), "p is from the paired DeLong test.")
  finish_table(frame, results, note = note, grouped = 1)
}

published_columns <- c(key_columns[-1], "role", "metric", "estimate", "lower", "upper", "source")

#' @describeIn manuscript_tables Published figures beside this study's for the same configuration.
#' @export
table_published <- function(results) {
  published <- results$published
  if (!all(published_columns %in% names(published))) {
    # A table in another layout cannot be matched, but it can be shown.
    return(finish_table(published, results))
  }
  cohorts <- results$run$cohorts
  cohort <- cohorts$name[match(published$role, cohorts$role)]
  own <- function(protocol) {
    if (protocol %in% protocols_run(results)) {
      print_estimate(performance_of(results, cbind(published, protocol), cohort, published$metric))
    }
  }
  frame <- table_rows(
    Panel = key_heading(results, published), Cohort = published$role,
    Metric = metric_label(published$metric), Published = print_estimate(published),
    `This study, paper protocol` = own("paper"), `This study, sound protocol` = own("sound")
  )
  note <- sentences(
    paste0("Published values: ", paste(unique(published$source), collapse = "; "), "."),
    "This study's are for the same configuration, in its discovery and first validation cohorts;",
    "a dash means it has no such result. The patients and features need not be the same."
  )
  finish_table(frame, results, protocols_run(results), note, grouped = 1)
}
