# The first page: the verdict in plain words, how sure it is, and what the reader should know.

text_summary <- function(report) {
  paragraphs(
    vapply(report$results$run$endpoints$name, text_answer, "", report = report),
    text_compared(report$results), text_certainty(report), text_notices(report)
  )
}

text_answer <- function(report, endpoint) {
  results <- report$results
  key <- judged_key(results, endpoint)
  scored <- judging_rows(headline_of(results, key), results)
  headline <- paste0(endpoint_title(results, endpoint), ": ", endpoint_verdict(results, endpoint))
  paste(bold(plain(paste0(headline, "."))), plain(sentences(
    lapply(each_row(scored), evidence_sentence, results = results),
    final_model_sentence(results, endpoint)
  )))
}

# Only where a list of models led to another than the one that the verdict is about.
final_model_sentence <- function(results, endpoint) {
  selected <- marked_keys(results, "selected", "sound", endpoint)
  if (!is.null(selected) && is.null(rows_of_keys(selected, judged_key(results, endpoint)))) {
    scored <- judging_rows(headline_of(results, selected), results)
    sprintf(
      "Discovery chose %s as the final model, with %s.", model_words(results, selected),
      in_words(paste(figure_words(scored), "in", cohort_words(results, scored$cohort)))
    )
  }
}

text_compared <- function(results) {
  sentences(
    bold("What was compared."),
    if (!is.null(fixed_keys(results, "combined"))) {
      phrase(
        "The base model uses %s. The combined model adds a score made of the radiomic features.",
        base_words(results)
      )
    },
    phrase(
      "The %s is 0.5 for a guess and 1 for a perfect ranking of the patients by risk.",
      metrics_label(headline_metric(results, results$run$endpoints$name))
    )
  )
}

text_certainty <- function(report) {
  results <- report$results
  endpoints <- results$run$endpoints$name
  rows <- stack_rows(endpoints, verdict_rows, results = results)
  verdicts <- if (!is.null(rows)) difference_verdict(results, rows)
  keys <- stack_rows(endpoints, judged_key, results = results)
  scored <- judging_rows(headline_of(results, keys), results)
  reach <- stats::na.omit((rows$difference_upper - rows$difference_lower) / 2)
  sentences(
    bold("How sure can one be?"),
    precision_sentence(scored),
    if (length(reach)) {
      phrase(
        "Differences are known to within about \u00b1%s, so a smaller real gain or loss would
        probably go unseen.", print_span(reach, function(x) print_number(x, 2 + any(x < 0.01)))
      )
    },
    if ("not shown" %in% verdicts) {
      "\u201cNot shown\u201d does not mean that the models are equal. To beat a baseline, a model
      needs a 95% confidence interval (CI) of the difference above zero, and must itself be better
      than chance."
    },
    if ("no interval" %in% verdicts) {
      "A difference without limits rests on too few patients or events to give an interval."
    },
    if (NROW(rows) > 1) paste("The", nrow(rows), "comparisons are not adjusted for their number."),
    if (!has_test_cohort(results)) "There is no test cohort: these figures are cross-validated.",
    if (!has_test_cohort(results) && any(scored$model %in% searched_models(results))) {
      "The model was picked from many on the same patients, which favours radiomics."
    }
  )
}

precision_sentence <- function(scored) {
  # With times, every event informs; with a status alone, the smaller of the two groups does.
  timed <- scored$metric == "c_index"
  informing <- ifelse(timed, scored$events, pmin(scored$events, scored$n - scored$events))
  phrase(
    "Precision rests on the patients with %s, who here number %s%s.",
    if (all(timed)) "an event" else "the rarer outcome", print_span(informing, print_count),
    I(if (any(informing < 100)) "; 100 are usually asked for [@collins2016]" else "")
  )
}

text_notices <- function(report) {
  omitted <- unlist(report$results$run$omitted)
  paragraphs(
    if (length(omitted)) c(bold("What was left out."), bullets(plain(omitted))),
    text_warnings(report)
  )
}

feature_counts <- function(results) {
  counts <- unlist(results$run$feature_sets)
  in_words(paste(print_count(counts), feature_set_label(names(counts), results)))
}
