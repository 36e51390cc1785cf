# Finding rows in the result files. Where there are none, the answer is NULL.

# The rows of `frame` whose named columns hold one of the given values; NULL if there are none.
rows_where <- function(frame, ...) {
  if (is.null(frame)) {
    return(NULL)
  }
  wanted <- list(...)
  keep <- rep(TRUE, nrow(frame))
  for (column in names(wanted)) keep <- keep & frame[[column]] %in% wanted[[column]]
  if (any(keep)) frame[keep, , drop = FALSE]
}

# The rows of `frame` that belong to the configurations in `keys`, in the order of `keys`.
rows_of_keys <- function(frame, keys) {
  if (is.null(frame) || is.null(keys)) {
    return(NULL)
  }
  identify <- function(rows) do.call(paste, c(unname(rows[key_columns]), sep = "\r"))
  position <- match(identify(frame), identify(keys))
  if (any(!is.na(position))) frame[order(position, na.last = NA), , drop = FALSE]
}

stack_rows <- function(items, make, ...) do.call(rbind, lapply(items, make, ...))

each_row <- function(frame) lapply(seq_len(NROW(frame)), function(i) frame[i, , drop = FALSE])

# Rows in the study's own order of endpoints and cohorts, and otherwise as they came.
in_study_order <- function(rows, results) {
  if (is.null(rows)) {
    return(NULL)
  }
  place <- function(column, names) match(rows[[column]] %||% rep(NA, nrow(rows)), names)
  run <- results$run
  rows[order(place("endpoint", run$endpoints$name), place("cohort", run$cohorts$name)), ]
}

# The configurations that selection.csv marks in `column`.
marked_keys <- function(results, column, protocol, endpoint = results$run$endpoints$name) {
  rows <- rows_where(results$selection, protocol = protocol, endpoint = endpoint)
  if (any(rows[[column]] %in% TRUE)) in_study_order(rows[rows[[column]] %in% TRUE, ], results)
}

# One row of performance.csv for each row of `keys`; all gaps where there is none.
performance_of <- function(results, keys, cohort, metric = "auc") {
  identify <- function(rows, cohort, metric) {
    do.call(paste, c(unname(rows[key_columns]), list(cohort, metric, sep = "\r")))
  }
  all <- results$performance
  all[match(identify(keys, cohort, metric), identify(all, all$cohort, all$metric)), ]
}


# The key of `base`, `radiomic`, `combined`, `size` or `clinical`, not that of one feature set.
fixed_keys <- function(results, model, endpoint = results$run$endpoints$name) {
  rows_where(
    results$selection,
    protocol = "sound", endpoint = endpoint, model = model, feature_set = c("all", "none")
  )
}

# The models that the main text sets side by side: the baseline, the radiomic one, the frozen one.
compared_keys <- function(results, endpoint = results$run$endpoints$name) {
  protocol <- main_protocol(results)
  keys <- rbind(
    fixed_keys(results, "base", endpoint) %||% fixed_keys(results, c("size", "clinical"), endpoint),
    fixed_keys(results, "radiomic", endpoint) %||%
      marked_keys(results, "explained", protocol, endpoint),
    fixed_keys(results, "combined", endpoint), marked_keys(results, "selected", protocol, endpoint)
  )
  in_study_order(unique(keys), results)
}

# The rows whose metric is their endpoint's first: the C-index where it has times, or the AUC.
headline_rows <- function(rows, results) {
  if (!is.null(rows)) {
    keep <- rows$metric == headline_metric(results, rows$endpoint, rows$protocol)
    if (any(keep)) in_study_order(rows[keep, ], results)
  }
}

# The rows of the test cohorts, which judge a model wherever there is one; or those of discovery.
judging_rows <- function(rows, results) {
  rows <- rows_where(rows, cohort = cohorts_in_role(results, "validation")) %||% rows
  in_study_order(rows, results)
}

# A column of run.json's table of endpoints, such as `horizon` or `competing`.
of_endpoint <- function(results, endpoint, column) {
  endpoints <- results$run$endpoints
  (endpoints[[column]] %||% NA)[match(endpoint, endpoints$name)]
}

models_run <- function(results, protocol = protocols_run(results)) {
  unique(rows_where(results$performance, protocol = protocol)$model)
}

cohorts_in_role <- function(results, role) {
  cohorts <- results$run$cohorts
  cohorts$name[cohorts$role == role]
}

is_synthetic_study <- function(results) isTRUE(results$run$settings$synthetic)

has_test_cohort <- function(results) length(cohorts_in_role(results, "validation")) > 0

is_internal <- function(results, cohort) {
  cohort %in% results$run$cohorts$name[results$run$cohorts$internal %in% TRUE]
}

is_external <- function(results, cohort) {
  cohort %in% cohorts_in_role(results, "validation") & !is_internal(results, cohort)
}

# The results of some endpoints and cohorts. Their order, colours and labels stay the study's.
narrow_results <- function(results, endpoint = NULL, cohort = NULL) {
  wanted <- Filter(Negate(is.null), list(endpoint = endpoint, cohort = cohort))
  for (column in names(wanted)) {
    known <- results$run[[paste0(column, "s")]]$name
    if (!length(wanted[[column]]) || !all(wanted[[column]] %in% known)) {
      stop_input("`", column, "` must be among: ", toString(known), ".")
    }
    for (stem in setdiff(names(Filter(is.data.frame, results)), c("cohort", "flow"))) {
      if (column %in% names(results[[stem]])) {
        results[[stem]] <- do.call(rows_where, c(list(results[[stem]]), wanted[column]))
      }
    }
  }
  results
}

# `frame`, with those of these columns that it lacks.
with_defaults <- function(frame, ...) {
  if (!is.null(frame)) {
    absent <- setdiff(...names(), names(frame))
    frame[absent] <- list(...)[absent]
  }
  frame
}
