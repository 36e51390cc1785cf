# Clinical columns and model terms in words: the study's `labels`, or else their own names.

built_in_columns <- c(
  score = "radiomic score", size = "lesion size", lmax_ml = "volume of the largest lesion (ml)",
  lesion_count = "number of lesions", total_lesion_ml = "total lesion volume (ml)"
)

column_label <- function(results, column) {
  vapply(column, function(name) {
    given <- results$run$settings$labels[[name]][["label"]]
    if (!is.null(given) || !grepl("^[[:alnum:]]+(_[[:alnum:]]+)*$", name)) return(given %||% name)
    gsub("_", " ", sub("_(mm|cm|ml|kg|years|months)$", " (\\1)", name))
  }, character(1), USE.NAMES = FALSE)
}

value_labels <- function(results, column) unlist(results$run$settings$labels[[column]][["values"]])

# The study file may write a value as 1 or 1.0, and as Male or male.
value_label <- function(results, column, values) {
  labels <- value_labels(results, column)
  comparable <- function(text) sub("^(-?[0-9]+)[.]0*$", "\\1", tolower(text))
  found <- unname(labels)[match(comparable(values), comparable(names(labels)))]
  if (length(labels)) ifelse(is.na(found), as.character(values), found) else as.character(values)
}

# A term of equation.csv or adjusted.csv is a column, or `column=level`. Either may hold an "=".
term_parts <- function(results, rows) {
  # The results of new patients do not list the predictors.
  columns <- unlist(results$run$settings$clinical_predictors) %||% sub("(.)=.*", "\\1", rows$term)
  columns <- columns[order(-nchar(columns))]
  stack_rows(each_row(rows), function(row) {
    owner <- if (row$source == "clinical" && !row$term %in% columns) {
      Find(function(name) startsWith(row$term, paste0(name, "=")), columns)
    }
    column <- owner %||% row$term
    ours <- row$source != "clinical" && column %in% names(built_in_columns) &&
      is.null(results$run$settings$labels[[column]])
    data.frame(
      column, level = if (is.null(owner)) NA else substring(row$term, nchar(owner) + 2),
      label = capitalised(if (ours) built_in_columns[[column]] else column_label(results, column))
    )
  })
}

is_yes_no <- function(values) {
  length(values) > 0 && !is.character(values) && all(values %in% c(0, 1, NA))
}

# The values of a numeric predictor that the study puts into words, such as 1 and 2 for sex.
coded_values <- function(results, column) {
  values <- results$cohort[[column]]
  if (is.numeric(values) && length(value_labels(results, column))) sort(unique(values))
}

# "Sex: Male", "Bilobar disease: yes" or "Age".
term_label <- function(results, rows) {
  vapply(each_row(term_parts(results, rows)), function(part) {
    level <- if (is.na(part$level) && is_yes_no(results$cohort[[part$column]])) 1 else part$level
    if (is.na(level)) part$label else paste0(part$label, ": ", level_label(results, part, level))
  }, character(1))
}

level_label <- function(results, part, level) {
  label <- value_label(results, part$column, level)
  if (is.na(part$level)) look_up_label(label, c(`0` = "no", `1` = "yes")) else label
}

# The level of a categorical predictor that has no term, and that the others are set against.
reference_level <- function(results, column, levels) {
  discovery <- rows_where(results$cohort, cohort = cohorts_in_role(results, "discovery"))
  seen <- unique(stats::na.omit(as.character(discovery[[column]])))
  in_words(value_label(results, column, seen[!tolower(seen) %in% tolower(levels)]), "or")
}
