# The first page. An interval that spans zero is "not shown": it is no evidence of equality.

baseline_words <- c(size = "lesion size", clinical = "the clinical model")

# AUC comparisons of the one radiomic model that discovery picked, so that nothing is picked on
# validation. They are the validation cohorts' wherever there is one.
verdict_rows <- function(results, endpoint) {
  rows <- rows_where(
    rows_of_keys(results$comparison, marked_keys(results, "explained", "sound", endpoint)),
    metric = "auc", reference = names(baseline_words)
  )
  rows <- rows_where(rows, cohort = cohorts_in_role(results, "validation")) %||% rows
  in_study_order(rows, results)
}

difference_verdict <- function(rows) {
  verdict <- ifelse(is.na(rows$difference_lower), "no interval", "not shown")
  verdict[which(rows$difference_lower > 0)] <- "better"
  verdict[which(rows$difference_upper < 0)] <- "worse"
  verdict
}

# What can be said against one baseline, from its rows in all the cohorts that judge.
verdict_clause <- function(results, rows) {
  verdicts <- difference_verdict(rows)
  baseline <- baseline_words[[rows$reference[1]]]
  validated <- all(rows$cohort %in% cohorts_in_role(results, "validation"))
  if (all(verdicts == "better") && validated) {
    paste("beat", baseline)
  } else if (all(verdicts == "better")) {
    paste("led", baseline, "in discovery, which no validation cohort has confirmed")
  } else if (all(verdicts == "worse")) {
    paste("did worse than", baseline)
  } else if (any(verdicts == "better")) {
    paste("beat", baseline, "in only", sum(verdicts == "better"), "of", nrow(rows), "cohorts")
  } else {
    paste("was not shown to beat", baseline)
  }
}

joint_verdicts <- c(beat = "and", `did worse than` = "and", `was not shown to beat` = "or")

# In plain text.
endpoint_verdict <- function(results, endpoint) {
  rows <- verdict_rows(results, endpoint)
  if (is.null(rows)) {
    return("there is no baseline to judge radiomics against")
  }
  clauses <- vapply(intersect(names(baseline_words), rows$reference), function(reference) {
    verdict_clause(results, rows_where(rows, reference = reference))
  }, character(1))
  shared <- Find(function(verb) all(clauses == paste(verb, baseline_words)), names(joint_verdicts))
  if (!is.null(shared)) {
    return(paste("radiomics", shared, in_words(baseline_words, joint_verdicts[[shared]])))
  }
  paste("radiomics", paste(clauses, collapse = ", and "))
}

cohort_words <- function(results, cohort) {
  role <- results$run$cohorts$role[match(cohort, results$run$cohorts$name)]
  paste0("the ", role, " cohort", ifelse(tolower(cohort) == role, "", paste0(" ", cohort)))
}

judging_cohorts <- function(results, key) {
  scored <- rows_where(rows_of_keys(results$performance, key), metric = "auc")
  rows_where(scored, cohort = cohorts_in_role(results, "validation")) %||% scored
}

text_answer <- function(report, endpoint) {
  results <- report$results
  key <- marked_keys(results, "explained", "sound", endpoint)
  compared <- verdict_rows(results, endpoint)
  evidence <- lapply(each_row(judging_cohorts(results, key)), function(auc) {
    against <- rows_where(compared, cohort = auc$cohort)
    sentences(
      sprintf(
        "In %s (%s, %s) the radiomic model had an AUC of %s.", cohort_words(results, auc$cohort),
        counted(auc$n, "patient"), counted(auc$events, "event"), print_estimate(auc, "95% CI ")
      ),
      if (!is.null(against)) {
        sprintf(
          "Against %s (AUC %s) the difference was %s.", baseline_words[against$reference],
          print_number(against$reference_estimate), print_difference(against)
        )
      },
      if (isTRUE(auc$lower <= 0.5)) "The radiomic model was not shown to do better than chance."
    )
  })
  headline <- paste0(endpoint_title(results, endpoint), ": ", endpoint_verdict(results, endpoint))
  selected <- marked_keys(results, "selected", "sound", endpoint)
  choice <- if (identical(selected$model, key$model)) {
    sprintf("Discovery selected this model (%s).", configuration_label(key))
  } else {
    sprintf(
      "Discovery selected \u201c%s\u201d over this model (%s).",
      configuration_label(selected), configuration_label(key)
    )
  }
  paste(bold(plain(paste0(headline, "."))), plain(sentences(unlist(evidence), choice)))
}

text_certainty <- function(report) {
  results <- report$results
  endpoints <- results$run$endpoints$name
  rows <- stack_rows(endpoints, verdict_rows, results = results)
  auc <- judging_cohorts(results, marked_keys(results, "explained", "sound"))
  rarer <- pmin(auc$events, auc$n - auc$events)
  span <- function(values, print) paste(unique(print(range(values))), collapse = " to ")
  reach <- stats::na.omit((rows$difference_upper - rows$difference_lower) / 2)
  sentences(
    bold("How sure can one be?"),
    paste0(
      "Precision rests on the rarer outcome, which here numbers ", span(rarer, print_count),
      " patients", if (any(rarer < 100)) ", short of the 100 usually asked for [@collins2016]", "."
    ),
    if (length(reach)) {
      paste0(
        "Differences in AUC are known only to within about \u00b1", span(reach, print_number),
        ", so a smaller real gain or loss would probably go unseen."
      )
    },
    if (!is.null(rows) && any(difference_verdict(rows) == "not shown")) {
      "\u201cNot shown\u201d means that the interval includes zero, not that the models are equal."
    },
    if (!is.null(rows) && any(difference_verdict(rows) == "no interval")) {
      "A difference without limits rests on too few patients to give an interval."
    },
    if (NROW(rows) > 1) paste("The", nrow(rows), "comparisons are not adjusted for their number."),
    if (!length(cohorts_in_role(results, "validation"))) {
      c(
        "There is no validation cohort: these are cross-validated figures of a model picked from",
        "many on the same patients, which favours radiomics."
      )
    }
  )
}

