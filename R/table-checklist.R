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
  validated <- length(cohorts_in_role(results, "validation")) > 0
  settings <- results$run$settings
  models <- models_run(results, "sound")
  has <- function(stem) !is.null(results[[stem]])
  # A cohort that brings a table has features whose extraction this report cannot describe.
  extracted <- all(results$run$cohorts$name %in% results$regions$cohort)
  written <- function(name) !is.null(authors_section(results, name))
  all_models <- "Supplement: Performance of all models"
  place <- function(where, produced = TRUE) if (produced) where else NA_character_
  c(
    summary = place("Summary"),
    introduction = place("Introduction, by the authors", written("introduction")),
    discussion = place("Discussion, by the authors", written("discussion")),
    aim = place("Introduction"),
    patients = place("Methods: Patients and outcomes"),
    clinical = place("Methods: Patients and outcomes", length(settings$clinical_predictors) > 0),
    workflow = place("Figure 1"),
    regions = place("Methods: Regions and features", has("regions")),
    acquisition = place("Supplement: Patients and images", has("regions")),
    extraction = place("Methods: Regions and features", extracted),
    features = place("Results: Patients and features; Figure 3"),
    stability = place("Supplement: Stability of the features", has("stability")),
    stable_only = place(
      "Supplement: Stability of the features",
      has("stability") && !is.null(settings$stability$min_icc)
    ),
    pruning = place("Methods: Models; Figure 3", any(results$performance$reduced)),
    models = place("Methods: Models"),
    searches = place("Methods: Models; Table 1", has("search_space")),
    no_leak = place("Methods: Models", sound),
    validation = place("Results: Performance", sound && validated),
    statistics = place("Methods: Statistics"),
    flow = place("Supplement: Patients and images", has("flow")),
    cohorts = place("Table 2", has("cohort")),
    transfer = place("Table 2; Supplement: Subgroups and transfer", validated && has("shift")),
    performance = place(paste("Results: Performance;", all_models)),
    comparison = place("Table 3", has("comparison")),
    combined = place(all_models, !is.null(added_value_rows(results))),
    simple = place(all_models, any(c("logit", "lda", "size", "clinical") %in% models)),
    calibration = place("Supplement: Calibration and clinical use", has("calibration")),
    subgroups = place("Supplement: Subgroups and transfer", has("subgroups")),
    explanation = place("Methods: Statistics; Results: Explanation", has("shap")),
    limitations = place("Discussion: Limitations"),
    checklists = place("Supplement: Checklists"),
    feature_files = place("features/ in the results folder", length(results$features) > 0),
    settings = place("run.json in the results folder"),
    frozen = place("models/ in the results folder", dir.exists(file.path(results$path, "models")))
  )
}
