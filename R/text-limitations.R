# The limitations that the results show. They stay beneath the authors' own Discussion.

text_limitations <- function(report) {
  results <- report$results
  endpoints <- results$run$endpoints
  shifted <- results$shift$p_adjusted < 0.05
  last_contact <- endpoints$has_times & is.na(endpoints$horizon %||% NA)
  scored <- judging_rows(headline_of(results, compared_keys(results)), results)
  sentences(
    if (is_synthetic_study(results)) "The data are synthetic, so nothing here holds for patients.",
    protocol_traits(report$protocol)$limitation,
    if (!has_test_cohort(results)) {
      "No independent cohort tested the models."
    } else if (!any(is_external(results, results$run$cohorts$name))) {
      "The test was internal, so performance in other hospitals is unknown."
    },
    if (any(scored$events < 100)) {
      phrase(
        "With as few as %s, the estimates are imprecise.", counted(min(scored$events), "event")
      )
    },
    if (has_thin_adjustment(results)) {
      "The adjusted ratios rest on fewer than 10 events for each predictor, and may be exaggerated."
    },
    if (any(last_contact)) {
      "An outcome taken at last contact depends on how long each patient was followed."
    },
    if (!all(endpoints$has_times)) "An outcome without times cannot allow for uneven follow-up.",
    if (any(shifted, na.rm = TRUE)) {
      phrase(
        "Features differed between discovery and the test patients in %s of %s (adjusted p <
        0.05)%s.", print_count(sum(shifted, na.rm = TRUE)), counted(length(shifted), "comparison"),
        see(report, "table_shift")
      )
    },
    if (isFALSE(results$run$regions$liver_drawn_alike)) {
      "The cohorts differed in how their livers were outlined, which can shift the features."
    },
    if (any(results$adjusted$analysis == "complete_case")) {
      "Missing predictors were imputed once, so the intervals ignore that uncertainty."
    },
    if (is.null(results$stability)) "The features' dependence on the contours was not measured.",
    if (identical(results$run$settings$budget, "quick") && searches_decide(report)) {
      "The searches for the models' settings were narrow."
    },
    if (!is.null(report$tables$warnings)) {
      phrase("The checks of the data gave warnings%s.", see(report, "table_warnings"))
    },
    "SHAP values describe a model and not a cause, and correlated features share their credit.",
    "The models are for research use only."
  )
}

searches_decide <- function(report) {
  was_chosen(report$results) || !protocol_traits(report$protocol)$gives_verdict
}

has_thin_adjustment <- function(results) {
  rows <- rows_where(results$adjusted, analysis = "imputed")
  !is.null(rows) && any(
    rows$events < 10 * stats::ave(rows$n, rows$endpoint, rows$cohort, FUN = length)
  )
}
