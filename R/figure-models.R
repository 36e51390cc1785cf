#' @describeIn manuscript_figures Each feature set's leading radiomic model beside the baselines.
#' @export
figure_comparison <- function(results, protocol = main_protocol(results), endpoint = NULL,
                              cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  rows <- in_study_order(radiomic_comparisons(results, protocol), results)
  if (is.null(rows)) return(NULL)
  limits <- c("estimate", "lower", "upper")
  place <- rows[c("endpoint", "cohort", "metric")]
  kind <- ifelse(rows$model == "radiomic", "Score,", "Radiomic,")
  own <- paste(kind, feature_set_label(rows$feature_set, results))
  estimates <- unique(rbind(
    cbind(place, rows[limits], series = own),
    cbind(
      place, stats::setNames(rows[paste0("reference_", limits)], limits),
      series = model_label(rows$reference, results = results)
    )
  ))
  baselines <- model_label(intersect(baseline_models, rows$reference), results = results)
  series <- c(sort(unique(own)), baselines)
  estimates$series <- factor(estimates$series, series)
  estimates$row <- factor(metric_label(estimates$metric), rev(metric_label(performance_metrics)))
  estimates$panel <- cohort_strip(results, protocol, estimates)

  plot <- plot_estimates(estimates, width = 0.75) +
    series_scales(series) +
    cohort_facets(estimates) +
    share_axis() +
    ggplot2::labs(x = "Estimate and 95% interval")
  leaders <- unique(rows[key_columns])
  leaders <- leaders[leaders$model != "radiomic", ]
  note <- c(
    if (nrow(leaders)) c(models_note(results, leaders), "Each was picked from many."),
    protocol_traits(protocol)$counts_note
  )
  per_row <- 0.9 + 0.08 * length(unique(estimates$metric)) * length(series)
  finish_figure(plot, results, 0.7 + per_row * facet_rows(estimates), protocol, note)
}

cohort_strip <- function(results, protocol, rows) {
  cohort <- scored_label(results, protocol, rows$endpoint, rows$cohort, sep = "\n")
  in_given_order(wrap_text(paste(endpoint_title(results, rows$endpoint), cohort, sep = "\n"), 34))
}

# A row for each endpoint and a column for each cohort, as far as the page allows.
facet_columns <- function(rows) min(max(length(unique(rows$cohort)), 2), 3)

facet_rows <- function(rows) ceiling(nlevels(rows$panel) / facet_columns(rows))

cohort_facets <- function(rows, ...) ggplot2::facet_wrap("panel", ncol = facet_columns(rows), ...)

# `rows` has `estimate`, `lower`, `upper`, a `row` and a `series`.
plot_estimates <- function(rows, width = 0.6) {
  rows[c("estimate", "lower", "upper")] <- lapply(rows[c("estimate", "lower", "upper")], as.double)
  dodge <- ggplot2::position_dodge(width, orientation = "y", reverse = TRUE)
  ggplot2::ggplot(rows, ggplot2::aes(.data$estimate, .data$row, colour = .data$series)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      position = dodge, orientation = "y", linewidth = 0.35, na.rm = TRUE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$series), position = dodge, size = 1.3, na.rm = TRUE
    ) +
    ggplot2::labs(y = NULL) +
    theme_crlmrad()
}

# Adds the `row`, `table` and `outcome` that place a configuration in a grid of all of them.
on_model_grid <- function(rows, results) {
  models <- results$run$registry$models$name %||% names(model_names)
  order <- order(match(rows$model, models), match(rows$voting, c("none", "soft")))
  labels <- model_label(rows$model, rows$voting, results)
  rows$row <- factor(labels, levels(top_down(labels[order])))
  rows$table <- factor(features_label(results, rows))
  rows$outcome <- in_given_order(wrap_text(endpoint_title(results, rows$endpoint), 30))
  rows
}

