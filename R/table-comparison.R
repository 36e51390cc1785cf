# Rows of comparison.csv in which a purely radiomic model meets a baseline.
radiomic_comparisons <- function(results, protocol) {
  rows <- rows_where(results$comparison, protocol = protocol)
  rows_where(rows, model = setdiff(rows$model, c("clinical_radiomics", "combined")))
}

baseline_models <- c("clinical_mlp", "base", "clinical", "size")

#' @describeIn manuscript_tables Radiomic models against the baselines, a feature set at a time.
#' @export
table_comparison <- function(results, protocol = main_protocol(results)) {
  traits <- protocol_traits(protocol)
  rows <- traits$compared_rows(radiomic_comparisons(results, protocol), results)
  if (is.null(rows)) {
    return(NULL)
  }
  rows <- rows[order(
    match(rows$reference, baseline_models), match(rows$metric, performance_metrics)
  ), ]
  rows <- in_study_order(rows, results)
  sets <- intersect(c("all", names(results$run$feature_sets), rows$feature_set), rows$feature_set)
  rows$set <- match(rows$feature_set, sets)
  rows <- rows[order(rows$set, match(rows$endpoint, unique(rows$endpoint)), rows$model), ]
  frame <- table_rows(
    Panel = paste0(LETTERS[rows$set], ". ", key_heading(results, rows)),
    Cohort = cohort_heading(results, rows$cohort),
    Against = model_label(rows$reference, results = results), Metric = metric_label(rows$metric),
    Radiomic = print_estimate(rows), Comparator = print_reference(rows),
    Difference = print_difference(rows), p = print_p(rows$p),
    `p, rank sum` = if (any(!is.na(rows$p_rank_sum))) print_p(rows$p_rank_sum)
  )
  note <- sentences(traits$interval_note, traits$comparison_note)
  finish_table(frame, results, protocol, note, grouped = 2)
}

print_reference <- function(rows) {
  print_interval(rows$reference_estimate, rows$reference_lower, rows$reference_upper)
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
