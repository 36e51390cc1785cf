# The Results of the sound analysis, as far as the models' performance.

text_results <- function(report) {
  results <- report$results
  keys <- marked_keys(results, "selected", "sound")
  paragraphs(
    headed(
      "Patients", text_patients(report), show_exhibits(report, "figure_flow", "table_cohorts")
    ),
    headed("Performance", text_performance(report), show_exhibits(report, "table_performance")),
    headed(
      "Association with outcome", text_association(report, keys),
      show_exhibits(report, "table_adjusted", "figure_risk_groups")
    ),
    headed(
      "Calibration and net benefit", text_calibration(report, keys),
      show_exhibits(report, "figure_appraisal")
    ),
    headed("What the model responds to", text_score(report), show_exhibits(report, "figure_score")),
    headed(
      "The model", text_equation(report), show_exhibits(report, "table_equation", "figure_nomogram")
    )
  )
}

text_patients <- function(report) {
  results <- report$results
  removed <- sum(rows_where(results$flow, endpoint = "all")$removed, na.rm = TRUE) -
    sum(set_aside(results)$removed)
  included <- sum(results$run$cohorts$n)
  sentences(
    if (removed > 0) {
      phrase(
        "Of %s, %s were included%s.", counted(included + removed, "patient"), print_count(included),
        see(report, "figure_flow")
      )
    } else {
      phrase("All %s were included%s.", counted(included, "patient"), see(report, "figure_flow"))
    },
    plain(vapply(results$run$cohorts$name, cohort_sentence, "", results)),
    introduce(report, "table_cohorts", "describes the patients")
  )
}

cohort_sentence <- function(cohort, results) {
  patients <- rows_where(results$cohort, cohort = cohort)
  endpoints <- results$run$endpoints$name
  events <- vapply(endpoints, function(endpoint) {
    event <- stats::na.omit(patients[[paste0(endpoint, "_event")]])
    paste(event_label(results, endpoint), "in", print_share(sum(event), length(event)))
  }, character(1))
  follow <- lapply(endpoints, endpoint_follow_up, patients = patients)
  longest <- follow[[which.max(vapply(follow, function(one) sum(one$time), numeric(1)))]]
  median <- follow_up_quartiles(longest)[1]
  sentences(
    sprintf(
      "In %s (%s%s), we observed %s.", cohort_words(results, cohort),
      counted(nrow(patients), "patient"),
      if (is.na(median)) "" else paste("; median follow-up,", print_number(median, 1), "months"),
      in_words(events)
    ),
    Map(function(endpoint, own) {
      died <- sum(own$competing, na.rm = TRUE)
      if (died > 0) {
        paste0("Of this cohort, ", died, " died ", competing_words(results, endpoint), ".")
      }
    }, endpoints, follow)
  )
}

# One paragraph for each endpoint, opened by its name. Those with nothing to say drop out.
by_endpoint <- function(results, write) {
  paragraphs(lapply(results$run$endpoints$name, function(endpoint) {
    text <- write(endpoint)
    if (length(text)) paste(bold(plain(paste0(endpoint_title(results, endpoint), "."))), text)
  }))
}

text_performance <- function(report) {
  results <- report$results
  paragraphs(
    sentences(
      introduce(report, "table_performance", "gives discrimination and calibration"),
      phrase(
        "The supplement has further measures and models%s.",
        see(report, "table_selected", "table_configurations")
      )
    ),
    by_endpoint(results, function(endpoint) {
      key <- judged_key(results, endpoint)
      scored <- each_row(headline_of(results, key))
      sentences(
        plain(unlist(lapply(scored, evidence_sentence, results = results, counts = FALSE))),
        if (key$model == "combined") score_alone_sentence(results, endpoint),
        feature_sets_sentence(report, endpoint), hospitals_sentence(report, key),
        choice_sentence(results, endpoint)
      )
    }),
    sentences(control_sentence(report), optimism_sentence(report))
  )
}

