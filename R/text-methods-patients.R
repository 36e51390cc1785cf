# The Methods of the sound analysis, and their first part. The authors' own text comes first.

text_methods <- function(report) {
  paragraphs(
    authors_section(report$results, "methods"),
    headed("Patients and outcomes", text_methods_patients(report, outcome_sentences)),
    headed("Regions and features", text_methods_features(report)),
    headed("Models", text_methods_models(report)),
    headed("Statistical analysis", text_methods_statistics(report))
  )
}

text_methods_patients <- function(report, describe_outcomes) {
  results <- report$results
  tests <- cohorts_in_role(results, "validation")
  internal <- tests[is_internal(results, tests)]
  hospitals <- results$run$design$hospitals
  predictors <- unlist(results$run$settings$clinical_predictors)
  sentences(
    if (is_synthetic_study(results)) "**All patients, images and outcomes are synthetic.**",
    phrase(
      "Models were developed in %s%s%s.",
      named_cohorts(results, cohorts_in_role(results, "discovery")),
      if (isTRUE(hospitals > 1)) paste(", which pooled", hospitals, "hospitals") else "",
      if (length(tests)) paste(", and were tested in", named_cohorts(results, tests)) else ""
    ),
    if (length(internal)) {
      "An internal test cohort comes from the same hospital as the discovery cohort, and so is not
      an external validation."
    },
    plain(split_sentences(results)),
    plain(describe_outcomes(results)),
    if (length(predictors)) {
      phrase(
        "The clinical %s %s.", if (length(predictors) > 1) "predictors were" else "predictor was",
        in_words(column_label(results, predictors))
      )
    }
  )
}

# The patients that one hospital gave to its own test. They are not excluded.
set_aside <- function(results) {
  steps <- rows_where(results$flow, endpoint = "all")
  if (!is.null(steps)) steps[startsWith(steps$step, "Set aside") & steps$removed > 0, ]
}

split_sentences <- function(results) {
  steps <- set_aside(results)
  if (NROW(steps)) {
    how <- sub("^Set aside", "", steps$step[1])
    paste0("We set aside ", counted(sum(steps$removed), "patient"), how, ".")
  }
}

named_cohorts <- function(results, cohorts) {
  role <- cohort_role(results, cohorts)
  name <- ifelse(tolower(cohorts) == role, "", paste0(" (", cohorts, ")"))
  in_words(paste0(ifelse(role == "internal test", "an ", "a "), role, " cohort", name))
}

outcome_sentences <- function(results) {
  sentences(
    lapply(each_row(results$run$endpoints), outcome_definition, results),
    default_horizon_sentence(results)
  )
}

outcome_definition <- function(endpoint, results) {
  title <- endpoint_title(results, endpoint$name)
  horizon <- horizon_words(results, endpoint$name)
  if (endpoint$metric == "c_index") {
    sentences(
      sprintf(
        "%s was analysed as a time to event, censored at last contact, and absolute risks are of
        %s%s.", title, event_label(results, endpoint$name), horizon
      ),
      if (isTRUE(endpoint$competing)) {
        sprintf("Death %s was a competing event.", competing_words(results, endpoint$name))
      }
    )
  } else if (nzchar(horizon)) {
    sprintf("%s was analysed as the event%s.", title, horizon)
  } else if (isTRUE(endpoint$has_times)) {
    sprintf("%s was analysed as the status at last contact.", title)
  } else {
    sprintf("%s was analysed as a binary outcome, since no times were recorded.", title)
  }
}

competing_words <- function(results, endpoint) {
  event <- event_label(results, endpoint)
  if (grepl("death|died|mortal", event, TRUE)) "from other causes" else paste("before", event)
}

default_horizon_sentence <- function(results) {
  endpoints <- results$run$endpoints
  design <- results$run$design
  derived <- endpoints$name[endpoints$horizon_stated %in% FALSE & !is.na(endpoints$horizon)]
  if (length(derived)) {
    sprintf(
      "No horizon had been set for %s, so we took the longest of %s months at which %s of the
      discovery cohort was still at risk.", in_words(endpoint_label(results, derived), "or"),
      in_words(design$horizon_choices), print_percent(design$horizon_at_risk)
    )
  }
}
