# The first page of the report on a frozen model in new patients.

text_validation <- function(report) {
  results <- report$results
  model <- results$run$model
  key <- marked_keys(results, "selected", report$protocol)
  scored <- headline_of(results, key)
  compared <- !is.null(baseline_comparisons(results, key))
  paragraphs(
    sentences(
      bold(phrase("The frozen model %s.", chance_verdict(scored))),
      phrase(
        "For %s, in %s with %s, the %s was %s%s.", endpoint_label(results, model$endpoint),
        counted(scored$n, "patient"), counted(scored$events, "event"), metric_label(scored$metric),
        or_not_estimable(print_estimate(scored, "95% CI ")), see(report, "table_selected")
      ),
      calibration_sentences(results, key), risk_group_sentence(report, key)
    ),
    sentences(
      if (compared) {
        c(
          bold(phrase("%s.", capitalised(endpoint_verdict(results, model$endpoint)))),
          plain(evidence_sentence(results, scored, counts = FALSE))
        )
      },
      plain(adjusted_sentence(results, model$endpoint, brief = TRUE))
    ),
    sentences(
      bold("How sure can one be?"), precision_sentence(scored),
      if (isTRUE(results$run$unusual > 0)) {
        phrase(
          "A warning in predictions.csv marks %s as unlike the training data or as having many gaps;
          all were scored.", counted(results$run$unusual, "patient")
        )
      },
      if (!compared) "This report compares the model with no baseline.",
      "The model is for research use only."
    ),
    frozen_model_paragraph(results),
    if (!isTRUE(results$run$endpoints$has_times)) {
      "No times to event were given, so the C-index and the risk groups' curves were left out."
    },
    text_warnings(report)
  )
}

frozen_model_paragraph <- function(results) {
  model <- results$run$model
  sentences(
    phrase(
      "**The model.** %s, fitted on %s with %s. There, the %s was estimated at %s.",
      configuration_label(results, model), counted(model$discovery_n, "patient"),
      counted(model$discovery_events, "event"), metric_label(model$discovery_metric %||% "auc"),
      print_number(model[["discovery_auc"]])
    ),
    if (is.numeric(model$discovery_auc_corrected)) {
      phrase(
        "Corrected for selection, that estimate was %s.",
        print_number(model$discovery_auc_corrected)
      )
    },
    protocol_traits(model$protocol)$caveat,
    phrase("The threshold, %s, was frozen with the model.", print_number(model$threshold, 3)),
    "Nothing was refitted to these outcomes. Intervals are at 95%.",
    if (isTRUE(results$run$endpoints$competing)) "Deaths before the event were competing events."
  )
}
