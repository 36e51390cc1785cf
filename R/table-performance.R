#' @describeIn manuscript_tables The base, radiomic and combined models side by side.
#' @export
table_performance <- function(results) {
  frame <- stack_rows(results$run$endpoints$name, function(endpoint) {
    keys <- compared_keys(results, endpoint)
    rows <- rbind(measures_of(results$performance, keys), measures_of(results$calibration, keys))
    if (!is.null(rows)) performance_panel(results, rows, keys)
  })
  note <- sentences(
    interval_note(results, "sound"),
    "For discrimination, 0.5 is chance and 1 is perfect. A calibrated model has a slope of 1, and
    its mean predicted risk equals the observed one. A lower Brier score is better.",
    if (!is.null(frame$Difference)) "The difference is the combined model's less the base model's.",
    if (any(frame$Difference %in% no_weight)) {
      "No weight: the score did not enter the final model, though it may have in some folds."
    },
    if (any(frame == no_value)) "A dash: not estimable.",
    chosen_note(results)
  )
  finish_table(frame, results, note = note, grouped = 1)
}

no_weight <- "no weight"

measures_of <- function(rows, keys) {
  rows_of_keys(rows, keys)[c(key_columns, "cohort", "metric", "estimate", "lower", "upper")]
}

# A family has one heading for all endpoints, though each may have chosen another.
column_role <- function(results, keys) {
  fixed <- !keys$model %in% searched_models(results) & keys$feature_set %in% c("all", "none")
  other <- ifelse(keys$selected, "Chosen model", "Radiomic model")
  ifelse(fixed, model_label(keys$model, results = results), other)
}

chosen_note <- function(results) {
  keys <- compared_keys(results)
  keys <- keys[column_role(results, keys) != model_label(keys$model, results = results), ]
  if (NROW(keys)) {
    paste0(
      column_role(results, keys), " for ", endpoint_label(results, keys$endpoint), ": ",
      configuration_label(results, keys), "."
    )
  }
}

performance_panel <- function(results, rows, keys) {
  endpoint <- keys$endpoint[1]
  metrics <- intersect(c("c_index", "uno_c", "auc", "brier", "slope", "expected"), rows$metric)
  lines <- expand.grid(
    metric = metrics, cohort = intersect(results$run$cohorts$name, rows$cohort),
    stringsAsFactors = FALSE
  )
  on_lines <- function(own, metric = lines$metric) {
    own[match(paste(metric, lines$cohort), paste(own$metric, own$cohort)), ]
  }
  roles <- unique(column_role(results, compared_keys(results)))
  cells <- lapply(stats::setNames(nm = roles), function(role) {
    own <- rows_of_keys(rows, keys[column_role(results, keys) == role, ])
    if (is.null(own)) return("")
    means <- paste(
      print_number(on_lines(own)$estimate), "/", print_number(on_lines(own, "observed")$estimate)
    )
    means[is.na(on_lines(own)$estimate)] <- no_value
    ifelse(lines$metric == "expected", means, print_estimate(on_lines(own)))
  })
  gains <- rows_of_keys(results$comparison, fixed_keys(results, "combined", endpoint))
  gains <- rows_where(gains, reference = "base")
  at <- ifelse(lines$metric %in% c("auc", "brier"), horizon_words(results, endpoint, "at"), "")
  measure <- replace(
    metric_label(lines$metric), lines$metric == "expected", "Risk, predicted / observed"
  )
  do.call(table_rows, c(
    list(
      Panel = endpoint_title(results, endpoint), Cohort = cohort_heading(results, lines$cohort),
      Measure = paste0(measure, at)
    ),
    cells,
    list(Difference = if (!is.null(gains)) {
      ifelse(lines$metric %in% gains$metric, print_gain(results, on_lines(gains)), "")
    })
  ))
}

lacks_weight <- function(results, rows) {
  identify <- function(keys) do.call(paste, c(unname(keys[key_columns]), sep = "\r"))
  weightless <- rows_where(results$selection, model = "combined", weight = 0)
  identify(rows) %in% if (!is.null(weightless)) identify(weightless)
}

print_gain <- function(results, rows) {
  ifelse(is.na(rows$difference) & lacks_weight(results, rows), no_weight, print_difference(rows))
}

added_value_rows <- function(results) {
  rows <- rows_where(results$comparison, protocol = "sound")
  rows <- rows_where(rows, model = "combined", reference = "base") %||%
    rows_where(rows, model = "clinical_radiomics", reference = "clinical")
  headline_rows(rows, results)
}

#' @describeIn manuscript_tables What each feature set adds to the base model.
#' @export
table_added_value <- function(results) {
  rows <- added_value_rows(results)
  if (is.null(rows)) {
    return(NULL)
  }
  alone <- performance_of(results, replace(rows, "model", "radiomic"), rows$cohort, rows$metric)
  frame <- table_rows(
    Panel = paste0(endpoint_title(results, rows$endpoint), ": ", metric_label(rows$metric)),
    Cohort = cohort_heading(results, rows$cohort),
    Features = feature_set_label(rows$feature_set, results),
    `Radiomics alone` = if (any(!is.na(alone$estimate))) print_estimate(alone),
    `Without radiomics` = print_reference(rows), `With radiomics` = print_estimate(rows),
    Difference = print_gain(results, rows), p = print_p(rows$p)
  )
  traits <- protocol_traits("sound")
  note <- sentences(traits$interval_note, traits$comparison_note)
  finish_table(frame, results, note = note, grouped = 1)
}

#' @describeIn manuscript_tables Each hospital of discovery, scored by models fitted without it.
#' @export
table_hospitals <- function(results) {
  rows <- headline_rows(rows_of_keys(results$hospitals, compared_keys(results)), results)
  if (is.null(rows)) {
    return(NULL)
  }
  pooled <- is.na(rows$hospital)
  spread <- paste(print_number(rows$prediction_lower), "to", print_number(rows$prediction_upper))
  frame <- table_rows(
    Panel = paste0(endpoint_title(results, rows$endpoint), ": ", metric_label(rows$metric)),
    Model = configuration_label(results, rows), Hospital = ifelse(pooled, "Pooled", rows$hospital),
    `Events / n` = events_of(rows$events, rows$n), Estimate = print_estimate(rows),
    `In a new hospital` = ifelse(is.na(rows$prediction_lower), "", spread)
  )
  note <- sentences(
    "In brackets, 95% confidence intervals. Pooled by random effects; the range for a new hospital
    is the 95% prediction interval, which needs three hospitals."
  )
  finish_table(frame, results, note = note, grouped = 1)
}
