# The exhibits that the supplements of both protocols and the validation report share.

patient_exhibits <- function() {
  exhibit_list(
    in_r_alone(exhibit("table_flow", "Patients removed and left at each step.")),
    exhibit("table_acquisition", "Image acquisition and regions."),
    exhibit("table_warnings", "Warnings from the checks of the data.")
  )
}

model_exhibits <- function(protocol, suffix = NULL) {
  of_protocol <- function(...) exhibit(..., protocol = protocol, suffix = suffix)
  list(
    of_protocol("table_selected", "Every measure of the final model's performance."),
    of_protocol("table_configurations", "Discrimination of every model, best in discovery first.")
  )
}

all_models_figure <- function(protocol) {
  exhibit("figure_models", "Discrimination of every model.", protocol = protocol)
}

importance_table <- function(protocol, suffix = NULL) {
  caption <- "The leading features by SHAP, and how stable they are."
  exhibit("table_importance", caption, protocol = protocol, suffix = suffix)
}

feature_exhibits <- function(results, protocol, suffix = NULL) {
  exhibit_list(importance_table(protocol, suffix), further_curves(results, protocol, suffix))
}

map_exhibits <- function(results) {
  maps <- results$run$maps
  lapply(seq_len(NROW(maps)), function(i) {
    caption <- maps_caption(results, maps[i, ])
    exhibit("figure_maps", caption, endpoint = maps$endpoint[i], suffix = maps$endpoint[i])
  })
}

# The Kaplan-Meier curves that figure_explanation() has no room for, nine to a page.
further_curves <- function(results, protocol, suffix = NULL) {
  do.call(c, lapply(results$run$endpoints$name, function(endpoint) {
    cox <- rows_where(results$cox, protocol = protocol, endpoint = endpoint)
    caption <- paste0(
      endpoint_title(results, endpoint), ": Kaplan-Meier curves of further features with p < 0.1."
    )
    lapply(seq_len(ceiling(sum(cox$p < 0.1, na.rm = TRUE) / 9)), function(page) {
      exhibit(
        "figure_kaplan_meier", caption,
        endpoint = endpoint, protocol = protocol, page = page, suffix = c(endpoint, page, suffix)
      )
    })
  }))
}

transfer_exhibits <- function() {
  shift <- "Shift of the features from discovery to each test cohort."
  stability <- "Agreement of the features under perturbed contours."
  c(
    in_section(
      "Hospitals, subgroups and transfer",
      exhibit(
        "table_hospitals", "Discrimination in each hospital, when it was left out of the fit."
      ),
      in_r_alone(exhibit("figure_subgroups", "Discrimination by scanner and subgroup.")),
      exhibit("table_subgroups", "Discrimination by scanner and subgroup."),
      exhibit("figure_shift", shift), exhibit("table_shift", shift)
    ),
    in_section(
      "Stability of the features",
      exhibit("figure_stability", stability), exhibit("table_stability", stability)
    )
  )
}

calibration_figure <- function() exhibit("figure_calibration", "Observed against predicted risk.")

calibration_table <- function() exhibit("table_calibration", "Calibration.")

decision_figure <- function() {
  exhibit("figure_decision", sentences(
    "Decision curves. A model is of use at thresholds where its net benefit is above both",
    "treating all and treating none."
  ))
}

survival_table <- function() exhibit("table_survival", "Discrimination of the time to event.")

risk_groups_table <- function() exhibit("table_risk_groups", "Outcome by risk group.")

software_exhibits <- function() {
  in_section("Software", exhibit("table_versions", "Software versions."))
}

closing_exhibits <- function(checklists) {
  c(
    in_section(
      "Published figures", exhibit("table_published", "Published figures beside this study's.")
    ),
    software_exhibits(),
    if (!is.null(checklists)) in_section("Checklists", checklist_exhibits(checklists))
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

validation_exhibits <- function(results) {
  c(
    in_section(
      "Discrimination", exhibit("table_selected", "Performance of the frozen model."),
      if (!is.null(results$comparison)) {
        exhibit("table_performance", "The frozen model beside its two parts.")
      },
      exhibit("table_adjusted", "Association of each predictor with the outcome.")
    ),
    in_section(
      "Calibration and clinical use", calibration_figure(), calibration_table(), decision_figure()
    ),
    in_section(
      "Time to event", survival_table(),
      exhibit("figure_risk_groups", risk_groups_caption(results)), risk_groups_table()
    ),
    in_section("Warnings", exhibit("table_warnings", "Warnings from the checks of the data.")),
    software_exhibits()
  )
}
