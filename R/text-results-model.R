# The Results on what the radiomic model responds to, and on its equation.

text_score <- function(report) {
  results <- report$results
  text <- by_endpoint(results, function(endpoint) {
    further <- paste0("figure_score_", endpoint)
    figure <- if (further %in% report$exhibits$key) further else "figure_score"
    explanation_paragraph(report, "sound", endpoint, figure)
  })
  if (length(text)) paragraphs(text, maps_sentence(report))
}

maps_sentence <- function(report) {
  maps <- report$results$run$maps
  if (NROW(maps)) {
    phrase(
      "Voxel-wise maps show where in the region a leading feature is high or low%s.",
      see(report, paste0("figure_maps_", maps$endpoint))
    )
  }
}

explanation_paragraph <- function(report, protocol, endpoint, figure) {
  results <- report$results
  key <- marked_keys(results, "explained", protocol, endpoint)
  if (is.null(key)) {
    return(NULL)
  }
  top <- top_features(results, protocol, endpoint)
  if (is.null(top)) {
    return(phrase("%s used no feature.", capitalised(model_words(results, key))))
  }
  all <- rows_where(results$importance, protocol = protocol, endpoint = endpoint)
  unstable <- is_unstable(results, top)
  folds <- discovery_folds(results, endpoint)
  partial <- sum(all$mean_abs_shap > 0) > nrow(top)
  sentences(
    phrase(
      "A high risk according to %s went mainly with %s%s.",
      model_words(results, key), in_words(leading_feature_words(results, utils::head(top, 3))),
      see(report, figure)
    ),
    if (partial) {
      phrase(
        "The %s leading features carried %s of the absolute SHAP values of all %s.", nrow(top),
        print_percent(sum(top$mean_abs_shap) / sum(all$mean_abs_shap)), print_count(nrow(all))
      )
    },
    if (partial && any(!is.na(top$folds_in_top))) {
      phrase(
        "Of those %s, %s also led in most of the %s folds%s.", nrow(top),
        count_or_none(sum(top$folds_in_top > folds / 2)), folds, see(report, "table_importance")
      )
    },
    if (any(unstable)) {
      phrase("Unstable ratios made up %s of the leading %s.", sum(unstable), nrow(top))
    },
    cox_sentences(report, rows_where(results$cox, protocol = protocol, endpoint = endpoint))
  )
}

# "higher RATIO variance (intensity)": with the direction that raises the risk, if there is one.
leading_feature_words <- function(results, top) {
  vapply(each_row(top), function(row) {
    shap <- rows_where(rows_of_keys(results$shap, row), rank = row$rank)
    known <- stats::na.omit(shap[c("value", "shap")])
    rho <- if (varies(known$value) && varies(known$shap)) {
      stats::cor(known$value, known$shap, method = "spearman")
    }
    direction <- if (isTRUE(abs(rho %||% 0) > 0.5)) if (rho > 0) "higher" else "lower"
    set <- feature_set_label(own_set(row), results)
    paste(c(direction, set, feature_label(row$feature, results)), collapse = " ")
  }, character(1))
}

cox_sentences <- function(report, cox) {
  unlist(lapply(unique(cox$cohort), function(cohort) {
    tested <- cox[cox$cohort == cohort & !is.na(cox$p), ]
    where <- plain(cohort_words(report$results, cohort))
    cited <- see(report, "table_cox")
    if (all(cox$in_sample) && nrow(tested) == 0) {
      return(
        paste0("With no test cohort, the features' hazard ratios are descriptive only", cited, ".")
      )
    }
    if (nrow(tested) == 0) {
      return(sprintf("In %s, no feature could be tested at its cutpoint%s.", where, cited))
    }
    found <- sprintf(
      "In %s, of %s tested at a cutpoint, %s reached p < 0.1",
      where, counted(nrow(tested), "leading feature"), count_or_none(sum(tested$p < 0.1))
    )
    if (any(tested$in_sample)) {
      return(paste0(
        found, cited, ". That is no evidence of an association: the features were chosen on these ",
        "same outcomes, and features of pure noise, chosen so, often reach it too."
      ))
    }
    sprintf(
      "%s, where chance alone would give about %s, and %s had an adjusted p < 0.05%s.", found,
      plain_numbers(0.1 * nrow(tested)),
      count_or_none(sum(tested$p_adjusted < 0.05, na.rm = TRUE)), cited
    )
  }))
}

text_equation <- function(report) {
  results <- report$results
  if (is.null(results$equation)) {
    return(NULL)
  }
  keys <- fixed_keys(results, results$equation$model[1])
  weightless <- rows_where(results$equation, source = "score", coefficient = 0)$endpoint
  sentences(
    phrase(
      "A patient's risk can be computed from the equation and baseline risk of %s%s%s.",
      model_words(results, keys[1, ]), see(report, "table_equation"),
      I(sub("^ [(]", ", or read from its nomogram (", see(report, "figure_nomogram")))
    ),
    "The coefficients of the radiomic score are in the file coefficients.csv, with the median and
    limits of each feature.",
    if (isTRUE(results$run$settings$combat)) "These apply to features after harmonisation.",
    if (length(weightless)) {
      phrase(
        "For %s the score got no weight, so the radiomic features do not change the risk.",
        in_words(endpoint_label(results, weightless))
      )
    },
    if (was_chosen(results)) "The equation is that of the model fixed in advance."
  )
}
