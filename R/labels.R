metric_names <- c(
  auc = "AUC", auprc = "AUPRC", accuracy = "Accuracy", sensitivity = "Sensitivity",
  specificity = "Specificity", slope = "Calibration slope", intercept = "Calibration intercept",
  brier = "Brier score", c_index = "C-index", auc_t = "Time-dependent AUC", uno_c = "Uno's C",
  observed = "Observed risk", expected = "Mean predicted risk"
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
#' @param results A results folder, from [read_results()]. Models and feature sets take the labels
#'   that its run recorded; without it, those that this release knows.
#' @return A character vector.
#' @examples
#' model_label(c("logit", "mlp_ga"), c("none", "soft"))
#' @name result_labels
#' @export
model_label <- function(model, voting = "none", results = NULL) {
  vote <- ifelse(voting == "none", "", paste0(", ", voting, " vote"))
  labels <- c(registered_labels(results, "models"), model_names)
  paste0(look_up_label(model, labels), vote, recycle0 = TRUE)
}

#' @rdname result_labels
#' @export
feature_set_label <- function(feature_set, results = NULL) {
  labels <- c(registered_labels(results, "feature_sets"), feature_set_names)
  look_up_label(feature_set, c(labels, all = "All features", none = "None"))
}

registered_labels <- function(results, kind) {
  entries <- results$run$registry[[kind]]
  if (length(entries)) stats::setNames(entries$label, entries$name)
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
capitalised <- function(text) sub("^([a-z])(?=[a-z-]*(?:[ ,:]|$))", "\\U\\1", text, perl = TRUE)

endpoint_title <- function(results, endpoint) capitalised(endpoint_label(results, endpoint))

# What a risk is of. "The risk of overall survival" would say the opposite of what is meant.
event_label <- function(results, endpoint) {
  label <- endpoint_label(results, endpoint)
  events <- c(
    "overall survival|^os$" = "death", "progression.free|^pfs$" = "progression or death",
    "(disease|recurrence|relapse).free|^[dr]fs$" = "recurrence or death",
    "specific survival|^[cd]ss$" = "death from the disease"
  )
  found <- ifelse(grepl("surviv|.free$", label, TRUE), paste0("an event (", label, ")"), label)
  for (pattern in names(events)) found[grepl(pattern, label, TRUE)] <- events[[pattern]]
  found
}

# " by 24 months", or nothing for an endpoint with no horizon.
horizon_words <- function(results, endpoint, preposition = "by") {
  months <- of_endpoint(results, endpoint, "horizon")
  ifelse(is.na(months), "", paste("", preposition, print_significant(months), "months"))
}

# "RATIO, pruned", for rows with the KEY columns; empty where the model's name says it all.
features_label <- function(results, keys) {
  fixed <- keys$model %in% c("radiomic", "combined")
  pruning <- ifelse(keys$reduced, ", pruned", ifelse(fixed, "", ", full"))
  label <- paste0(feature_set_label(keys$feature_set, results), pruning)
  ifelse(keys$feature_set == "none" | fixed & keys$feature_set == "all", "", label)
}

# "Random forest; RATIO, pruned".
configuration_label <- function(results, keys) {
  features <- features_label(results, keys)
  paste0(
    model_label(keys$model, keys$voting, results), ifelse(nzchar(features), "; ", ""), features
  )
}

# "Recurrence: Random forest; RATIO, pruned".
key_heading <- function(results, keys) {
  paste0(endpoint_title(results, keys$endpoint), ": ", configuration_label(results, keys))
}

fixed_model_words <- c(
  base = "the base model", radiomic = "the radiomic score", combined = "the combined model",
  size = "lesion size", clinical = "the clinical model"
)

# A model as a sentence names it.
model_words <- function(results, keys) {
  named <- keys$model %in% names(fixed_model_words) & keys$feature_set %in% c("all", "none")
  other <- paste0("the model \u201c", configuration_label(results, keys), "\u201d")
  unname(ifelse(named, fixed_model_words[keys$model], other))
}

cohort_role <- function(results, cohort) {
  role <- results$run$cohorts$role[match(cohort, results$run$cohorts$name)]
  ifelse(is_internal(results, cohort) & role == "validation", "internal test", role)
}

cohort_heading <- function(results, cohort) {
  role <- cohort_role(results, cohort)
  ifelse(is.na(role) | tolower(cohort) == role, cohort, paste0(cohort, " (", role, ")"))
}

# A cohort named for its role gets a capital, where it opens a title or a cell.
with_capital_role <- function(text) {
  ifelse(text %in% c("discovery", "validation"), capitalised(text), text)
}

cohort_title <- function(results, cohort) with_capital_role(cohort_heading(results, cohort))

# "the validation cohort", with its name only where another has the same role.
cohort_words <- function(results, cohort) {
  role <- cohort_role(results, cohort)
  roles <- cohort_role(results, results$run$cohorts$name)
  paste0("the ", role, " cohort", ifelse(role %in% roles[duplicated(roles)], paste("", cohort), ""))
}
