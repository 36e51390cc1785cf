# The Introduction and Discussion that stand until the authors bring theirs, and the limitations.

text_introduction <- function(report) {
  results <- report$results
  authors_section(results, "introduction") %||% sentences(
    "Radiomics describes a lesion by many measures of its shape, intensity and texture.",
    "Such measures are of use only if they tell more than what is already known of the patient.",
    plain(sprintf(
      "We asked whether they predict %s, following and extending the design of Brunetti and",
      in_words(endpoint_label(results, results$run$endpoints$name))
    )),
    "colleagues for colorectal liver metastases [@brunetti2026]."
  )
}

text_discussion <- function(report) {
  results <- report$results
  authors_section(results, "discussion") %||% sentences(
    if (report$protocol == "sound") {
      plain(vapply(results$run$endpoints$name, finding_sentences, "", results = results))
    } else {
      "The paper protocol's figures say little of how these models would do on new patients."
    },
    if (!is.null(report$tables$published)) {
      paste0("Published figures stand beside this study's", see(report, "table_published"), ".")
    }
  )
}

# The verdict, and the range of differences that the data leave open.
finding_sentences <- function(endpoint, results) {
  rows <- verdict_rows(results, endpoint)
  limits <- c(rows$difference_lower, rows$difference_upper)
  sentences(
    sprintf("For %s, %s.", endpoint_label(results, endpoint), endpoint_verdict(results, endpoint)),
    if (length(limits) && !anyNA(limits)) {
      sprintf(
        "The intervals leave room for differences in AUC from %s to %s.",
        print_number(min(limits)), print_number(max(limits))
      )
    }
  )
}

text_limitations <- function(report) {
  results <- report$results
  settings <- results$run$settings
  shifted <- results$shift$p_adjusted < 0.05
  unhorizoned <- is.na(results$run$endpoints$horizon %||% NA) & results$run$endpoints$has_times
  sentences(
    if (is_synthetic_study(results)) "The data are synthetic, so nothing here holds for patients.",
    if (report$protocol == "paper") "All estimates come from the optimistic paper protocol.",
    if (!length(cohorts_in_role(results, "validation"))) "No independent cohort tested the models.",
    if (any(unhorizoned)) {
      "An outcome taken at last contact depends on how long each patient was followed."
    },
    if (any(shifted, na.rm = TRUE)) {
      sprintf(
        "Features differed between discovery and validation in %s of %s (adjusted p < 0.05)%s.",
        print_count(sum(shifted, na.rm = TRUE)), counted(length(shifted), "test"),
        see(report, "table_shift")
      )
    },
    if (is.null(results$stability)) "The features' dependence on the contours was not measured.",
    if (identical(settings$budget, "quick")) "The searches were narrow, at the quick budget.",
    "SHAP values describe a model, not a cause, and correlated features share their credit.",
    "The models are for research use only."
  )
}
