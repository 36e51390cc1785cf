metric_names <- c(
  auc = "AUC", auprc = "AUPRC", accuracy = "Accuracy", sensitivity = "Sensitivity",
  specificity = "Specificity", slope = "Calibration slope", intercept = "Calibration intercept",
  brier = "Brier score", c_index = "C-index", auc_t = "Time-dependent AUC"
)

# For an endpoint that the study gives no label.
endpoint_names <- c(
  os = "overall survival", dfs = "disease-free survival", pfs = "progression-free survival"
)

look_up_label <- function(codes, labels) {
  codes <- as.character(codes)
  found <- unname(labels[codes])
  found[is.na(found)] <- codes[is.na(found)]
  found
}

#' Names for print
#'
#' Turn the codes in a results folder into the words that tables and figures show. All are
#' vectorised, and return an unknown code as it is.
#'
#' @param model,voting,feature_set,endpoint,metric Values of the result columns of those names.
#' @param results A results folder, from [read_results()].
#' @return A character vector.
#' @examples
#' model_label(c("logit", "mlp_ga"), c("none", "soft"))
#' @name result_labels
#' @export
model_label <- function(model, voting = "none") {
  vote <- ifelse(voting == "none", "", paste0(", ", voting, " vote"))
  paste0(look_up_label(model, model_names), vote, recycle0 = TRUE)
}

#' @rdname result_labels
#' @export
feature_set_label <- function(feature_set) {
  look_up_label(feature_set, c(feature_set_names, background = "L-BKG", none = "None"))
}

#' @rdname result_labels
#' @export
metric_label <- function(metric) look_up_label(metric, metric_names)

#' @rdname result_labels
#' @export
endpoint_label <- function(results, endpoint) {
  endpoints <- results$run$endpoints
  labels <- as.character(endpoints$label)[seq_along(endpoints$name)]
  unnamed <- is.na(labels) | labels == endpoints$name
  labels[unnamed] <- look_up_label(endpoints$name[unnamed], endpoint_names)
  look_up_label(endpoint, stats::setNames(labels, endpoints$name))
}

# To open a heading or a sentence. A word with capitals of its own, such as pCR, stays as it is.
endpoint_title <- function(results, endpoint) {
  sub("^([a-z])(?=[a-z]*(?: |$))", "\\U\\1", endpoint_label(results, endpoint), perl = TRUE)
}

# "RATIO, pruned", for rows with the KEY columns; empty for models without radiomics.
features_label <- function(keys) {
  label <- paste0(feature_set_label(keys$feature_set), ifelse(keys$reduced, ", pruned", ", full"))
  ifelse(keys$feature_set == "none", "", label)
}

# "Random forest; RATIO, pruned".
configuration_label <- function(keys) {
  features <- features_label(keys)
  paste0(model_label(keys$model, keys$voting), ifelse(nzchar(features), "; ", ""), features)
}
