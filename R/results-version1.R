# Folders of format version 1, whose `sound` analysis chose one classifier among many.

is_version1 <- function(results) isTRUE(results$run$format_version == 1)

# Adds what later folders state and version 1 took for granted. No stored value changes.
from_version1 <- function(results) {
  run <- results$run
  run$design <- utils::modifyList(list(
    margin_mm = 5, clip_quantiles = c(0.05, 0.95), max_correlation = 0.5, top_features = 20,
    averaged_models = 3, combat_min_patients = 10, paper_threshold = 0.5, repeats = 1
  ), as.list(run$design))
  run$endpoints <- with_defaults(
    run$endpoints, metric = "auc", competing = FALSE, horizon_stated = TRUE
  )
  run$cohorts <- with_defaults(run$cohorts, internal = FALSE)
  if (is.character(run$settings$authors)) {
    run$settings$authors <- data.frame(name = run$settings$authors)
  }
  run$regions <- run$regions %||% version1_regions(run)
  results$run <- run
  results$comparison <- with_defaults(
    results$comparison, beats = (results$comparison$difference_lower > 0) %in% TRUE
  )
  for (stem in c("subgroups", "control")) {
    results[[stem]] <- with_defaults(results[[stem]], metric = "auc")
  }
  for (stem in c("importance", "shap")) {
    own <- results[[stem]]
    results[[stem]] <- with_defaults(own, source = own$feature_set, scale = "risk")
  }
  results
}

version1_regions <- function(run) {
  vessels <- unlist(lapply(run$settings$cohorts, function(cohort) cohort$structures$vessels))
  list(liver = TRUE, sets = list(definition = sentences(
    "L-MAX is the lesion of largest volume. RATIO is each of its features divided by that of the
    background (L-BKG), which is the liver more than", run$design$margin_mm, "mm from its surface",
    if (length(vessels)) "and from every lesion, without the vessels." else "and from every lesion."
  )))
}

text_version1_models <- function(report) {
  design <- report$results$run$design
  phrase(
    "These results are from release 0.1 of crlmrad, which chose one classifier among many%s. Each
    was judged by stratified, nested cross-validation, with %s outer and %s inner folds, and all
    preparation was fitted inside the training folds. The simplest candidate within one standard
    error of the highest AUC was selected, and its AUC was corrected for that choice by the
    bootstrap [@tsamardinos2018]. Intervals and tests of the AUC are DeLong's [@delong1988;
    @robin2011]. Patients censored before the horizon were left out of the classification.",
    see(report, "table_searches"), design$outer_folds, design$inner_folds
  )
}
