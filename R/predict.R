#' Predict new patients' risk with a frozen model
#'
#' Calls `crlmrad predict`, so the Python package must be installed: see [run_study()]. The risks
#' are for research use.
#'
#' @param model A frozen model's folder, such as `results/models/recurrence`.
#' @param newdata A data frame or file of features, laid out as in training; a folder of DICOM; or
#'   a CSV of `patient,image,liver,lesions`.
#' @param clinical The patients' clinical table, as a data frame or a file. Without it, a combined
#'   model gives the risk from its radiomic score alone. With outcomes in it, it is validated.
#' @param liver,lesions Patterns that pick the structures in images.
#' @param out A folder in which to keep the explanations and the validation report. By default
#'   they are discarded.
#' @param ... Further options of `crlmrad predict`, such as `segment_liver = "missing"` or
#'   `set = "scale: {size: 0.1}"`.
#' @return A data frame with one row for each patient: `patient`, `risk` and the other columns of
#'   `predictions.csv`.
#' @examples
#' \dontrun{
#' predict(read_results("results"), "new-features.csv", endpoint = "recurrence")
#' predict_risk("models/recurrence", "dicom", liver = "Liver", lesions = "GTV*", out = "new")
#' }
#' @export
predict_risk <- function(model, newdata, clinical = NULL, liver = NULL, lesions = NULL,
                         out = NULL, ...) {
  scratch <- withr::local_tempdir()
  if (is.null(out)) out <- file.path(scratch, "out")
  if (is.data.frame(newdata)) newdata <- write_exactly(newdata, file.path(scratch, "newdata.csv"))
  if (is.data.frame(clinical)) {
    clinical <- write_exactly(clinical, file.path(scratch, "clinical.csv"))
  }
  if (!is.null(clinical)) clinical <- one_path(clinical)
  further <- list(...)
  names(further) <- gsub("_", "-", names(further))
  run_command(
    "predict", c(one_path(model), one_path(newdata)),
    c(list(out = one_path(out), clinical = clinical, liver = liver, lesions = lesions), further)
  )
  read_result_csv(file.path(out, "predictions.csv"))
}

#' @rdname predict_risk
#' @param object Results, from [read_results()] or [run_study()].
#' @param endpoint Whose model to use. It may be left out if the study has only one endpoint.
#' @exportS3Method stats::predict
predict.crlmrad_results <- function(object, newdata, endpoint = NULL, ...) {
  predict_risk(file.path(object$path, "models", one_endpoint(object, endpoint)), newdata, ...)
}

one_endpoint <- function(results, endpoint) {
  known <- results$run$endpoints$name
  if (is.null(endpoint)) endpoint <- known
  if (length(endpoint) != 1 || !endpoint %in% known) {
    stop_input("`endpoint` must be one of: ", toString(known), ".")
  }
  endpoint
}

# write.csv() keeps 15 digits, which can move a value across a tree's split.
write_exactly <- function(frame, file) {
  doubles <- vapply(frame, function(column) is.double(column) && is.numeric(column), logical(1))
  frame[doubles] <- lapply(frame[doubles], function(x) ifelse(is.na(x), NA, sprintf("%.17g", x)))
  utils::write.csv(frame, file, row.names = FALSE, na = "", fileEncoding = "UTF-8")
  file
}