text_paper_answer <- function(report) {
  results <- report$results
  keys <- marked_keys(results, "selected", "paper")
  found <- vapply(each_row(keys), function(key) {
    auc <- rows_where(rows_of_keys(results$performance, key), metric = "auc")
    where <- paste(print_estimate(auc), "in", cohort_words(results, auc$cohort))
    plain(paste0(key_heading(results, key), ". AUC ", in_words(where), "."))
  }, character(1))
  paragraphs(
    sentences(
      bold("This run cannot say whether radiomics beat lesion size or the clinical score."),
      "It followed the paper protocol alone, whose estimates are optimistic: it oversamples before",
      "cross-validating, and picks its model on the patients that it then reports.",
      "Run the study with `protocol: both` for an answer. With that caveat, it selected:"
    ),
    bullets(found)
  )
}

text_summary <- function(report) {
  results <- report$results
  cohorts <- results$run$cohorts
  endpoints <- results$run$endpoints$name
  patients <- paste(counted(cohorts$n, "patient"), "of", cohort_words(results, cohorts$name))
  paragraphs(
    if (report$protocol == "sound") {
      c(vapply(endpoints, text_answer, "", report = report), text_certainty(report))
    } else {
      text_paper_answer(report)
    },
    sentences(
      bold("What was done."),
      plain(sprintf(
        "Radiomic features (%s) were used to predict %s in %s.", feature_counts(results),
        in_words(endpoint_label(results, endpoints)), in_words(patients)
      )),
      "L-MAX is the lesion, or the largest of several.",
      if (!is.null(results$run$feature_sets$ratio)) "RATIO sets it against the background tissue.",
      "The AUC is 0.5 for a guess and 1 for a perfect ranking.",
      if (report$protocol == "sound") {
        c(
          "Models were tuned and compared by nested cross-validation, and chosen on discovery",
          paste0("alone", see(report, "figure_workflow", "table_comparison"), ".")
        )
      }
    ),
    if (length(left_out(results))) c(bold("What was left out."), bullets(plain(left_out(results))))
  )
}

feature_counts <- function(results) {
  counts <- unlist(results$run$feature_sets)
  in_words(paste(print_count(counts), feature_set_label(names(counts))))
}

left_out <- function(results) unlist(results$run$omitted)

text_validation <- function(report) {
  results <- report$results
  model <- results$run$model
  auc <- rows_where(results$performance, metric = "auc")
  rarer <- min(auc$events, auc$n - auc$events)
  finding <- if (isTRUE(auc$lower > 0.5)) {
    "The frozen model ranked these patients better than chance."
  } else if (isTRUE(auc$upper < 0.5)) {
    "The frozen model ranked these patients worse than chance."
  } else {
    "The frozen model was not shown to rank these patients better than chance."
  }
  paragraphs(
    sentences(
      bold(finding),
      paste0(plain(sprintf(
        "For %s, in %s with %s, its AUC was %s", endpoint_label(results, model$endpoint),
        counted(auc$n, "patient"), counted(auc$events, "event"), print_estimate(auc, "95% CI ")
      )), see(report, "table_selected"), "."),
      calibration_sentence(report, auc), risk_group_sentence(report, auc)
    ),
    sentences(
      bold("How sure can one be?"),
      paste0(
        "Precision rests on the rarer outcome, which here numbers ", counted(rarer, "patient"),
        if (rarer < 100) ", short of the 100 usually asked for [@collins2016]", "."
      ),
      if (isTRUE(results$run$unusual > 0)) {
        paste0(
          "A warning in predictions.csv marks ", counted(results$run$unusual, "patient"),
          " as unlike the training data or as having many gaps; all were scored."
        )
      },
      "This report compares the model with no baseline. It is for research use only."
    ),
    sentences(
      bold("The model."),
      plain(sprintf(
        "%s. It was fitted on %s with %s, where its AUC was estimated at %s.",
        configuration_label(model), counted(model$discovery_n, "patient"),
        counted(model$discovery_events, "event"), print_number(model$discovery_auc)
      )),
      if (is.numeric(model$discovery_auc_corrected)) {
        sprintf("Corrected for selection, it was %s.", print_number(model$discovery_auc_corrected))
      },
      if (model$protocol == "paper") "That estimate is from the paper protocol, and optimistic.",
      sprintf("Its threshold, %s, was frozen with it.", print_number(model$threshold, 3)),
      "Nothing was refitted to these outcomes. The interval is DeLong's for the AUC [@delong1988],",
      "and from a bootstrap of patients for the other metrics of discrimination."
    ),
    if (!isTRUE(results$run$endpoints$has_times)) {
      "No times to event were given, so the C-index and the risk groups' curves were left out."
    }
  )
}
