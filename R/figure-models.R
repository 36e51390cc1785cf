#' @describeIn manuscript_figures Figure 5: each feature set's leading radiomic model beside the
#'   clinical models and lesion size, on five metrics.
#' @export
figure_comparison <- function(results, protocol = main_protocol(results)) {
  rows <- in_study_order(radiomic_comparisons(results, protocol), results)
  if (is.null(rows)) return(NULL)
  limits <- c("estimate", "lower", "upper")
  place <- rows[c("endpoint", "cohort", "metric")]
  estimates <- unique(rbind(
    cbind(place, rows[limits], series = paste("Radiomic,", feature_set_label(rows$feature_set))),
    cbind(
      place, stats::setNames(rows[paste0("reference_", limits)], limits),
      series = model_label(rows$reference)
    )
  ))
  radiomic <- paste("Radiomic,", feature_set_label(c("lmax", "ratio")))
  series <- c(radiomic, model_label(c("clinical_mlp", "clinical", "size")))
  estimates$series <- factor(estimates$series, series)
  estimates$row <- factor(metric_label(estimates$metric), rev(metric_label(performance_metrics)))
  estimates$panel <- cohort_strip(results, protocol, estimates)

  plot <- plot_estimates(estimates, width = 0.75) +
    series_scales(series) +
    cohort_facets(estimates) +
    share_axis() +
    ggplot2::labs(x = "Estimate and 95% interval")
  leaders <- unique(rows[key_columns])
  note <- c(
    models_note(results, leaders), smote_note(protocol),
    if (protocol == "sound") "Discovery favours these models, which were picked from many there."
  )
  per_row <- 0.9 + 0.4 * length(unique(estimates$series))
  finish_figure(plot, results, 0.7 + per_row * facet_rows(estimates), protocol, note)
}

cohort_strip <- function(results, protocol, rows) {
  cohort <- scored_label(results, protocol, rows$endpoint, rows$cohort, sep = "\n")
  in_given_order(wrap_text(paste(endpoint_label(results, rows$endpoint), cohort, sep = "\n"), 34))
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
  order <- order(match(rows$model, names(model_names)), match(rows$voting, c("none", "soft")))
  labels <- model_label(rows$model, rows$voting)
  rows$row <- factor(labels, levels(top_down(labels[order])))
  rows$table <- factor(features_label(rows))
  rows$outcome <- in_given_order(wrap_text(endpoint_label(results, rows$endpoint), 30))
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

#' @describeIn manuscript_figures The AUC of every configuration in every cohort.
#' @export
figure_models <- function(results, protocol = main_protocol(results)) {
  rows <- rows_where(results$performance, protocol = protocol, metric = "auc")
  if (is.null(rows)) return(NULL)
  rows <- on_model_grid(in_study_order(rows, results), results)
  rows$series <- cohort_series(results, rows$cohort)
  baseline <- rows$feature_set == "none"
  # Baselines use no feature table, and stand in every column to be compared with.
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
    ggplot2::labs(x = "AUC and 95% interval")
  note <- c(
    "Shaded: the chosen model. Models without radiomics are repeated in every column.",
    scored_note(results, protocol, rows), smote_note(protocol)
  )
  finish_figure(plot, results, model_grid_height(rows, 0.18), protocol, note)
}

#' @describeIn manuscript_figures How much of each model's AUC under the `paper` protocol is
#'   optimism. Needs both protocols.
#' @export
figure_optimism <- function(results) {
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
    sentences("Sound protocol.", scored_note(results, "sound", pairs)),
    sentences("Paper protocol, with SMOTE rows.", scored_note(results, "paper", pairs))
  )
  finish_figure(plot, results, model_grid_height(pairs, 0.16), "paper", note)
}
