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

# `grouped` is the number of leading columns (after `Panel`) whose repeats print as blanks.
finish_table <- function(frame, results, protocol = NULL, note = NULL, grouped = 0) {
  if (!NROW(frame)) {
    return(NULL)
  }
  frame$Caveat <- caveat_text(results, protocol)
  rownames(frame) <- NULL
  structure(frame, note = note, grouped = grouped)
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

events_of <- function(events, n) paste0(print_count(events), "/", print_count(n))

# New patients have no discovery cohort to explain.
interval_note <- function(results, protocol) {
  if (is.null(results$run$model)) {
    protocol_traits(protocol)$interval_note
  } else {
    "In brackets, 95% confidence intervals."
  }
}
