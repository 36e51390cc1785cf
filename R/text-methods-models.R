# The Methods of the sound models. A step is described only if its results are there.

text_methods_models <- function(report) {
  results <- report$results
  if (is_version1(results)) {
    return(paragraphs(text_version1_models(report), preparation_sentences(results)))
  }
  paragraphs(
    sentences(fixed_models_sentences(results), preparation_sentences(results)),
    families_paragraph(report),
    if (length(protocols_run(results)) > 1) {
      "The procedure of Brunetti and colleagues [@brunetti2026] was also run as published. Its
      estimates are optimistic, and are given in the supplement only."
    }
  )
}

# "Cox regression", or each endpoint's kind where they differ.
regression_words <- function(results) {
  endpoints <- results$run$endpoints
  kind <- ifelse(
    endpoints$competing %in% TRUE, "Fine-Gray regression [@fine1999]", "Cox regression [@cox1972]"
  )
  kind[endpoints$metric != "c_index"] <- "logistic regression"
  I(in_words(vapply(unique(kind), function(one) {
    own <- in_words(endpoint_label(results, endpoints$name[kind == one]))
    if (all(kind == one)) one else paste(one, "for", plain(own))
  }, character(1))))
}

fixed_models_sentences <- function(results) {
  combined <- !is.null(fixed_keys(results, "combined"))
  timed <- results$run$endpoints$metric == "c_index"
  terms <- results$equation[results$equation$source != "score", ]
  measured <- terms[!duplicated(terms$term) & terms$source != "clinical", ]
  sentences(
    if (combined) "Three models were specified in advance for each endpoint.",
    if (combined) {
      phrase(
        "The *base model* used %s, and was fitted by %s, with a ridge penalty of %s on standardised
        coefficients.",
        in_words(c(
          if ("clinical" %in% terms$source) "the clinical predictors",
          if (NROW(measured)) predictor_words(results, measured)
        )), regression_words(results), results$run$design$base_penalty
      )
    },
    if (!is.null(results$regions) && "size" %in% terms$source) {
      phrase(
        "A measure of tumour extent was left out if its correlation with size exceeded %s.",
        results$run$design$max_size_correlation
      )
    },
    if (0 %in% unlist(results$cohort[names(results$cohort) %in% terms$term[terms$log]])) {
      "A size of 0 was counted as the least positive one in discovery."
    },
    phrase(
      "The *radiomic score* was a weighted sum of %s, with no selection by outcome and no tuning.
      The weights were averaged over two ridge regressions of %s: one on the standardised features,
      and one with each feature scaled by its squared correlation with that target (penalty %s,
      against a total variance of 1).",
      if (any(fixed_keys(results, "radiomic")$reduced)) "the pruned features" else "all features",
      in_words(c(
        if (any(timed)) "the martingale residual of the time to event",
        if (!all(timed)) "the binary outcome"
      ), "or"), results$run$design$ridge
    ),
    if (isTRUE(results$run$design$hospitals > 1)) {
      "The target was centred within each hospital, and regressions were adjusted for hospital."
    },
    if (combined) {
      "The *combined model* added the score to the base model. The weight of the score was
      estimated from out-of-fold scores, to avoid overfitting, and was not allowed to be negative."
    } else {
      phrase(
        "Out-of-fold scores were turned into risks by %s. There were no other predictors to compare
        the score with.", regression_words(results)
      )
    },
    if (length(results$run$feature_sets) > 1) "A score was also built from each feature set alone."
  )
}

predictor_words <- function(results, terms) {
  labels <- column_label(results, terms$term)
  ours <- terms$term %in% names(built_in_columns) & !terms$term %in% names(
    results$run$settings$labels
  )
  labels[ours] <- built_in_columns[terms$term[ours]]
  if (all(terms$log) && nrow(terms) > 1) {
    paste("the logarithms of", in_words(labels))
  } else {
    paste0(ifelse(terms$log, "the logarithm of ", ""), labels)
  }
}

preparation_sentences <- function(results) {
  run <- results$run
  sentences(
    phrase(
      "Missing values were imputed by the median, and radiomic features were clipped at the %s
      quantiles.", in_words(print_percent(run$design$clip_quantiles))
    ),
    if (any(compared_keys(results)$reduced)) pruning_sentence(results),
    if (isTRUE(run$settings$smote) && length(searched_models(results))) {
      "Classifiers were trained with SMOTE [@chawla2002], whose synthetic rows were never scored."
    } else {
      "Outcome classes were not resampled."
    },
    if (isTRUE(run$settings$combat)) combat_sentences(results)
  )
}

pruning_sentence <- function(results) {
  phrase(
    "Pruned versions of the feature sets kept features so that every pair had an absolute Spearman
    correlation under %s.", results$run$design$max_correlation
  )
}

combat_sentences <- function(results) {
  discovery <- rows_where(results$cohort, cohort = cohorts_in_role(results, "discovery"))
  sentences(
    if (length(unique(discovery[["scanner"]])) > 1) {
      phrase(
        "Inside each training fold, ComBat [@johnson2007] harmonised the scanners that had at least
        %s patients there, blind to outcomes.", results$run$design$combat_min_patients
      )
    } else {
      "ComBat [@johnson2007] had no scanners to tell apart in discovery."
    },
    if (has_test_cohort(results)) {
      "Each test cohort was aligned to discovery from its own features, as one new hospital."
    },
    "Cutpoints, Cox models and feature shift used the values before harmonisation."
  )
}

was_chosen <- function(results) {
  chosen <- results$run$settings$models
  is_version1(results) || length(chosen) > 0 && !identical(chosen, "all")
}

families_paragraph <- function(report) {
  results <- report$results
  families <- searched_models(results)
  if (length(families) == 0) {
    return(NULL)
  }
  sentences(
    phrase(
      "We also fitted %s, tuned in %s inner folds at the %s search budget%s.",
      if (length(families) > 3) {
        paste(length(families), "further kinds of model")
      } else {
        in_words(paste0("\u201c", model_label(families, results = results), "\u201d"))
      },
      results$run$design$inner_folds, results$run$settings$budget, see(report, "table_searches")
    ),
    if (isTRUE(results$run$design$repeats > 1)) {
      "Those that are slow to fit joined only the first repeat of cross-validation."
    },
    if (any(results$selection$reduced) && !any(compared_keys(results)$reduced)) {
      pruning_sentence(results)
    },
    if (was_chosen(results)) {
      "The final model was chosen among the listed candidates in the inner folds. The choice was
      repeated in every outer fold, which corrects the discovery estimate for selection."
    } else {
      "These models served for comparison only, and none could become the final model."
    }
  )
}
