text_methods_statistics <- function(report) {
  results <- report$results
  paragraphs(
    if (!is_version1(results)) validation_paragraph(results),
    measures_paragraph(results),
    sentences(explanation_sentences(results), software_sentences(report))
  )
}

validation_paragraph <- function(results) {
  design <- results$run$design
  endpoints <- results$run$endpoints$name
  apart <- intersect(endpoints, results$hospitals$endpoint)
  mixed <- setdiff(endpoints, apart)
  for_some <- function(some) {
    if (setequal(some, endpoints)) "" else paste(" for", in_words(endpoint_label(results, some)))
  }
  # The run states no number where its endpoints differ in it.
  repeated <- if (is.null(design$repeats)) {
    ", repeated"
  } else {
    ifelse(design$repeats > 1, paste(", repeated", design$repeats, "times"), "")
  }
  sentences(
    if (length(apart)) {
      phrase(
        "Performance in the discovery cohort%s was estimated by leaving out each hospital in turn,
        and the hospitals' results were also pooled by random effects.", for_some(apart)
      )
    },
    if (length(mixed)) {
      phrase(
        "Performance in the discovery cohort%s was estimated by stratified %s-fold
        cross-validation%s, with the same folds for all models.", for_some(mixed),
        design$outer_folds, repeated
      )
    },
    "Every step that learns from data, including imputation and scaling, was repeated inside each
    training fold, and only patients of the same fold were compared.",
    "Confidence intervals (CI) are at 95%; those of discrimination came from the infinitesimal
    jackknife.",
    phrase(
      "Because training sets overlap, variances in discovery were multiplied by up to %s, and by %s
      for ratios of the score and risk groups.", design$most_overlap, design$ratio_overlap
    ),
    if (has_test_cohort(results)) {
      "The models were then refitted on the whole discovery cohort and frozen. No outcome of a test
      cohort had a part in any fit or choice."
    }
  )
}

measures_paragraph <- function(results) {
  endpoints <- results$run$endpoints
  timed <- endpoints$metric == "c_index"
  ran <- function(stem) !is.null(results[[stem]])
  sentences(
    if (any(timed)) {
      phrase(
        "Discrimination was measured by the C-index [@harrell1982]%s, by Uno's C [@uno2011], and by
        the area under the time-dependent receiver operating characteristic curve (AUC) at the
        horizon.",
        I(if (any(endpoints$competing)) ", adapted where deaths compete [@wolbers2009]" else "")
      )
    },
    if (!all(timed)) {
      phrase(
        "%s measured by the area under the receiver operating characteristic curve (AUC).",
        if (any(timed)) "For a binary outcome, discrimination was" else "Discrimination was"
      )
    },
    if (ran("comparison")) {
      "A model was said to beat another if the CI of their paired difference lay above zero and its
      own CI lay above 0.5."
    },
    if (ran("calibration")) {
      "We assessed calibration by its curve and slope, overall accuracy by the Brier score, and
      clinical usefulness by net benefit [@vickers2006]."
    },
    if (ran("calibration") && any(timed)) {
      phrase(
        "Measures at the horizon were weighted for censoring [@mclernon2023], which was allowed to
        depend on the predicted risk and the hospital. No estimate is given where the weighted
        patients stood for under %s of the cohort.",
        print_percent(results$run$design$least_represented)
      )
    },
    if (ran("risk_groups")) {
      "Patients were divided into low- and high-risk groups at the median risk in discovery."
    },
    "Sensitivity and specificity are at the threshold of the largest Youden index in the training
    patients [@youden1950].",
    if (ran("adjusted")) {
      "The association of the score with the outcome was estimated per standard deviation (SD), in
      an unpenalised model with any other predictors; in discovery it used out-of-fold scores."
    }
  )
}

explanation_sentences <- function(results, protocol = "sound") {
  cox <- rows_where(results$cox, protocol = protocol)
  sentences(
    if (!is.null(rows_where(results$importance, protocol = protocol))) {
      "Features were ranked by their mean absolute Shapley (SHAP) value in discovery
      [@lundberg2017]."
    },
    shap_sentence(results, protocol),
    if (!is.null(cox)) {
      phrase(
        "As an exploratory analysis, up to %s leading features were each cut at the maximally
        selected rank statistic in discovery [@lausen1992], and high was compared with low by Cox
        regression %s.", results$run$design$top_features,
        I(if (all(cox$in_sample)) {
          "in those same patients"
        } else {
          sentences(
            "in the test patients, with control of the false discovery rate [@benjamini1995] and a
            test of proportional hazards [@grambsch1994]"
          )
        })
      )
    }
  )
}

shap_sentence <- function(results, protocol) {
  rows <- rows_where(results$importance, protocol = protocol, rank = 1)
  if (is.null(rows[["scale"]])) {
    return(NULL)
  }
  sampled <- grepl("^mlp_|^tabnet$|^average$", rows$model) | is_version1(results)
  phrase(
    "These values are on the scale of the %s, and are %s.", in_words(unique(rows$scale), "or"),
    if (any(sampled)) "estimates" else "exact"
  )
}

software_sentences <- function(report) {
  run <- report$results$run
  sentences(
    phrase(
      "The analysis ran in crlmrad %s with seed %s%s.", run$versions$crlmrad %||% "",
      run$settings$seed, see(report, "table_versions")
    ),
    phrase(
      "The supplement maps this report to TRIPOD+AI [@collins2024], CLEAR [@kocak2023] and METRICS
      [@kocak2024]%s.", see(report, paste0("table_checklist_", c("tripod_ai", "clear", "metrics")))
    )
  )
}
