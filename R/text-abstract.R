# The structured abstract, and the Introduction that stands until the authors bring theirs.

text_abstract <- function(report) {
  results <- report$results
  endpoints <- results$run$endpoints$name
  patients <- paste(
    counted(results$run$cohorts$n, "patient"), "in",
    cohort_words(results, results$run$cohorts$name)
  )
  paragraphs(
    phrase("**Purpose.** To determine whether %s.", study_question(results)),
    sentences(
      bold("Materials and Methods."),
      phrase("The study included %s.", in_words(patients)),
      if (is_synthetic_study(results)) "All data are synthetic.",
      abstract_design(results),
      phrase(
        "Performance was estimated by %s%s, with the %s as the primary measure.",
        if (is.null(results$hospitals)) "cross-validation" else "leaving out each hospital in turn",
        if (has_test_cohort(results)) " and by testing the frozen models" else "",
        metrics_words(headline_metric(results, endpoints))
      )
    ),
    sentences(bold("Results."), plain(unlist(lapply(endpoints, abstract_result, results)))),
    sentences(bold("Conclusion."), plain(conclusions(results)))
  )
}

metrics_words <- function(metrics) {
  in_words(look_up_label(unique(metrics), c(
    c_index = "concordance index (C-index)",
    auc = "area under the receiver operating characteristic curve (AUC)"
  )), "or")
}

study_question <- function(results) {
  outcomes <- in_words(endpoint_label(results, results$run$endpoints$name))
  features <- if (is.null(results$regions)) "radiomic features" else "CT radiomic features"
  if (nzchar(base_words(results))) {
    paste(features, "improve the prediction of", outcomes, "beyond", base_words(results))
  } else {
    paste(features, "predict", outcomes)
  }
}

abstract_design <- function(results) {
  features <- counted(sum(unlist(results$run$feature_sets)), "feature")
  if (is.null(fixed_keys(results, "radiomic"))) {
    phrase("A radiomic model of %s was chosen among many in discovery.", features)
  } else if (is.null(fixed_keys(results, "combined"))) {
    phrase("A radiomic score was built from %s by ridge regression.", features)
  } else {
    phrase(
      "A radiomic score was built from %s by ridge regression. A base model of %s was compared with
      a combined model that added the score.", features, base_words(results)
    )
  }
}

abstract_result <- function(endpoint, results) {
  key <- judged_key(results, endpoint)
  scored <- judging_rows(headline_of(results, key), results)
  found <- vapply(each_row(scored), function(one) {
    against <- rows_where(baseline_comparisons(results, key), cohort = one$cohort)
    gains <- if (!is.null(against)) print_gain(results, against)
    paste0(
      figure_words(one), " in ", cohort_words(results, one$cohort), " (",
      counted(one$events, "event"), ")",
      if (!is.null(against)) {
        paste0(", against ", in_words(paste0(
          or_not_estimable(print_number(against$reference_estimate)), " for ",
          fixed_model_words[against$reference], " (",
          ifelse(gains == no_weight, "the score got no weight", difference_words(against)), ")"
        )))
      }
    )
  }, character(1))
  sentences(
    sprintf(
      "For %s, %s had %s.", endpoint_label(results, endpoint), model_words(results, key),
      paste(found, collapse = "; and ")
    ),
    adjusted_sentence(results, endpoint, scored$cohort, brief = TRUE),
    final_model_sentence(results, endpoint)
  )
}

difference_words <- function(rows) {
  limits <- paste0(
    "; 95% CI ", print_number(rows$difference_lower, 3), " to ",
    print_number(rows$difference_upper, 3)
  )
  paste0(
    "difference ", or_not_estimable(print_number(rows$difference, 3)),
    ifelse(is.na(rows$difference_lower), "", limits)
  )
}

# Endpoints with one verdict share a sentence.
conclusions <- function(results) {
  endpoints <- results$run$endpoints$name
  verdicts <- vapply(endpoints, endpoint_verdict, "", results = results)
  vapply(unique(verdicts), function(verdict) {
    labels <- endpoint_label(results, endpoints[verdicts == verdict])
    sprintf("For %s, %s.", in_words(labels), verdict)
  }, character(1), USE.NAMES = FALSE)
}

text_introduction <- function(report) {
  results <- report$results
  authors_section(results, "introduction") %||% paragraphs(
    sentences(
      "Radiomics describes a lesion by many quantitative measures of its shape, intensity and
      texture, taken from routine images [@gillies2016]. Such measures may reflect tumour biology
      that bears on prognosis. They can also repeat what is already known: some published
      signatures have proved to be surrogates of tumour volume [@welch2019]. A radiomic model is
      therefore of use only if it adds to the predictors that a clinician already has, and if it
      does so in patients who had no part in fitting it."
    ),
    sentences(
      if ("ratio" %in% names(results$run$feature_sets) && has_liver(results)) {
        "Brunetti and colleagues proposed to express the features of a colorectal liver metastasis
        relative to those of the surrounding liver [@brunetti2026], and we included such ratios."
      },
      phrase("The purpose of this study was to determine whether %s.", study_question(results))
    )
  )
}
