# The Results. Each function returns Markdown, or NULL with nothing to report.

text_patients <- function(report) {
  results <- report$results
  endpoints <- results$run$endpoints$name
  described <- vapply(results$run$cohorts$name, function(cohort) {
    patients <- rows_where(results$cohort, cohort = cohort)
    events <- vapply(endpoints, function(endpoint) {
      event <- stats::na.omit(patients[[paste0(endpoint, "_event")]])
      paste(print_share(sum(event), length(event)), "for", endpoint_label(results, endpoint))
    }, character(1))
    sprintf(
      "Among the %s of %s, events numbered %s", counted(nrow(patients), "patient"),
      cohort_words(results, cohort), in_words(events)
    )
  }, character(1))
  removed <- sum(rows_where(results$flow, endpoint = "all")$removed, na.rm = TRUE)
  sentences(
    paste0(paste(plain(described), collapse = ". "), see(report, "table_cohorts"), "."),
    paste0(
      "The patient flow accounts for ",
      if (removed) paste(counted(removed, "record"), "not included") else "every record",
      see(report, "figure_flow"), "."
    )
  )
}

text_features <- function(report) {
  results <- report$results
  kept <- rows_where(results$pruning, protocol = report$protocol, kept = TRUE)
  after <- vapply(unique(kept$feature_set), function(set) {
    counts <- table(kept$endpoint[kept$feature_set == set])
    paste(paste(unique(range(counts)), collapse = " to "), feature_set_label(set))
  }, character(1))
  paste0(
    "The models drew on ", feature_counts(results), " features",
    if (length(after)) paste0("; pruning on all of discovery kept ", in_words(after)),
    see(report, "figure_features"), "."
  )
}

text_performance <- function(report) {
  results <- report$results
  keys <- marked_keys(results, "selected", report$protocol)
  paragraphs(
    vapply(each_row(keys), selected_paragraph, "", report),
    sentences(
      paste0(
        "Curves are drawn for the best models", see(report, "figure_curves"),
        ", and the supplement has all five metrics and every configuration",
        see(report, "table_selected", "table_configurations"), "."
      ),
      control_sentence(report), optimism_sentence(report)
    )
  )
}

selected_paragraph <- function(key, report) {
  results <- report$results
  rivals <- rows_where(
    results$selection,
    protocol = key$protocol, endpoint = key$endpoint, eligible = TRUE
  )
  best <- rows_where(rivals, best = TRUE, selected = FALSE)
  auc <- in_study_order(rows_where(rows_of_keys(results$performance, key), metric = "auc"), results)
  corrected <- auc[which(!is.na(auc$estimate_corrected)), ]
  where <- paste(print_estimate(auc), "in", cohort_words(results, auc$cohort))
  sentences(
    bold(plain(paste0(endpoint_title(results, key$endpoint), "."))),
    plain(sentences(
      sprintf(
        "The model selected from %s was \u201c%s\u201d%s.", counted(nrow(rivals), "candidate"),
        configuration_label(key), if (key$feature_set == "none") ", which uses no radiomics" else ""
      ),
      if (!is.null(best)) {
        sprintf(
          "The highest AUC, %s, was that of \u201c%s\u201d, but %s.", print_number(best$auc),
          configuration_label(best), "the rule discounts the best of many and prefers simple models"
        )
      },
      paste0("Its ", if (key$protocol == "paper") "optimistic ", "AUC was ", in_words(where), "."),
      if (nrow(corrected)) {
        sprintf("Corrected for selection, the discovery AUC was %s.", print_corrected(corrected))
      }
    )),
    calibration_sentence(report, judging_cohorts(results, key)),
    risk_group_sentence(report, judging_cohorts(results, key))
  )
}

# `scored` holds one configuration's rows for the cohorts to speak of.
appraisal_sentence <- function(report, rows, scored, opening, print, exhibit) {
  rows <- rows_where(rows_of_keys(rows, scored), cohort = scored$cohort)
  if (!is.null(rows)) {
    values <- paste(print(rows), "in", cohort_words(report$results, rows$cohort))
    paste0(opening, " ", plain(in_words(values)), see(report, exhibit), ".")
  }
}

calibration_sentence <- function(report, scored) {
  slopes <- rows_where(report$results$calibration, metric = "slope")
  print <- function(rows) ifelse(is.finite(rows$estimate), print_estimate(rows), "not estimable")
  opening <- "The calibration slope, ideally 1, was"
  appraisal_sentence(report, slopes, scored, opening, print, "figure_calibration")
}

risk_group_sentence <- function(report, scored) {
  print <- function(rows) print_hazard_ratio(rows$hr, rows$lower, rows$upper)
  opening <- "The hazard ratio of the high-risk against the low-risk group was"
  groups <- report$results$risk_groups
  appraisal_sentence(report, groups, scored, opening, print, "figure_risk_groups")
}

control_sentence <- function(report) {
  results <- report$results
  control <- rows_where(results$control, protocol = report$protocol)
  if (!is.null(control)) {
    means <- tapply(control$auc, factor(control$endpoint, unique(control$endpoint)), mean)
    values <- paste(print_number(means), "for", endpoint_label(results, names(means)))
    paste0(
      "With shuffled outcomes, where 0.5 is expected, the radiomic model's mean AUC was ",
      plain(in_words(values)), see(report, "table_control"), "."
    )
  }
}

