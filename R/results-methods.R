#' Print, summarise and plot results
#'
#' `print()` says what was run and what the folder holds. `summary()` gives the selected model of
#' each endpoint with its AUC and C-index by cohort, and prints the verdict on radiomics.
#' `plot()` returns one figure of the manuscript, to print or restyle.
#'
#' @param x,object Results, from [read_results()] or [run_study()].
#' @param protocol `"sound"` or `"paper"`. By default `"sound"`, if it ran.
#' @param which A figure's name, as in [list_figures()]: `"curves"`, `"comparison"`,
#'   `"explanation_<endpoint>"`, `"calibration"`, `"risk_groups"` and so on. By default the curves,
#'   or for an external validation the calibration.
#' @param ... For `plot()`, `endpoint` and `cohort`, to draw only those.
#' @return From `summary()`, a data frame of unrounded numbers with a row for each endpoint and
#'   cohort: `endpoint`, `model`, `cohort`, `n`, `events`, `auc`, its 95% limits `lower` and
#'   `upper`, and in discovery `auc_corrected` for the model's having been chosen from many;
#'   then `c_index`, `c_index_lower` and `c_index_upper`, for an endpoint with times. From
#'   `plot()`, a ggplot or patchwork object. From `print()`, `x`, invisibly.
#' @examples
#' results <- example_results()
#' results
#' summary(results)
#' plot(results, "decision")
#' @name results_methods
#' @export
print.crlmrad_results <- function(x, ...) {
  run <- x$run
  cohorts <- paste0(cohort_heading(x, run$cohorts$name), ", ", counted(run$cohorts$n, "patient"))
  fields <- Filter(nzchar, c(
    Cohorts = paste(cohorts, collapse = "; "), Endpoints = toString(run$endpoints$name),
    Protocols = toString(protocols_run(x)),
    `Data frames` = toString(names(Filter(is.data.frame, x)))
  ))
  writeLines(c(
    paste("crlmrad results:", run$settings$title),
    formatDL(names(fields), fields, style = "list", indent = 2), caveat_text(x, protocols_run(x))
  ))
  invisible(x)
}

#' @rdname results_methods
#' @export
summary.crlmrad_results <- function(object, protocol = main_protocol(object), ...) {
  if (!isTRUE(protocol %in% protocols_run(object))) {
    stop_input("`protocol` must be one that ran: ", toString(protocols_run(object)), ".")
  }
  rows <- rows_where(object$performance, protocol = protocol, metric = "auc", selected = TRUE)
  rows <- in_study_order(rows, object)
  concordance <- performance_of(object, rows, rows$cohort, "c_index")
  judged <- if (protocol_traits(protocol)$gives_verdict && is.null(object$run$model)) {
    unique(rows$endpoint)
  }
  verdicts <- vapply(judged, function(endpoint) {
    paste0(endpoint_label(object, endpoint), ": ", endpoint_verdict(object, endpoint), ".")
  }, character(1))
  structure(
    data.frame(
      endpoint = rows$endpoint, model = configuration_label(object, rows),
      rows[c("cohort", "n", "events")], auc = rows$estimate, rows[c("lower", "upper")],
      auc_corrected = as.double(rows$estimate_corrected %||% NA), c_index = concordance$estimate,
      c_index_lower = concordance$lower, c_index_upper = concordance$upper, row.names = NULL
    ),
    notes = c(unname(verdicts), caveat_text(object, protocol)),
    class = c("crlmrad_summary", "data.frame")
  )
}

#' @export
print.crlmrad_summary <- function(x, digits = 3, ...) {
  print(
    Filter(function(column) !all(is.na(column)), as.data.frame(x)), digits = digits,
    row.names = FALSE
  )
  writeLines(strwrap(c("", attr(x, "notes")), exdent = 2))
  invisible(x)
}

#' @rdname results_methods
#' @export
plot.crlmrad_results <- function(x, which = NULL, ...) {
  figures <- Filter(function(one) one$kind == "Figure", catalogue(x))
  names(figures) <- vapply(figures, `[[`, "", "name")
  which <- which %||% intersect(c("curves", "calibration"), names(figures))[1]
  if (!is.character(which) || !isTRUE(which %in% names(figures))) {
    stop_input("`which` must be one of: ", toString(names(figures)), ".")
  }
  wanted <- figures[[which]]
  if (length(unknown <- setdiff(...names(), names(formals(wanted$make))))) {
    stop_input("The figure `", which, "` takes no ", quote_names(unknown), ".")
  }
  wanted$arguments[...names()] <- list(...)
  figure <- make_exhibit(wanted, x)
  figure %||% stop_input("These results lack the data for the figure `", which, "`.")
}
