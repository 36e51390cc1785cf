# The Results of the paper protocol alone, around the published paper's tables and figures.

text_paper_results <- function(report) {
  results <- report$results
  explanations <- paste0("figure_explanation_", results$run$endpoints$name)
  paragraphs(
    headed(
      "Patients", text_patients(report), show_exhibits(report, "table_cohorts"),
      text_features(report), show_exhibits(report, "figure_features")
    ),
    headed(
      "Performance", text_paper_performance(report), show_exhibits(report, "figure_curves"),
      text_paper_comparison(report), show_exhibits(report, "table_comparison", "figure_comparison")
    ),
    headed(
      "What the model responds to",
      by_endpoint(results, function(endpoint) {
        explanation_paragraph(report, "paper", endpoint, paste0("figure_explanation_", endpoint))
      }),
      show_exhibits(report, explanations, "table_cox")
    )
  )
}

text_features <- function(report) {
  results <- report$results
  kept <- rows_where(results$pruning, protocol = report$protocol, kept = TRUE)
  after <- vapply(unique(kept$feature_set), function(set) {
    counts <- table(kept$endpoint[kept$feature_set == set])
    paste(paste(unique(range(counts)), collapse = " to "), feature_set_label(set, results))
  }, character(1))
  paste0(
    "The models drew on ", feature_counts(results), " features",
    if (length(after)) paste0("; pruning on all of discovery kept ", in_words(after)),
    see(report, "figure_features"), "."
  )
}

text_paper_performance <- function(report) {
  results <- report$results
  paragraphs(
    by_endpoint(results, function(endpoint) {
      rivals <- rows_where(
        results$selection, protocol = "paper", endpoint = endpoint, eligible = TRUE
      )
      auc <- headline_of(results, marked_keys(results, "selected", "paper", endpoint))
      phrase(
        "The model selected from %s was \u201c%s\u201d. Its optimistic AUC was %s.",
        counted(NROW(rivals), "candidate"), configuration_label(results, auc[1, ]),
        by_cohort(results, print_estimate(auc), auc$cohort)
      )
    }),
    phrase(
      "Curves are drawn for the best models%s, and the supplement has all five metrics and every
      configuration%s.", see(report, "figure_curves"),
      see(report, "table_selected", "table_configurations")
    )
  )
}

text_paper_comparison <- function(report) {
  results <- report$results
  rows <- judging_rows(rows_where(radiomic_comparisons(results, "paper"), metric = "auc"), results)
  if (is.null(rows)) {
    return("There was no baseline to compare the radiomic models with.")
  }
  phrase(
    "In %s, the optimistic difference in AUC, radiomic model minus clinical MLP, was %s%s.",
    if (has_test_cohort(results)) "validation" else "discovery",
    in_words(paste0(
      print_difference(rows), " for ", endpoint_label(results, rows$endpoint), " with ",
      feature_set_label(rows$feature_set, results),
      if (varies(rows$cohort)) paste(" in", rows$cohort)
    )),
    see(report, "table_comparison", "figure_comparison")
  )
}
