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

# A table or figure. `make` names its function. One with no `section` stands in the main text, and
# is counted on unless it has a fixed `number`. One that is not `printed` is offered in R alone.
exhibit <- function(make, caption, ..., number = NA, section = NA, suffix = NULL, printed = TRUE) {
  list(
    make = make, arguments = list(...), caption = caption, number = number, section = section,
    kind = if (startsWith(make, "table_")) "Table" else "Figure", printed = printed,
    name = paste(c(sub("^[a-z]+_", "", make), suffix), collapse = "_")
  )
}

catalogue <- function(results, checklists = NULL) {
  if (is.null(results$run$model)) {
    c(protocol_traits(main_protocol(results))$exhibits(results), closing_exhibits(checklists))
  } else {
    validation_exhibits(results)
  }
}

printed_exhibits <- function(results, kind, checklists = NULL) {
  Filter(function(one) one$kind == kind && one$printed, catalogue(results, checklists))
}

# Each argument is an exhibit, or a list of them.
exhibit_list <- function(...) {
  do.call(c, lapply(list(...), function(one) if (is.null(one[["make"]])) one else list(one)))
}

in_section <- function(section, ...) {
  lapply(exhibit_list(...), utils::modifyList, list(section = section, number = NA))
}

in_r_alone <- function(...) lapply(exhibit_list(...), utils::modifyList, list(printed = FALSE))
