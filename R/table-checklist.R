#' @describeIn manuscript_tables Where the report meets the items of a reporting checklist. An item
#'   is met only if this run produced its evidence.
#' @param file A checklist from the compendium's `data/checklists`.
#' @export
table_checklist <- function(results, file) {
  items <- utils::read.csv(file, colClasses = "character", encoding = "UTF-8")
  evidence <- checklist_evidence(results)
  unknown <- setdiff(items$evidence, c("", names(evidence)))
  if (length(unknown)) {
    stop("`file` asks for unknown evidence: ", toString(unknown), ".", call. = FALSE)
  }
  where <- unname(evidence[items$evidence])
  found <- !is.na(where)
  status <- ifelse(items$owner == "authors" | !found, "Authors", "In part; authors to complete")
  status[items$owner == "report"] <- ifelse(found, "Met", "Not met")[items$owner == "report"]
  status[items$owner == "none"] <- "Does not apply"
  frame <- table_rows(
    Item = items$item, Topic = items$topic, Status = status, Where = ifelse(found, where, "")
  )
  finish_table(frame, results)
}

# Each kind of evidence, and the place that holds it; NA if this run did not produce it.
checklist_evidence <- function(results) {
  sound <- "sound" %in% protocols_run(results)
  settings <- results$run$settings
  has <- function(stem) !is.null(results[[stem]])
  # A cohort that brings a table has features whose extraction this report cannot describe.
  extracted <- has("regions") && length(tabled_cohorts(results)) == 0
  written <- function(name) !is.null(authors_section(results, name))
  external <- any(is_external(results, results$run$cohorts$name)) || has("hospitals")
  place <- function(where, produced = TRUE) if (produced) where else NA_character_
  patients <- "Methods: Patients and outcomes"
  features <- "Methods: Regions and features"
  stability <- "Supplement: Stability of the features"
  transfer <- "Supplement: Hospitals, subgroups and transfer"
  c(
    summary = place(if (sound) "Abstract" else "Summary"),
    introduction = place("Introduction, by the authors", written("introduction")),
    methods = place("Methods, by the authors", written("methods")),
    discussion = place("Discussion, by the authors", written("discussion")),
    aim = place("Introduction"),
    patients = place(patients),
    clinical = place(patients, length(settings$clinical_predictors) > 0),
    workflow = place("The figure of the workflow"),
    regions = place(features, has("regions")),
    acquisition = place("Supplement: Patients and images", has("regions")),
    extraction = place(features, extracted),
    features = place(features),
    stability = place(stability, has("stability")),
    stable_only = place(stability, has("stability") && !is.null(settings$stability$min_icc)),
    pruning = place("Methods: Models", any(compared_keys(results)$reduced)),
    models = place("Methods: Models; Statistical analysis"),
    no_leak = place("Methods: Statistical analysis", sound),
    validation = place("Results: Performance", sound && has_test_cohort(results)),
    external = place("Results: Performance", sound && external),
    statistics = place("Methods: Statistical analysis"),
    flow = place("The figure of patient flow", has("flow")),
    cohorts = place("Results: Patients", has("cohort")),
    transfer = place(paste("Results: Patients;", transfer), has("shift")),
    performance = place("Results: Performance"),
    comparison = place("Results: Performance", has("comparison")),
    combined = place("Results: Performance", !is.null(added_value_rows(results))),
    simple = place(
      "Supplement: Performance of all models",
      any(c("logit", "lda", "size", "clinical", "base") %in% models_run(results, "sound"))
    ),
    calibration = place("Results: Calibration and net benefit", has("calibration")),
    subgroups = place(transfer, has("subgroups") || has("hospitals")),
    explanation = place("Results: What the model responds to", has("shap")),
    limitations = place("Discussion: Limitations"),
    checklists = place("Supplement: Checklists"),
    feature_files = place("features/ in the results folder", length(results$features) > 0),
    settings = place("run.json in the results folder"),
    frozen = place(
      paste0(if (has("equation")) "Results: The model; ", "models/ in the results folder"),
      has("equation") || dir.exists(file.path(results$path, "models"))
    )
  )
}
