# The four tables and five figures of a prognostic-model paper, and its supplement.

sound_exhibits <- function(results) {
  both <- length(protocols_run(results)) > 1
  endpoints <- results$run$endpoints$name
  compared <- comparison_exhibits("sound")
  exhibit_list(
    exhibit("figure_flow", "Patient flow."),
    exhibit("table_cohorts", "Characteristics and outcomes of the patients."),
    exhibit("table_performance", "Discrimination and calibration of the models."),
    exhibit("table_adjusted", "Association of each predictor with the outcome."),
    exhibit("table_equation", "The model's equation and baseline risk."),
    # A page holds the figures of two endpoints.
    endpoint_figures(results, utils::head(endpoints, 2)),
    in_section(
      "Patients and images", patient_exhibits(),
      if (!both) list(workflow_figure(), regions_figure())
    ),
    in_section("Further endpoints", do.call(c, lapply(endpoints[-(1:2)], function(endpoint) {
      endpoint_figures(results, endpoint, suffix = endpoint)
    }))),
    in_section(
      "Performance of all models",
      exhibit("table_added_value", "What each feature set adds to the model without radiomics."),
      compared[[1]], compared[[3]], model_exhibits("sound"),
      if (length(searched_models(results))) all_models_figure("sound"),
      if (!both) searches_table(),
      exhibit("table_control", "Discrimination in discovery when the outcomes are shuffled.")
    ),
    in_section(
      "Calibration and time to event", calibration_table(), risk_groups_table(),
      exhibit(
        "table_adjusted", "The adjusted model in patients with no missing value.",
        analysis = "complete_case", suffix = "complete_case"
      )
    ),
    in_section(
      "The leading features", importance_table("sound"), compared[[2]], map_exhibits(results)
    ),
    transfer_exhibits(),
    if (both) paper_supplement(results),
    in_r_alone(
      if (!both) features_figure(), compared[[4]],
      if (!length(searched_models(results))) all_models_figure("sound"),
      explanation_figures(results, "sound"), further_curves(results, "sound"),
      calibration_figure(), decision_figure(), survival_table()
    )
  )
}

endpoint_figures <- function(results, endpoint, suffix = NULL) {
  of_endpoints <- function(...) exhibit(..., endpoint = endpoint, suffix = suffix)
  list(
    of_endpoints("figure_risk_groups", risk_groups_caption(results, endpoint)),
    of_endpoints("figure_appraisal", sentences(
      "Calibration (A) and net benefit (B). A calibrated model follows the diagonal. A model is of
      use at thresholds where its net benefit is above both treating all and treating none."
    )),
    of_endpoints("figure_score", sentences(
      "What drives the radiomic prediction, in the discovery cohort. Left: the features with the
      largest SHAP values; each point is a patient, and points to the right raise the risk.
      Right: each family's share of the absolute SHAP values of all features."
    )),
    of_endpoints("figure_nomogram", sentences(
      "Nomogram. Read each predictor's points on the top scale, add them, and read the risk under
      the total. The radiomic score is computed from the features."
    ))
  )
}

risk_groups_caption <- function(results, endpoint = results$run$endpoints$name) {
  competing <- any(rows_where(results$risk_group_members, endpoint = endpoint)$competing %in% 1)
  curves <- if (competing) "Cumulative incidence" else "Kaplan-Meier curves"
  paste(curves, "by risk group, with 95% confidence bands.")
}

# The families that were tuned beside the models fixed in advance.
searched_models <- function(results) {
  setdiff(models_run(results, "sound"), c("base", "size", "clinical", "radiomic", "combined"))
}
