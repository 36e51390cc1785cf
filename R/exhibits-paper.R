# The published paper's Tables 1 to 4 and Figures 1 to 7, and what follows them.

paper_exhibits <- function(results) {
  c(
    published_exhibits(results),
    in_section(
      "Patients and images", exhibit("figure_flow", "Patient flow."), patient_exhibits()
    ),
    in_section("Performance of all models", model_exhibits("paper"), all_models_figure("paper")),
    in_section("The leading features", feature_exhibits(results, "paper"), map_exhibits(results)),
    transfer_exhibits()
  )
}

# Under `both`: every one of them, after the sound analysis's supplement.
paper_supplement <- function(results) {
  published <- lapply(published_exhibits(results, "paper"), function(one) {
    one$caption <- sprintf("%s (The published paper's %s %s.)", one$caption, one$kind, one$number)
    one
  })
  in_section(
    "The paper protocol",
    exhibit("figure_optimism", "AUC under the paper protocol and under the sound one."),
    exhibit("table_optimism", "Mean discovery AUC over each model's feature tables."),
    published, model_exhibits("paper", "paper"), feature_exhibits(results, "paper", "paper")
  )
}

published_exhibits <- function(results, suffix = NULL) {
  of_protocol <- function(...) exhibit(..., protocol = "paper", suffix = suffix)
  exhibit_list(
    searches_table(number = 1),
    of_protocol("table_cohorts", "Characteristics of the patients.", number = 2),
    workflow_figure(number = 1), regions_figure(number = 2), features_figure(number = 3),
    comparison_exhibits("paper", suffix), explanation_figures(results, "paper", suffix)
  )
}

searches_table <- function(...) {
  exhibit("table_searches", "The models, and the search that tuned each.", ...)
}

workflow_figure <- function(...) {
  exhibit("figure_workflow", "The workflow, with the counts of this study.", ...)
}

regions_figure <- function(...) {
  exhibit("figure_regions", "The measured regions on the CT, in three planes.", ...)
}

features_figure <- function(...) {
  exhibit("figure_features", sentences(
    "Radiomic features by class and image, and their Spearman correlation before and after any",
    "pruning."
  ), ...)
}

comparison_exhibits <- function(protocol, suffix = NULL) {
  of_protocol <- function(...) exhibit(..., protocol = protocol, suffix = suffix)
  list(
    of_protocol("table_comparison", "Radiomic models against the baselines.", number = 3),
    of_protocol("table_cox", "Univariable Cox models of the leading features.", number = 4),
    of_protocol("figure_curves", sentences(
      "Receiver operating characteristic (ROC) and precision-recall curves."
    ), number = 4),
    of_protocol(
      "figure_comparison", "Radiomic against baseline models, with 95% intervals.", number = 5
    )
  )
}

explanation_figures <- function(results, protocol, suffix = NULL) {
  endpoints <- results$run$endpoints$name
  lapply(seq_along(endpoints), function(i) {
    exhibit(
      "figure_explanation", explanation_caption(results, endpoints[i], protocol),
      endpoint = endpoints[i], protocol = protocol, number = 5 + i, suffix = c(endpoints[i], suffix)
    )
  })
}

explanation_caption <- function(results, endpoint, protocol) {
  key <- marked_keys(results, "explained", protocol, endpoint)
  cox <- rows_where(results$cox, protocol = protocol, endpoint = endpoint)
  sentences(
    paste0(if (is.null(key)) endpoint_title(results, endpoint) else key_heading(results, key), "."),
    "SHAP values of the leading features in discovery; each point is a patient.",
    if (!is.null(cox)) "Hazard ratios are of high against low values.",
    if (any(cox$p < 0.1, na.rm = TRUE)) "Curves are for up to three features with p < 0.1."
  )
}