optimism_sentence <- function(report) {
  pairs <- optimism_pairs(report$results)
  if (!is.null(pairs)) {
    gap <- pairs$estimate - pairs$sound
    sprintf(
      "Over %s, the paper protocol's discovery AUC exceeded the sound one's by a median of %s%s.",
      counted(length(gap), "configuration"),
      print_interval(stats::median(gap), min(gap), max(gap), label = "range "),
      see(report, "figure_optimism")
    )
  }
}

text_comparison <- function(report) {
  results <- report$results
  rows <- rows_where(radiomic_comparisons(results, report$protocol), metric = "auc")
  if (is.null(rows)) {
    return("There was no baseline to compare the radiomic models with.")
  }
  validation <- cohorts_in_role(results, "validation")
  judged <- function(rows) rows_where(rows, cohort = validation) %||% rows
  rows <- judged(rows)
  where <- if (any(rows$cohort %in% validation)) "In validation" else "In discovery"
  cited <- see(report, "table_comparison", "figure_comparison")
  if (report$protocol == "paper") {
    return(paste0(
      where, ", the optimistic difference in AUC, radiomic model minus clinical MLP, was ",
      listed_differences(results, rows), cited, "."
    ))
  }
  words <- c(
    better = "favoured radiomics in", worse = "favoured the baseline in",
    `not shown` = "spanned zero in", `no interval` = "could not be estimated in"
  )
  tally <- table(factor(difference_verdict(rows), names(words)))
  found <- paste(words, tally)
  added <- judged(added_value_rows(results))
  sentences(
    paste0("Each feature set's leading model was compared with each baseline", cited, "."),
    sprintf(
      "%s, of %s of AUC, the interval of the difference %s.",
      where, counted(nrow(rows), "comparison"), in_words(found[tally > 0])
    ),
    if (!is.null(added)) {
      paste0(
        "Adding radiomics to the clinical model changed its AUC by ",
        listed_differences(results, added), see(report, "table_added_value"), "."
      )
    }
  )
}

listed_differences <- function(results, rows) {
  rows <- in_study_order(rows, results)
  plain(in_words(paste0(
    print_difference(rows), " for ", endpoint_label(results, rows$endpoint), " with ",
    feature_set_label(rows$feature_set),
    if (length(unique(rows$cohort)) > 1) paste0(" in ", rows$cohort)
  )))
}

text_explanation <- function(report) {
  keys <- marked_keys(report$results, "explained", report$protocol)
  paragraphs(unlist(lapply(each_row(keys), explanation_paragraph, report)))
}

explanation_paragraph <- function(key, report) {
  results <- report$results
  top <- top_features(results, key$protocol, key$endpoint)
  label <- bold(plain(paste0(endpoint_title(results, key$endpoint), ".")))
  if (is.null(top)) {
    return(paste(label, "The radiomic model used no feature, so there is nothing to explain."))
  }
  unstable <- top$feature_set == "ratio" & top$unstable_ratio %in% TRUE
  named <- paste0(top$feature, ifelse(unstable, " (an unstable ratio)", ""))
  folds <- results$run$design$outer_folds
  sentences(
    label,
    paste0(
      plain(sprintf(
        "The model \u201c%s\u201d leaned most on %s", configuration_label(key),
        in_words(utils::head(named, 3))
      )),
      see(report, paste0("figure_explanation_", key$endpoint)), "."
    ),
    if (any(!is.na(top$folds_in_top))) {
      # With fewer than 20 features, being in a fold's top 20 says nothing of the order.
      claim <- if (nrow(top) < 20) {
        "Of the %s that it used, %d were also among the 20 leading in most of the %d outer folds%s."
      } else {
        "Of its top %s, %d ranked there in most of the %d outer folds%s."
      }
      sprintf(
        claim, counted(nrow(top), "feature"), sum(top$folds_in_top > folds / 2), folds,
        see(report, "table_importance")
      )
    },
    if (any(unstable)) sprintf("Unstable ratios made up %d of the %d.", sum(unstable), nrow(top)),
    cox_sentences(report, rows_where(results$cox, protocol = key$protocol, endpoint = key$endpoint))
  )
}

cox_sentences <- function(report, cox) {
  unlist(lapply(unique(cox$cohort), function(cohort) {
    tested <- cox[cox$cohort == cohort & !is.na(cox$p), ]
    where <- plain(cohort_words(report$results, cohort))
    cited <- see(report, "table_cox")
    if (nrow(tested) == 0) {
      return(sprintf("In %s, no feature could be tested at its cutpoint%s.", where, cited))
    }
    found <- sprintf(
      "In %s, %d of the %s that could be tested reached p < 0.1 at their cutpoints",
      where, sum(tested$p < 0.1), counted(nrow(tested), "feature")
    )
    if (any(tested$in_sample)) {
      return(paste0(
        found, cited, ". That is no evidence of an association: the features were chosen on these ",
        "same outcomes, and features of pure noise, chosen so, often reach it too."
      ))
    }
    sprintf(
      "%s, where chance alone would give about %s, and %d had an adjusted p < 0.05%s.", found,
      print_number(0.1 * nrow(tested), 1), sum(tested$p_adjusted < 0.05, na.rm = TRUE), cited
    )
  }))
}
