# Whether radiomics beat what is known without it. An interval that spans zero is "not shown": it
# is no evidence of equality.

# The one model that the verdict is about. Nothing about it was picked on a test cohort.
judged_key <- function(results, endpoint) {
  fixed_keys(results, "combined", endpoint) %||% fixed_keys(results, "radiomic", endpoint) %||%
    marked_keys(results, "explained", "sound", endpoint)
}

# A model's headline figure in each cohort.
headline_of <- function(results, key) headline_rows(rows_of_keys(results$performance, key), results)

baseline_comparisons <- function(results, key) {
  rows <- rows_of_keys(results$comparison, key)
  rows <- rows_where(rows, reference = "base") %||%
    rows_where(rows, reference = c("size", "clinical"))
  headline_rows(rows, results)
}

verdict_rows <- function(results, endpoint) {
  judging_rows(baseline_comparisons(results, judged_key(results, endpoint)), results)
}

# What the base model reads.
base_words <- function(results) {
  sources <- c(models_run(results, "sound"), results$equation$source, results$adjusted$source)
  in_words(c(
    if ("clinical" %in% sources) "clinical predictors",
    if ("extent" %in% sources) "tumour extent" else if ("size" %in% sources) "lesion size"
  ))
}

reference_words <- function(results, reference) {
  look_up_label(reference, c(
    base = paste(base_words(results), "alone"), size = "lesion size",
    clinical = "the clinical model"
  ))
}

difference_verdict <- function(results, rows) {
  verdict <- ifelse(is.na(rows$difference_lower), "no interval", "not shown")
  verdict[is.na(rows$difference) & lacks_weight(results, rows)] <- "no weight"
  verdict[rows$beats %in% TRUE] <- "better"
  verdict[which(rows$difference_upper < 0)] <- "worse"
  verdict
}

# What can be said against one baseline, from its rows in all the cohorts that judge: a verb, and
# what follows the baseline's name.
verdict_clause <- function(results, rows) {
  verdicts <- difference_verdict(results, rows)
  better <- verdicts == "better"
  if (all(better) && any(is_external(results, rows$cohort))) {
    c("beat", "")
  } else if (all(better) && any(is_internal(results, rows$cohort))) {
    c("beat", " in an internal test, which no other hospital has confirmed")
  } else if (all(better)) {
    c("led", " in discovery, which no validation cohort has confirmed")
  } else if (all(verdicts == "worse")) {
    c("did worse than", "")
  } else if (any(better)) {
    c("beat", paste(" in only", sum(better), "of", nrow(rows), "cohorts"))
  } else if (all(verdicts == "no weight")) {
    c("was not shown to beat", ": the radiomic score got no weight")
  } else {
    c("was not shown to beat", "")
  }
}

chance_verdict <- function(rows) {
  above <- (rows$lower > 0.5) %in% TRUE
  if (length(above) && all(above)) {
    "ranked patients better than chance"
  } else if (any(above)) {
    paste("ranked patients better than chance in only", sum(above), "of", nrow(rows), "cohorts")
  } else if (length(above) && all((rows$upper < 0.5) %in% TRUE)) {
    "ranked patients worse than chance"
  } else {
    "was not shown to rank patients better than chance"
  }
}

# In plain text.
endpoint_verdict <- function(results, endpoint) {
  rows <- verdict_rows(results, endpoint)
  if (is.null(rows)) {
    scored <- judging_rows(headline_of(results, judged_key(results, endpoint)), results)
    return(paste0(
      "radiomics ", chance_verdict(scored), if (!has_test_cohort(results)) " in cross-validation",
      "; there is no baseline to judge it against"
    ))
  }
  subject <- if (rows$model[1] == "combined") "adding radiomics" else "radiomics"
  references <- intersect(c("base", "size", "clinical"), rows$reference)
  clauses <- vapply(references, function(reference) {
    verdict_clause(results, rows_where(rows, reference = reference))
  }, character(2))
  names <- reference_words(results, references)
  if (ncol(unique(clauses, MARGIN = 2)) == 1) {
    names <- in_words(names, if (startsWith(clauses[1, 1], "was not")) "or" else "and")
    clauses <- clauses[, 1, drop = FALSE]
  }
  paste(subject, paste0(clauses[1, ], " ", names, clauses[2, ], collapse = ", and "))
}

# "a C-index of 0.64 (95% CI 0.55 to 0.73)".
figure_words <- function(rows, label = "95% CI ") {
  name <- ifelse(rows$metric == "auc", "an AUC", paste("a", metric_label(rows$metric)))
  ifelse(
    is.na(rows$estimate), paste(name, "that was not estimable"),
    paste(name, "of", print_estimate(rows, label))
  )
}

# One model in one cohort against its baselines, in plain text. `scored` is its headline row.
evidence_sentence <- function(results, scored, counts = TRUE) {
  against <- rows_where(baseline_comparisons(results, scored), cohort = scored$cohort)
  verdicts <- if (!is.null(against)) difference_verdict(results, against)
  size <- sprintf(" (%s, %s)", counted(scored$n, "patient"), counted(scored$events, "event"))
  sentences(
    sprintf(
      "In %s%s, %s had %s.", cohort_words(results, scored$cohort), if (counts) size else "",
      model_words(results, scored), figure_words(scored)
    ),
    if (!is.null(against)) {
      sprintf(
        "The %s of %s was %s%s.", metric_label(against$metric),
        fixed_model_words[against$reference],
        or_not_estimable(print_number(against$reference_estimate)),
        ifelse(
          verdicts == "no weight",
          "; the score got no weight, so there is no difference to estimate",
          paste(", and the difference was", or_not_estimable(print_difference(against)))
        )
      )
    },
    if (isTRUE(scored$lower <= 0.5)) {
      paste(capitalised(model_words(results, scored)), "was not shown to do better than chance.")
    }
  )
}
