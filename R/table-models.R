performance_metrics <- c(
  "c_index", "uno_c", "auc", "auprc", "accuracy", "sensitivity", "specificity"
)

#' @describeIn manuscript_tables Each model's search and its ranges.
#' @export
table_searches <- function(results) {
  space <- results$search_space
  rows <- stack_rows(unique(space$model), function(model) {
    own <- rows_where(space, model = model)
    tuned <- !is.na(own$parameter)
    ranges <- paste0(own$parameter[tuned], ": ", own$range[tuned], collapse = "; ")
    table_rows(
      Model = model_label(model, results = results), Library = own$library[1],
      Search = own$strategy[1],
      Candidates = print_count(own$candidates[1]), Ranges = if (any(tuned)) ranges else "none"
    )
  })
  note <- "MLP, multilayer perceptron; LDA, linear discriminant analysis."
  finish_table(rows, results, note = note)
}

#' @describeIn manuscript_tables All metrics of the selected model of each endpoint.
#' @export
table_selected <- function(results, protocol = main_protocol(results)) {
  selected <- marked_keys(results, "selected", protocol)
  rows <- in_study_order(rows_of_keys(results$performance, selected), results)
  if (is.null(rows)) {
    return(NULL)
  }
  frame <- table_rows(
    Panel = key_heading(results, rows), Cohort = cohort_heading(results, rows$cohort),
    Metric = metric_label(rows$metric), `Events / n` = events_of(rows$events, rows$n),
    `Event rate` = print_number(rows$event_rate), Estimate = print_estimate(rows),
    `Corrected for selection` = if (any(!is.na(rows$estimate_corrected))) print_corrected(rows)
  )
  note <- sentences(
    interval_note(results, protocol),
    "A model that knows nothing has an AUC of 0.5 and an AUPRC near the event rate.",
    if ("c_index" %in% rows$metric) "The C-index counts all events; the rest are at the horizon."
  )
  finish_table(frame, results, protocol, note, grouped = 1)
}

#' @describeIn manuscript_tables The C-index or AUC of every configuration in every cohort.
#' @export
table_configurations <- function(results, protocol = main_protocol(results)) {
  auc <- headline_rows(rows_where(results$performance, protocol = protocol), results)
  if (is.null(auc)) {
    return(NULL)
  }
  cohorts <- intersect(results$run$cohorts$name, auc$cohort)
  keys <- rows_where(auc, cohort = cohorts[1])
  keys <- in_study_order(keys[order(-keys$estimate), ], results)
  cells <- lapply(cohorts, function(cohort) {
    print_estimate(performance_of(results, keys, cohort, keys$metric))
  })
  frame <- cbind(
    table_rows(
      Panel = paste0(endpoint_title(results, keys$endpoint), ": ", metric_label(keys$metric)),
      Model = paste0(
        model_label(keys$model, keys$voting, results), ifelse(keys$selected, " *", "")
      ),
      Features = features_label(results, keys)
    ),
    stats::setNames(cells, cohort_heading(results, cohorts))
  )
  note <- sentences("* The final model.", protocol_traits(protocol)$interval_note)
  finish_table(frame, results, protocol, note)
}

# The discovery AUCs of the configurations that both protocols fitted.
optimism_pairs <- function(results) {
  discovery <- cohorts_in_role(results, "discovery")
  paper <- rows_where(results$performance, protocol = "paper", metric = "auc", cohort = discovery)
  if (length(protocols_run(results)) < 2) {
    return(NULL)
  }
  paper <- paper[paper$feature_set != "none", ]
  as_sound <- paper
  as_sound$protocol <- "sound"
  paper$sound <- performance_of(results, as_sound, discovery)$estimate
  rows_where(paper, sound = stats::na.omit(paper$sound))
}

optimism_note <- function(results) {
  if (any(results$run$endpoints$metric != "auc")) {
    "The sound AUC is at the horizon and allows for censoring; the paper's is of its own label."
  }
}

#' @describeIn manuscript_tables Discovery AUC under both protocols, averaged over each model's
#'   feature tables.
#' @export
table_optimism <- function(results) {
  pairs <- in_study_order(optimism_pairs(results), results)
  if (is.null(pairs)) {
    return(NULL)
  }
  frame <- stack_rows(each_row(unique(pairs[c("endpoint", "model", "voting")])), function(key) {
    own <- rows_where(pairs, endpoint = key$endpoint, model = key$model, voting = key$voting)
    table_rows(
      Endpoint = endpoint_title(results, key$endpoint),
      Model = model_label(key$model, key$voting, results),
      `Paper protocol` = print_number(mean(own$estimate)),
      `Sound protocol` = print_number(mean(own$sound)),
      Difference = print_number(mean(own$estimate - own$sound))
    )
  })
  finish_table(frame, results, "paper", optimism_note(results), grouped = 1)
}

#' @describeIn manuscript_tables Discrimination after shuffling the outcomes.
#' @export
table_control <- function(results) {
  control <- results$control
  if (is.null(control)) {
    return(NULL)
  }
  frame <- stack_rows(each_row(in_study_order(unique(control[key_columns]), results)), \(key) {
    auc <- rows_of_keys(control, key)$auc
    metric <- rows_of_keys(control, key)$metric[1]
    table_rows(
      Endpoint = endpoint_title(results, key$endpoint),
      Model = configuration_label(results, key), Metric = metric_label(metric),
      Shuffles = print_count(length(auc)),
      `Mean (range)` = print_interval(mean(auc), min(auc), max(auc)),
      `True outcomes` = print_number(
        performance_of(results, key, cohorts_in_role(results, "discovery"), metric)$estimate
      )
    )
  })
  note <- sentences(
    "Shuffled outcomes hold no signal: a mean well above 0.5 points to a leak.",
    if ("average" %in% models_run(results)) "An average is represented by its leading member."
  )
  finish_table(frame, results, control$protocol, note, grouped = 1)
}
