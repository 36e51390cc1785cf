#' @describeIn manuscript_tables Cox models of the features that SHAP ranks highest.
#' @export
table_cox <- function(results, protocol = main_protocol(results)) {
  rows <- in_study_order(rows_where(results$cox, protocol = protocol), results)
  if (is.null(rows)) {
    return(NULL)
  }
  tested <- !all(rows$in_sample & is.na(rows$p))
  frame <- table_rows(
    Panel = paste0(
      endpoint_title(results, rows$endpoint), ": ", explained_set(results, rows), "features in ",
      cohort_heading(results, rows$cohort)
    ),
    Feature = listed_features(results, rows),
    Cutpoint = vapply(each_row(rows), cutpoint_text, character(1), results),
    `High / low` = paste(print_count(rows$n_high), "/", print_count(rows$n_low)),
    `HR, high against low` = print_hazard_ratio(rows$hr, rows$lower, rows$upper),
    p = if (tested) print_p(rows$p), `Adj. p` = if (tested) print_p(rows$p_adjusted),
    `HR per SD` = print_hazard_ratio(rows$hr_per_sd, rows$lower_per_sd, rows$upper_per_sd),
    `PH p` = print_p(rows$p_ph)
  )
  note <- sentences(
    "Features are in SHAP order. HR, hazard ratio (95% confidence interval); high is strictly",
    "above the cutpoint found in discovery; SD, standard deviation in discovery; Adj. p, adjusted",
    "for the features tested; PH p, test of proportional hazards.",
    in_sample_note(rows),
    if (protocol_traits(protocol)$uses_times && any(results$run$endpoints$competing)) {
      "Where deaths compete, the ratios are cause-specific."
    },
    unstable_note(frame$Feature)
  )
  finish_table(frame, results, protocol, note)
}

# "RATIO " where the explained model reads that set alone.
explained_set <- function(results, rows) {
  keys <- marked_keys(results, "explained", rows$protocol[1])
  set <- keys$feature_set[match(rows$endpoint, keys$endpoint)]
  ifelse(set %in% c("all", NA), "", paste0(feature_set_label(set, results), " "))
}

cutpoint_text <- function(cox, results) {
  print_cutpoint(cox$cutpoint, results$features[[cox$feature_set]][[cox$feature]])
}

top_features <- function(results, protocol, endpoint = results$run$endpoints$name) {
  ranks <- seq_len(results$run$design$top_features)
  rows <- rows_where(results$importance, protocol = protocol, endpoint = endpoint, rank = ranks)
  # A sparse model gives most features nothing, and their order is arbitrary.
  rows <- rows[rows$mean_abs_shap > 0, ]
  if (NROW(rows)) in_study_order(rows[order(rows$rank), ], results)
}

#' @describeIn manuscript_tables The SHAP ranking, with its stability over folds and contours.
#' @export
table_importance <- function(results, protocol = main_protocol(results)) {
  rows <- top_features(results, protocol)
  if (is.null(rows)) {
    return(NULL)
  }
  frame <- table_rows(
    Panel = key_heading(results, rows), Rank = print_count(rows$rank),
    Feature = listed_features(results, rows),
    `Mean absolute SHAP` = print_significant(rows$mean_abs_shap),
    `Folds in which it led too` = if (any(!is.na(rows$folds_in_top))) {
      paste(print_count(rows$folds_in_top), "of", discovery_folds(results, rows$endpoint))
    },
    `Contour ICC` = if (any(!is.na(rows$icc))) print_number(rows$icc)
  )
  scales <- in_words(unique(rows[["scale"]]), "or")
  note <- sentences(
    if (nzchar(scales)) paste0("SHAP values are changes in the ", scales, "."),
    unstable_note(frame$Feature)
  )
  finish_table(frame, results, protocol, note)
}

#' @describeIn manuscript_tables How far the features of each validation cohort lie from discovery.
#' @export
table_shift <- function(results) {
  shift <- results$shift
  frame <- stack_rows(each_row(unique(shift[c("cohort", "feature_set")])), function(key) {
    own <- rows_where(shift, cohort = key$cohort, feature_set = key$feature_set)
    size <- abs(own$standardised_difference)
    table_rows(
      Cohort = key$cohort, Set = feature_set_label(key$feature_set, results),
      Features = print_count(nrow(own)),
      `Median absolute shift (SD)` = print_number(stats::median(size, na.rm = TRUE)),
      `Shifted over 0.5 SD` = print_share(sum(size > 0.5, na.rm = TRUE), nrow(own)),
      `Adjusted p < 0.05` = print_share(sum(own$p_adjusted < 0.05, na.rm = TRUE), nrow(own))
    )
  })
  note <- "Shift is the standardised difference of means; p is from the Kolmogorov-Smirnov test."
  finish_table(frame, results, note = note, grouped = 1)
}

#' @describeIn manuscript_tables Agreement of the features when the contours are perturbed.
#' @export
table_stability <- function(results) {
  frame <- stack_rows(unique(results$stability$feature_set), function(feature_set) {
    own <- rows_where(results$stability, feature_set = feature_set)
    icc <- stats::quantile(own$icc, c(0.5, 0.25, 0.75), na.rm = TRUE, names = FALSE)
    table_rows(
      Set = feature_set_label(feature_set, results), Features = print_count(nrow(own)),
      `ICC, median (IQR)` = print_interval(icc[1], icc[2], icc[3]),
      `ICC at least 0.75` = print_share(sum(own$icc >= 0.75, na.rm = TRUE), nrow(own)),
      `ICC at least 0.9` = print_share(sum(own$icc >= 0.9, na.rm = TRUE), nrow(own)),
      Dropped = print_count(sum(own$dropped))
    )
  })
  finish_table(frame, results, note = "ICC, intraclass correlation; IQR, interquartile range.")
}

# Where hospitals were left out in turn, each is a fold.
discovery_folds <- function(results, endpoints) {
  vapply(endpoints, function(endpoint) {
    hospitals <- unique(stats::na.omit(rows_where(results$hospitals, endpoint = endpoint)$hospital))
    if (length(hospitals)) length(hospitals) else results$run$design$outer_folds
  }, numeric(1), USE.NAMES = FALSE)
}