model_grid <- function() {
  list(
    guide_line(xintercept = 0.5),
    ggplot2::facet_grid(outcome ~ table, scales = "free_y", space = "free_y"),
    ggplot2::theme(panel.spacing.x = grid::unit(14, "pt"))
  )
}

model_grid_height <- function(rows, row_in) {
  1 + row_in * nrow(unique(rows[c("outcome", "row")])) + 0.3 * nlevels(rows$outcome)
}

#' @describeIn manuscript_figures The C-index or AUC of every configuration in every cohort.
#' @export
figure_models <- function(results, protocol = main_protocol(results), endpoint = NULL,
                          cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  rows <- headline_rows(rows_where(results$performance, protocol = protocol), results)
  if (is.null(rows)) return(NULL)
  # Beside the families, the scores of single sets would take a column each.
  searched <- !rows$model %in% c("radiomic", "combined") & rows$feature_set != "none"
  if (any(searched)) rows <- rows[searched | rows$feature_set %in% c("all", "none"), ]
  rows <- on_model_grid(rows, results)
  if (!any(searched)) {
    rows$row <- top_down(configuration_label(results, rows))
    rows$table <- factor("")
  }
  rows$series <- cohort_series(results, rows$cohort)
  baseline <- rows$table == "" & any(rows$table != "")
  # These belong to no one feature table, and stand in every column to be compared with.
  rows <- rbind(rows[!baseline, ], stack_rows(unique(rows$table[!baseline]), function(table) {
    if (any(baseline)) replace(rows[baseline, ], "table", list(table))
  }))
  chosen <- unique(rows[rows$selected, c("row", "table", "outcome")])
  plot <- plot_estimates(rows) +
    ggplot2::geom_tile(
      ggplot2::aes(x = 0.5, y = .data$row), data = chosen, width = Inf, height = 1,
      fill = inks[["orange"]], alpha = 0.2, inherit.aes = FALSE
    ) +
    sparse_axis() +
    model_grid() +
    cohort_scales(results) +
    ggplot2::labs(x = paste(metrics_label(rows$metric), "and 95% interval"))
  note <- c(
    sentences(
      "Shaded: the final model.",
      if (any(baseline)) "Models that belong to no one column are repeated in each."
    ),
    scored_note(results, protocol, rows), protocol_traits(protocol)$counts_note
  )
  finish_figure(plot, results, model_grid_height(rows, 0.18), protocol, note)
}

#' @describeIn manuscript_figures How much of each model's AUC under the `paper` protocol is
#'   optimism. Needs both protocols.
#' @export
figure_optimism <- function(results, endpoint = NULL) {
  results <- narrow_results(results, endpoint)
  pairs <- in_study_order(optimism_pairs(results), results)
  if (is.null(pairs)) return(NULL)
  pairs <- on_model_grid(pairs, results)
  series <- c("Sound protocol", "Paper protocol")
  point <- function(column, name) {
    ggplot2::geom_point(ggplot2::aes(.data[[column]], colour = name, shape = name), size = 1.5)
  }
  plot <- ggplot2::ggplot(pairs, ggplot2::aes(y = .data$row)) +
    model_grid() +
    ggplot2::geom_segment(
      ggplot2::aes(.data$sound, xend = .data$estimate), colour = "grey65", linewidth = 0.8
    ) +
    point("sound", series[1]) +
    point("estimate", series[2]) +
    series_scales(series) +
    sparse_axis() +
    ggplot2::labs(x = "AUC in the discovery cohort", y = NULL) +
    theme_crlmrad()
  note <- c(
    "A grey bar is the difference between the protocols. The dashed line is chance.",
    optimism_note(results),
    sentences("Sound protocol.", scored_note(results, "sound", pairs)),
    sentences("Paper protocol, with SMOTE rows.", scored_note(results, "paper", pairs))
  )
  finish_figure(plot, results, model_grid_height(pairs, 0.16), "paper", note)
}
