# The exhibits of the supplement and of the validation report, in the order that they print.

supplement_exhibits <- function(results, checklists) {
  protocol <- main_protocol(results)
  both <- length(protocols_run(results)) > 1
  selected <- "Performance of the selected models."
  configurations <- "AUC of every configuration, in order of discovery AUC."
  models <- "AUC of every configuration."
  importance <- "The leading features by SHAP, and how stable they are."
  c(
    in_section(
      "Patients and images",
      exhibit("figure_flow", "Patient flow."),
      exhibit("table_flow", "Patients removed and left at each step."),
      exhibit("table_acquisition", "Image acquisition and regions.")
    ),
    in_section(
      "Performance of all models",
      exhibit("table_selected", selected, protocol = protocol),
      exhibit("table_added_value", "AUC of the clinical model with and without radiomics."),
      exhibit("figure_models", models, protocol = protocol),
      exhibit("table_configurations", configurations, protocol = protocol),
      exhibit("table_control", "Discovery AUC when the outcomes are shuffled.")
    ),
    appraisal_exhibits(), further_curves(results, protocol, "Time to event"),
    in_section(
      "Subgroups and transfer",
      exhibit("figure_subgroups", "AUC by scanner and subgroup, with 95% intervals."),
      exhibit("table_subgroups", "AUC by scanner and subgroup."),
      exhibit("figure_shift", "Shift of the features from discovery to validation."),
      exhibit("table_shift", "Shift of the features from discovery to validation.")
    ),
    in_section(
      "Stability of the features",
      exhibit("table_importance", importance, protocol = protocol),
      exhibit("figure_stability", "Agreement of the features under perturbed contours."),
      exhibit("table_stability", "Agreement of the features under perturbed contours.")
    ),
    if (both) {
      paper <- function(...) exhibit(..., protocol = "paper", suffix = "paper")
      do.call(in_section, c(
        list(
          "The paper protocol",
          exhibit("figure_optimism", "AUC under the paper protocol and under the sound one."),
          exhibit("table_optimism", "Mean discovery AUC over each model's feature tables."),
          paper("table_selected", selected), paper("table_configurations", configurations)
        ),
        protocol_exhibits(results, "paper", "paper"), list(paper("table_importance", importance)),
        further_curves(results, "paper", "The paper protocol", "paper")
      ))
    },
    in_section(
      "Published figures", exhibit("table_published", "Published figures beside this study's.")
    ),
    in_section("Software", exhibit("table_versions", "Software versions.")),
    if (!is.null(checklists)) do.call(in_section, c("Checklists", checklist_exhibits(checklists)))
  )
}

# The Kaplan-Meier curves that Figures 6 and 7 have no room for, nine to a page.
further_curves <- function(results, protocol, section, suffix = NULL) {
  do.call(c, lapply(results$run$endpoints$name, function(endpoint) {
    cox <- rows_where(results$cox, protocol = protocol, endpoint = endpoint)
    caption <- paste0(
      endpoint_title(results, endpoint), ": Kaplan-Meier curves of further features with p < 0.1."
    )
    lapply(seq_len(ceiling(sum(cox$p < 0.1, na.rm = TRUE) / 9)), function(page) {
      exhibit(
        "figure_kaplan_meier", caption,
        endpoint = endpoint, protocol = protocol, page = page,
        section = section, suffix = c(endpoint, page, suffix)
      )
    })
  }))
}

appraisal_exhibits <- function() {
  c(
    in_section(
      "Calibration and clinical use",
      exhibit("figure_calibration", "Observed against predicted risk."),
      exhibit("table_calibration", "Calibration."),
      exhibit("figure_decision", sentences(
        "Decision curves. A model is of use at thresholds where its net benefit is above both",
        "treating all and treating none."
      ))
    ),
    in_section(
      "Time to event",
      exhibit("table_survival", "Discrimination of the time to event."),
      exhibit("figure_risk_groups", "Kaplan-Meier curves of the risk groups."),
      exhibit("table_risk_groups", "Outcome by risk group.")
    )
  )
}

checklist_exhibits <- function(folder) {
  titles <- c(tripod_ai = "TRIPOD+AI", clear = "CLEAR", metrics = "METRICS")
  lapply(names(titles), function(name) {
    caption <- paste0("Where this report meets the items of ", titles[[name]], ".")
    file <- file.path(folder, paste0(name, ".csv"))
    exhibit("table_checklist", caption, file = file, suffix = name)
  })
}

validation_exhibits <- function() {
  c(
    in_section("Discrimination", exhibit("table_selected", "Performance of the frozen model.")),
    appraisal_exhibits(),
    in_section("Software", exhibit("table_versions", "Software versions."))
  )
}
