#' Every table and figure of the manuscript, by name
#'
#' Those for which the results lack the data are left out. When both protocols ran, the `paper`
#' protocol's versions have names that end in `_paper`.
#'
#' @param results A results folder, from [read_results()].
#' @param checklists The folder of reporting checklists, `data/checklists` in the compendium.
#'   Without it the three checklist tables are left out.
#' @return A named list in the manuscript's order: of data frames (see [manuscript_tables]) from
#'   `list_tables()`, of ggplot or patchwork objects from `list_figures()`.
#' @examples
#' names(list_tables(example_results()))
#' @export
list_tables <- function(results, checklists = NULL) {
  make_exhibits(results, "Table", checklists)
}

#' @rdname list_tables
#' @export
list_figures <- function(results) make_exhibits(results, "Figure")

make_exhibits <- function(results, kind, checklists = NULL) {
  if (!inherits(results, "crlmrad_results")) {
    stop("`results` must come from read_results(), not a ", class(results)[1], ".", call. = FALSE)
  }
  wanted <- Filter(function(one) one$kind == kind, catalogue(results, checklists))
  made <- lapply(wanted, make_exhibit, results)
  Filter(Negate(is.null), stats::setNames(made, vapply(wanted, `[[`, "", "name")))
}

make_exhibit <- function(one, results) do.call(one$make, c(list(results), one$arguments))

# A table or figure. `make` names its function. Those of the main text have a fixed `number`, so
# that Table 3 is the same table in every study; the others stand in a `section` of the supplement.
exhibit <- function(make, caption, ..., number = NA, section = NA, suffix = NULL) {
  list(
    make = make, arguments = list(...), caption = caption, number = number, section = section,
    kind = if (startsWith(make, "table_")) "Table" else "Figure",
    name = paste(c(sub("^[a-z]+_", "", make), suffix), collapse = "_")
  )
}

catalogue <- function(results, checklists = NULL) {
  if (is.null(results$run$model)) {
    c(main_exhibits(results), supplement_exhibits(results, checklists))
  } else {
    validation_exhibits()
  }
}

in_section <- function(section, ...) {
  lapply(list(...), utils::modifyList, list(section = section, number = NA))
}

main_exhibits <- function(results) {
  c(
    list(
      exhibit("table_searches", "The models, and the search that tuned each.", number = 1),
      exhibit("table_cohorts", "Characteristics of the patients.", number = 2),
      exhibit("figure_workflow", "The workflow, with the counts of this study.", number = 1),
      exhibit("figure_regions", sentences(
        "The largest lesion (L-MAX) and the background liver (L-BKG) on the CT, in three planes."
      ), number = 2),
      exhibit("figure_features", sentences(
        "Radiomic features by class and image, and their Spearman correlation before and after",
        "pruning."
      ), number = 3)
    ),
    protocol_exhibits(results, main_protocol(results))
  )
}

protocol_exhibits <- function(results, protocol, suffix = NULL) {
  of_protocol <- function(...) exhibit(..., protocol = protocol, suffix = suffix)
  endpoints <- results$run$endpoints$name
  explanations <- lapply(seq_along(endpoints), function(i) {
    exhibit(
      "figure_explanation", explanation_caption(results, endpoints[i], protocol),
      endpoint = endpoints[i], protocol = protocol, number = 5 + i, suffix = c(endpoints[i], suffix)
    )
  })
  c(list(
    of_protocol("table_comparison", "Radiomic models against the baselines.", number = 3),
    of_protocol("table_cox", "Univariate Cox models of the leading features.", number = 4),
    of_protocol("figure_curves", sentences(
      "Receiver operating characteristic and precision-recall curves of the best models."
    ), number = 4),
    of_protocol("figure_comparison", sentences(
      "Radiomic against baseline models on five metrics, with 95% intervals."
    ), number = 5)
  ), explanations)
}

explanation_caption <- function(results, endpoint, protocol) {
  key <- marked_keys(results, "explained", protocol, endpoint)
  cox <- rows_where(results$cox, protocol = protocol, endpoint = endpoint)
  sentences(
    paste0(if (is.null(key)) endpoint_title(results, endpoint) else key_heading(results, key), "."),
    "SHAP values of the leading features in discovery; each point is a patient.",
    if (!is.null(cox)) "Hazard ratios are of high against low values.",
    if (any(cox$p < 0.1, na.rm = TRUE)) {
      "Kaplan-Meier curves are for up to three features with p < 0.1; the supplement has any more."
    }
  )
}
