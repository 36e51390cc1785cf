# The Discussion that stands until the authors bring theirs.

text_discussion <- function(report) {
  results <- report$results
  endpoints <- results$run$endpoints$name
  paragraphs(
    authors_section(results, "discussion") %||% c(
      sentences(
        phrase("We asked whether %s.", study_question(results)),
        plain(vapply(endpoints, finding_sentences, "", results = results)), overlap_reading(results)
      ),
      sentences(
        "Radiomic models are easily overfitted, since the features usually outnumber the patients.",
        if (!was_chosen(results)) {
          "We therefore fixed the models in advance and did not choose among them by performance."
        },
        "Each estimate comes from patients who had no part in the fit that scored them.",
        transfer_reading(results), calibration_reading(results), published_sentence(report)
      )
    ),
    headed("Limitations", text_limitations(report)),
    if (is.null(authors_section(results, "discussion"))) {
      headed("Conclusion", sentences(plain(conclusions(results)), next_step_sentence(results)))
    }
  )
}

published_sentence <- function(report) {
  if (!is.null(report$tables$published)) {
    phrase("Published figures stand beside this study's%s.", see(report, "table_published"))
  }
}

# The verdict, and the range of differences that the data leave open.
finding_sentences <- function(endpoint, results) {
  rows <- verdict_rows(results, endpoint)
  limits <- c(rows$difference_lower, rows$difference_upper)
  sentences(
    sprintf("For %s, %s.", endpoint_label(results, endpoint), endpoint_verdict(results, endpoint)),
    if (length(limits) && !anyNA(limits)) {
      sprintf(
        "The data are compatible with a difference in %s of %s to %s.",
        metric_label(rows$metric[1]),
        print_number(min(limits), 3), print_number(max(limits), 3)
      )
    }
  )
}

# A score can rank patients and still add nothing.
overlap_reading <- function(results) {
  endpoints <- Filter(function(endpoint) {
    alone <- headline_of(results, fixed_keys(results, "radiomic", endpoint))
    gains <- rows_where(verdict_rows(results, endpoint), model = "combined")
    !is.null(gains) && !any(gains$beats) && all((alone$lower > 0.5) %in% TRUE)
  }, results$run$endpoints$name)
  if (length(endpoints)) {
    phrase(
      "For %s, the score alone did rank patients better than chance. The score may partly repeat
      %s, or the study may have been too small to show a gain.",
      in_words(endpoint_label(results, endpoints)), base_words(results)
    )
  }
}

transfer_reading <- function(results) {
  rows <- headline_of(results, marked_keys(results, "selected", "sound"))
  own <- rows_where(rows, cohort = cohorts_in_role(results, "discovery"))
  tests <- rows_where(rows, cohort = cohorts_in_role(results, "validation"))
  change <- stats::na.omit(tests$estimate - own$estimate[match(tests$endpoint, own$endpoint)])
  if (length(change)) {
    phrase(
      "From cross-validation to testing, the final model's %s changed by %s; sampling error and
      differences between the cohorts can both contribute.", metrics_label(tests$metric),
      print_span(change, print_number)
    )
  }
}

# What a slope whose interval leaves out 1 means for the user of the model.
calibration_reading <- function(results) {
  slopes <- rows_of_keys(results$calibration, marked_keys(results, "selected", "sound"))
  slopes <- judging_rows(rows_where(slopes, metric = "slope"), results)
  reading <- function(off, how) {
    if (any(off, na.rm = TRUE)) {
      phrase(
        "For %s, the calibration slope shows that the predicted risks were %s, so the model would
        need recalibration before use.",
        in_words(endpoint_label(results, unique(slopes$endpoint[which(off)]))), how
      )
    }
  }
  c(reading(slopes$upper < 1, "too extreme"), reading(slopes$lower > 1, "too moderate"))
}

next_step_sentence <- function(results) {
  endpoints <- results$run$endpoints$name
  keys <- stack_rows(endpoints, judged_key, results = results)
  shown <- stack_rows(endpoints, verdict_rows, results = results)$beats %||%
    (judging_rows(headline_of(results, keys), results)$lower > 0.5)
  if (!any(shown, na.rm = TRUE)) {
    "These data do not support the clinical use of these radiomic features."
  } else if (any(is_external(results, results$run$cohorts$name))) {
    "Clinical use would need confirmation in further cohorts, and evidence that it improves care."
  } else {
    "Clinical use would first need external validation."
  }
}