# "0.61 (0.52 to 0.70) in the discovery cohort and ...".
by_cohort <- function(results, values, cohorts) {
  in_words(paste(or_not_estimable(values), "in", cohort_words(results, cohorts)))
}

score_alone_sentence <- function(results, endpoint) {
  rows <- headline_of(results, fixed_keys(results, "radiomic", endpoint))
  phrase(
    "The %s of the radiomic score alone was %s.", metric_label(rows$metric[1]),
    by_cohort(results, print_estimate(rows), rows$cohort)
  )
}

feature_sets_sentence <- function(report, endpoint) {
  results <- report$results
  rows <- rows_where(added_value_rows(results), endpoint = endpoint)
  rows <- judging_rows(rows_where(rows, feature_set = names(results$run$feature_sets)), results)
  if (!is.null(rows)) {
    rows <- rows[rows$cohort == rows$cohort[1], ]
    gains <- look_up_label(print_gain(results, rows), stats::setNames(
      c("nil (no weight)", "not estimable"), c(no_weight, no_value)
    ))
    phrase(
      "When each feature set was added alone, the gain in %s in %s was %s%s.",
      metric_label(rows$metric[1]), cohort_words(results, rows$cohort[1]),
      in_words(paste(gains, "for", feature_set_label(rows$feature_set, results))),
      see(report, "table_added_value")
    )
  }
}

hospitals_sentence <- function(report, key) {
  rows <- headline_rows(rows_of_keys(report$results$hospitals, key), report$results)
  pooled <- rows_where(rows, hospital = NA)
  single <- rows$estimate[!is.na(rows$hospital) & !is.na(rows$estimate)]
  if (!is.null(pooled) && length(single)) {
    phrase(
      "Over the %s left out in turn, the %s of %s ranged from %s, and was %s when pooled%s.",
      counted(length(single), "hospital"), metric_label(pooled$metric),
      model_words(report$results, key), print_span(single, print_number),
      or_not_estimable(print_estimate(pooled)), see(report, "table_hospitals")
    )
  }
}

choice_sentence <- function(results, endpoint) {
  if (!was_chosen(results)) {
    return(NULL)
  }
  rows <- headline_of(results, marked_keys(results, "selected", "sound", endpoint))
  rivals <- rows_where(results$selection, protocol = "sound", endpoint = endpoint, eligible = TRUE)
  corrected <- rows[which(!is.na(rows$estimate_corrected)), ]
  sentences(
    phrase(
      "The final model, chosen from %s, was %s, whose %s was %s.",
      counted(NROW(rivals), "candidate"), model_words(results, rows[1, ]),
      metric_label(rows$metric[1]), by_cohort(results, print_estimate(rows), rows$cohort)
    ),
    if (nrow(corrected)) {
      phrase("Corrected for that choice, the discovery value was %s.", print_corrected(corrected))
    }
  )
}

control_sentence <- function(report) {
  results <- report$results
  control <- rows_where(results$control, protocol = report$protocol)
  if (!is.null(control)) {
    means <- tapply(control$auc, in_given_order(control$endpoint), mean)
    phrase(
      "With shuffled outcomes, where 0.5 is expected, radiomics alone had a mean %s of %s%s.",
      metrics_label(control$metric),
      in_words(paste(print_number(means), "for", endpoint_label(results, names(means)))),
      see(report, "table_control")
    )
  }
}

optimism_sentence <- function(report) {
  pairs <- optimism_pairs(report$results)
  if (!is.null(pairs)) {
    gap <- pairs$estimate - pairs$sound
    sprintf(
      "Over %s, the paper protocol's discovery AUC less the sound one's had a median of %s%s.",
      counted(length(gap), "configuration"),
      print_interval(stats::median(gap), min(gap), max(gap), label = "range "),
      see(report, "figure_optimism")
    )
  }
}
