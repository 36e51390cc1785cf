#' The results of a small synthetic study
#'
#' What [run_study()] gave for 60 discovery and 40 validation patients whose features and outcomes
#' were drawn at random. Their hazard of recurrence rises with the lesion-to-liver ratio of
#' variances. The study file and its tables are in
#' `system.file("extdata", "study", package = "crlmrad")`.
#'
#' @return Results, as [read_results()] gives them, without the frozen models.
#' @examples
#' example_results()
#' @export
example_results <- function() {
  read_results(system.file("extdata", "results", package = "crlmrad", mustWork = TRUE))
}
