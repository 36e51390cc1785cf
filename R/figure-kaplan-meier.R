# The Cox rows with p < 0.1, smallest first.
cox_hits <- function(results, endpoint, protocol) {
  cox <- rows_where(results$cox, protocol = protocol, endpoint = endpoint)
  if (!is.null(cox)) cox[order(cox$p)[seq_len(sum(cox$p < 0.1, na.rm = TRUE))], ]
}

hits_in_main_figure <- 3

plot_hits <- function(results, hits, first_letter) {
  panels <- lapply(seq_len(nrow(hits)), function(i) {
    hit <- hits[i, ]
    traits <- protocol_traits(hit$protocol)
    outcomes <- traits$analysed(rows_where(results$cohort, cohort = hit$cohort))
    features <- results$features[[hit$feature_set]][c("cohort", "patient", hit$feature)]
    features <- rows_where(features, cohort = hit$cohort)
    values <- features[[hit$feature]][match(outcomes$patient, features$patient)]
    patients <- follow_up_columns(
      outcomes, paste0(hit$endpoint, "_time"), paste0(hit$endpoint, "_event")
    )
    patients$group <- split_at(values, hit$cutpoint)
    if (traits$uses_times) patients$competing <- outcomes[[paste0(hit$endpoint, "_competing")]]
    title <- wrap_text(
      paste(listed_features(results, hit), paste("in", hit$cohort), sep = "\n"), 33
    )
    title <- lettered(first_letter + i - 1, title)
    survival_panel(patients, hit, title, cutpoint = cutpoint_text(hit, results))
  })
  plot_survival_panels(panels, columns = 3)
}

# A lone panel is not stretched over the page.
survival_width <- function(panels) min(7, 1.2 + 2.6 * panels)

in_sample_note <- function(cox) {
  if (any(cox$in_sample)) {
    sentences(
      "The cuts were sought in these same patients, so the hazard ratios are exaggerated.",
      if (any(cox$in_sample & !is.na(cox$p))) {
        "p is corrected for that search, but not for the choice of features."
      }
    )
  }
}

#' @describeIn manuscript_figures Kaplan-Meier curves of the features with p < 0.1 for which
#'   `figure_explanation()` has no room.
#' @export
figure_kaplan_meier <- function(results, endpoint = results$run$endpoints$name[1],
                                protocol = main_protocol(results), page = 1, cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  hits <- cox_hits(results, endpoint, protocol)
  shown <- intersect(hits_in_main_figure + (page - 1) * 9 + 1:9, seq_len(NROW(hits)))
  if (length(shown) == 0) return(NULL)
  hits <- hits[shown, ]
  note <- c(
    "HR, hazard ratio of high against low (95% confidence interval). p is not adjusted for the",
    "number of features.", in_sample_note(hits)
  )
  note <- c(sentences(note), unstable_note(listed_features(results, hits)))
  plot <- plot_hits(results, hits, first_letter = 1)
  height <- 0.5 + 2.6 * ceiling(nrow(hits) / 3)
  finish_figure(plot, results, height, protocol, note, survival_width(nrow(hits)))
}

#' @describeIn manuscript_figures The risk groups' Kaplan-Meier curves or, where deaths compete,
#'   cumulative incidences.
#' @param model Whose risk groups to draw, such as `"radiomic"`. By default the final model's.
#' @export
figure_risk_groups <- function(results, endpoint = NULL, cohort = NULL, model = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  rows <- if (is.null(model)) {
    rows_of_keys(results$risk_groups, marked_keys(results, "selected", main_protocol(results)))
  } else {
    rows_where(results$risk_groups, model = model)
  }
  if (is.null(rows) || is.null(results$risk_group_members)) return(NULL)
  tests <- each_row(in_study_order(rows, results))
  columns <- if (length(tests) %in% c(1, 2, 4)) 2 else if (length(tests) <= 6) 3 else 4
  panels <- Map(function(test, position) {
    members <- rows_where(rows_of_keys(results$risk_group_members, test), cohort = test$cohort)
    title <- paste(key_heading(results, test), cohort_title(results, test$cohort), sep = "\n")
    title <- wrap_text(title, 104 %/% columns)
    survival_panel(members, test, if (length(tests) > 1) lettered(position, title) else title, "p")
  }, tests, seq_along(tests))
  note <- sentences(
    "HR, hazard ratio of high against low risk (95% confidence interval).",
    risk_groups_note(results, rows)
  )
  finish_figure(
    plot_survival_panels(panels, columns), results, 0.5 + 2.7 * ceiling(length(tests) / columns),
    note = note, width = survival_width(length(tests))
  )
}
