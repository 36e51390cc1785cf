#' The tables of the manuscript
#'
#' Each function returns a data frame of formatted text, as the manuscript prints it, or `NULL`
#' when the results lack its data. The unrounded numbers are in `results` itself.
#'
#' A `Panel` column divides a table into parts. A `Caveat` column is there when the data are
#' synthetic or the numbers come from the optimistic `paper` protocol. The footnote is in the
#' attribute `note`.
#'
#' @param results A results folder, from [read_results()].
#' @param protocol `"sound"` or `"paper"`. By default `"sound"`, if it ran.
#' @return A data frame, or `NULL`.
#' @seealso [list_tables()] for all of them at once.
#' @examples
#' table_selected(example_results())
#' @name manuscript_tables
NULL

table_rows <- function(...) {
  data.frame(Filter(Negate(is.null), list(...)), check.names = FALSE, row.names = NULL)
}

stack_rows <- function(items, make, ...) do.call(rbind, lapply(items, make, ...))

each_row <- function(frame) lapply(seq_len(NROW(frame)), function(i) frame[i, , drop = FALSE])

caveat_text <- function(results, protocol = NULL) {
  sentences(
    if (is_synthetic_study(results)) "Synthetic data.",
    if ("paper" %in% protocol) "Paper protocol: its estimates are optimistic."
  )
}

# `grouped` is the number of leading columns (after `Panel`) whose repeats print as blanks.
finish_table <- function(frame, results, protocol = NULL, note = NULL, grouped = 0) {
  if (!NROW(frame)) {
    return(NULL)
  }
  frame$Caveat <- caveat_text(results, protocol)
  rownames(frame) <- NULL
  structure(frame, note = note, grouped = grouped)
}

# Rows in the study's own order of endpoints and cohorts, and otherwise as they came.
in_study_order <- function(rows, results) {
  if (is.null(rows)) {
    return(NULL)
  }
  place <- function(column, names) match(rows[[column]] %||% rep(NA, nrow(rows)), names)
  run <- results$run
  rows[order(place("endpoint", run$endpoints$name), place("cohort", run$cohorts$name)), ]
}

cohort_heading <- function(results, cohort) {
  role <- results$run$cohorts$role[match(cohort, results$run$cohorts$name)]
  ifelse(is.na(role) | tolower(cohort) == role, cohort, paste0(cohort, " (", role, ")"))
}

# "Recurrence: Random forest; RATIO, pruned".
key_heading <- function(results, keys) {
  paste0(endpoint_title(results, keys$endpoint), ": ", configuration_label(keys))
}

# The configurations that selection.csv marks in `column`.
marked_keys <- function(results, column, protocol, endpoint = results$run$endpoints$name) {
  rows <- rows_where(results$selection, protocol = protocol, endpoint = endpoint)
  if (any(rows[[column]] %in% TRUE)) in_study_order(rows[rows[[column]] %in% TRUE, ], results)
}

# One row for each configuration and cohort, with a column for each metric.
spread_metrics <- function(rows, metrics) {
  identity <- do.call(paste, c(unname(rows[c(key_columns, "cohort")]), sep = "\r"))
  cells <- lapply(metrics, function(metric) {
    of_metric <- rows$metric == metric
    print_estimate(rows[of_metric, ][match(unique(identity), identity[of_metric]), ])
  })
  list(
    keys = rows[!duplicated(identity), ],
    cells = do.call(table_rows, stats::setNames(cells, metric_label(metrics)))
  )
}

interval_note <- function(protocol) {
  if (protocol == "paper") {
    "In brackets, 95% t intervals over folds. Discovery rows include those made by SMOTE."
  } else {
    "In brackets, 95% confidence intervals. Discovery values are from out-of-fold predictions."
  }
}

unstable_features <- function(results) {
  unique(rows_where(results$importance, feature_set = "ratio", unstable_ratio = TRUE)$feature)
}

flag_unstable <- function(results, rows) {
  unstable <- rows$feature_set == "ratio" & rows$feature %in% unstable_features(results)
  paste0(rows$feature, ifelse(unstable, " \u2020", ""))
}

unstable_note <- function(features) {
  if (any(endsWith(features, "\u2020"))) {
    paste(
      "\u2020 Unstable ratio: its denominator changes sign between patients,",
      "so its value can be an artefact of dividing by nearly zero."
    )
  }
}
