# The manuscript of the paper protocol alone, which gives no verdict.

text_paper_summary <- function(report) {
  results <- report$results
  found <- vapply(each_row(marked_keys(results, "selected", "paper")), function(key) {
    auc <- headline_of(results, key)
    phrase(
      "%s. AUC %s.", key_heading(results, key), by_cohort(results, print_estimate(auc), auc$cohort)
    )
  }, character(1))
  paragraphs(
    sentences(
      bold("This run cannot say whether radiomics beat lesion size or the clinical score."),
      "It followed the paper protocol alone, whose estimates are optimistic: it oversamples before",
      "cross-validating, and picks its model on the patients that it then reports.",
      "Run the study with `protocol: both` for an answer. With that caveat, it selected:"
    ),
    bullets(found), text_notices(report)
  )
}

text_paper_introduction <- function(report) {
  results <- report$results
  authors_section(results, "introduction") %||% phrase(
    "Radiomics describes a lesion by many measures of its shape, intensity and texture. We asked
    whether they predict %s, following the design of Brunetti and colleagues [@brunetti2026].",
    in_words(endpoint_label(results, results$run$endpoints$name))
  )
}

text_paper_methods <- function(report) {
  results <- report$results
  paragraphs(
    authors_section(results, "methods"),
    headed(
      "Patients and outcomes", text_methods_patients(report, paper_outcome_sentences),
      show_exhibits(report, "figure_workflow")
    ),
    headed(
      "Regions and features", text_methods_features(report), show_exhibits(report, "figure_regions")
    ),
    headed("Models", paper_paragraphs(report), show_exhibits(report, "table_searches")),
    headed("Statistical analysis", sentences(
      "Discrimination was measured by the area under the receiver operating characteristic curve
      (AUC) and under the precision-recall curve (AUPRC), and by accuracy, sensitivity and
      specificity.", explanation_sentences(results, "paper"), software_sentences(report)
    ))
  )
}

paper_outcome_sentences <- function(results) {
  endpoints <- results$run$endpoints
  stated <- !is.na(endpoints$horizon %||% NA) & !endpoints$horizon_stated %in% FALSE
  outcome <- ifelse(endpoints$has_times, "the status at last contact", "the recorded status")
  outcome[stated] <- paste0(
    "the event", horizon_words(results, endpoints$name[stated]),
    ", without patients censored earlier"
  )
  months <- unlist(lapply(results$run$settings$cohorts, `[[`, "min_follow_up"))
  sentences(
    sprintf("For %s, the outcome was %s.", endpoint_label(results, endpoints$name), outcome),
    lapply(intersect(names(months), results$run$cohorts$name), function(name) {
      sprintf(
        "In %s, all patients followed for under %s months were left out, early deaths included
        (n = %d).", cohort_words(results, name), months[[name]],
        sum(rows_where(results$cohort, cohort = name)$short_follow_up)
      )
    })
  )
}

paper_paragraphs <- function(report) {
  results <- report$results
  design <- results$run$design
  keys <- unique(rows_where(results$performance, protocol = "paper")[key_columns])
  radiomic <- keys[keys$feature_set != "none", ]
  tables <- unique(features_label(results, radiomic))
  paragraphs(
    sentences(
      phrase(
        "We fitted %s of radiomic model%s to %s (%s), for each endpoint, at the %s search
        budget.",
        counted(length(unique(radiomic$model)), "kind"), see(report, "table_searches"),
        counted(length(tables), "feature table"), paste(tables, collapse = "; "),
        results$run$settings$budget
      ),
      if (any(keys$reduced)) pruning_sentence(results),
      if (any(keys$voting != "none")) {
        phrase(
          "The best multilayer perceptron (MLP) of a genetic or Bayesian search was refitted on %s
          folds, and those networks also voted, by mean risk (soft) or by class (hard).",
          design$outer_folds
        )
      },
      if ("clinical_mlp" %in% keys$model) "A small MLP on the clinical predictors was the baseline."
    ),
    paper_procedure(results)
  )
}

paper_procedure <- function(results) {
  design <- results$run$design
  sentences(
    phrase(
      "The paper protocol follows the published procedure [@brunetti2026], and **its estimates are
      optimistic**. Median imputation, standardisation, SMOTE [@chawla2002], clipping at the %s
      quantiles and any pruning were done once, on the whole discovery cohort, so that synthetic
      neighbours of a test patient were among the training rows. Models were tuned on the %s folds
      that are reported, networks were stopped on them, and ensembles scored their own training
      rows.", in_words(print_percent(design$clip_quantiles)), design$outer_folds
    ),
    "The model selected was the MLP (without MLPs, the model) of highest AUC",
    if (has_test_cohort(results)) {
      "in the first validation cohort, which is thus no independent test."
    },
    if (!has_test_cohort(results)) "over the folds.",
    phrase(
      "The threshold was %s, and a hard vote's AUC is that of its 0/1 decision. Intervals are 95%% t
      intervals over the folds, or in validation over their models.", design$paper_threshold
    ),
    if (!is.null(rows_where(results$comparison, protocol = "paper"))) {
      "Each feature set's best single MLP (without MLPs, model) was compared with the clinical MLP
      by Wilcoxon's signed-rank and rank-sum tests over the folds."
    }
  )
}

text_paper_discussion <- function(report) {
  paragraphs(
    authors_section(report$results, "discussion") %||% sentences(
      "The paper protocol's figures say little of how these models would do on new patients.",
      published_sentence(report)
    ),
    headed("Limitations", text_limitations(report))
  )
}
