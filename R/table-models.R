performance_metrics <- c("auc", "auprc", "accuracy", "sensitivity", "specificity")

#' @describeIn manuscript_tables Table 1: each model's search and its ranges.
#' @export
table_searches <- function(results) {
  space <- results$search_space
  rows <- stack_rows(unique(space$model), function(model) {
    own <- rows_where(space, model = model)
    tuned <- !is.na(own$parameter)
    ranges <- paste0(own$parameter[tuned], ": ", own$range[tuned], collapse = "; ")
    table_rows(
      Model = model_label(model), Library = own$library[1], Search = own$strategy[1],
      Candidates = print_count(own$candidates[1]), Ranges = if (any(tuned)) ranges else "none"
    )
  })
  note <- "MLP, multilayer perceptron; LDA, linear discriminant analysis."
  finish_table(rows, results, note = note)
}

#' @describeIn manuscript_tables All five metrics of the selected model of each endpoint.
#' @export
table_selected <- function(results, protocol = main_protocol(results)) {
  selected <- marked_keys(results, "selected", protocol)
  rows <- in_study_order(rows_of_keys(results$performance, selected), results)
  if (is.null(rows)) {
    return(NULL)
  }
  frame <- table_rows(
    Panel = key_heading(results, rows), Cohort = cohort_heading(results, rows$cohort),
    `Events / rows` = paste(print_count(rows$events), "/", print_count(rows$n)),
    `Event rate` = print_number(rows$event_rate), Metric = metric_label(rows$metric),
    Estimate = print_estimate(rows),
    `Corrected for selection` = if (any(!is.na(rows$estimate_corrected))) print_corrected(rows)
  )
  note <- sentences(
    if (length(cohorts_in_role(results, "discovery"))) {
      interval_note(protocol)
    } else {
      "In brackets, 95% confidence intervals."
    },
    "A model that knows nothing has an AUC of 0.5 and an AUPRC near the event rate."
  )
  finish_table(frame, results, protocol, note, grouped = 3)
}

#' @describeIn manuscript_tables The AUC of every configuration in every cohort.
#' @export
table_configurations <- function(results, protocol = main_protocol(results)) {
  auc <- rows_where(results$performance, protocol = protocol, metric = "auc")
  if (is.null(auc)) {
    return(NULL)
  }
  cohorts <- intersect(results$run$cohorts$name, auc$cohort)
  keys <- rows_where(auc, cohort = cohorts[1])
  keys <- in_study_order(keys[order(-keys$estimate), ], results)
  cells <- lapply(cohorts, function(cohort) print_auc_of(results, keys, cohort))
  frame <- cbind(
    table_rows(
      Panel = endpoint_title(results, keys$endpoint),
      Model = paste0(model_label(keys$model, keys$voting), ifelse(keys$selected, " *", "")),
      Features = features_label(keys)
    ),
    stats::setNames(cells, cohort_heading(results, cohorts))
  )
  finish_table(frame, results, protocol, sentences("* Selected.", interval_note(protocol)))
}

# One row of performance.csv for each row of `keys`; all gaps where there is none.
performance_of <- function(results, keys, cohort, metric = "auc") {
  identify <- function(rows, cohort, metric) {
    do.call(paste, c(unname(rows[key_columns]), list(cohort, metric, sep = "\r")))
  }
  all <- results$performance
  all[match(identify(keys, cohort, metric), identify(all, all$cohort, all$metric)), ]
}

print_auc_of <- function(results, keys, cohort) {
  print_estimate(performance_of(results, keys, cohort))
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
      Endpoint = endpoint_title(results, key$endpoint), Model = model_label(key$model, key$voting),
      `Paper protocol` = print_number(mean(own$estimate)),
      `Sound protocol` = print_number(mean(own$sound)),
      Difference = print_number(mean(own$estimate - own$sound))
    )
  })
  finish_table(frame, results, "paper", grouped = 1)
}

#' @describeIn manuscript_tables The AUC after shuffling the outcomes.
#' @export
table_control <- function(results) {
  control <- results$control
  if (is.null(control)) {
    return(NULL)
  }
  frame <- stack_rows(each_row(in_study_order(unique(control[key_columns]), results)), \(key) {
    auc <- rows_of_keys(control, key)$auc
    table_rows(
      Endpoint = endpoint_title(results, key$endpoint), Protocol = key$protocol,
      Model = configuration_label(key), Shuffles = print_count(length(auc)),
      `Mean AUC (range)` = print_interval(mean(auc), min(auc), max(auc)),
      `AUC, true outcomes` = print_number(
        performance_of(results, key, cohorts_in_role(results, "discovery"))$estimate
      )
    )
  })
  note <- sentences(
    "Shuffled outcomes hold no signal: a mean well above 0.5 points to a leak.",
    "An average of models is represented by its leading member."
  )
  finish_table(frame, results, control$protocol, note, grouped = 1)
}
