#' @describeIn manuscript_figures Calibration above net benefit, for each endpoint and cohort.
#' @export
figure_appraisal <- function(results, endpoint = NULL, cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  groups <- appraised_rows(results, results$calibration_curve)
  curves <- appraised_rows(results, results$decision_curve)
  if (is.null(groups) || is.null(curves)) return(NULL)
  layout <- appraisal_layout(groups)
  plot <- patchwork::wrap_plots(
    plot_calibration(groups, layout) + ggplot2::labs(title = lettered(1, "Calibration")),
    plot_net_benefit(curves, layout) + ggplot2::labs(title = lettered(2, "Net benefit")) +
      ggplot2::guides(colour = "none"),
    ncol = 1, guides = "collect"
  )
  note <- sentences(calibration_note, net_benefit_note, chosen_note(results))
  finish_figure(plot, results, 0.5 + 2 * (layout$height + 0.2), note = note, width = layout$width)
}

#' @describeIn manuscript_figures Observed against predicted risk.
#' @export
figure_calibration <- function(results, endpoint = NULL, cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  appraisal_figure(results, results$calibration_curve, plot_calibration, calibration_note)
}

#' @describeIn manuscript_figures Net benefit of each model, of treating all and of treating none.
#' @export
figure_decision <- function(results, endpoint = NULL, cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  appraisal_figure(results, results$decision_curve, plot_net_benefit, net_benefit_note)
}

calibration_note <- "Points are groups of similar risk; bars, the final model's 95% intervals."
net_benefit_note <- "Thick grey line: treat all. Dashed level line: treat none."

appraisal_figure <- function(results, rows, draw, note) {
  rows <- appraised_rows(results, rows)
  if (is.null(rows)) return(NULL)
  layout <- appraisal_layout(rows)
  note <- sentences(note, chosen_note(results))
  finish_figure(draw(rows, layout), results, 0.5 + layout$height, note = note, width = layout$width)
}

# The rows of the compared models, each with its `panel` and `series`. A model is named by its
# role, so that it has one colour for all endpoints.
appraised_rows <- function(results, rows) {
  keys <- compared_keys(results)
  rows <- in_study_order(rows_of_keys(rows, keys), results)
  if (is.null(rows)) return(NULL)
  rows$selected <- performance_of(results, rows, rows$cohort)$selected
  rows$series <- factor(column_role(results, rows), unique(column_role(results, keys)))
  event <- paste0(event_label(results, rows$endpoint), horizon_words(results, rows$endpoint))
  # Two endpoints may be of one kind of event.
  twins <- anyDuplicated(event_label(results, results$run$endpoints$name)) > 0
  event <- capitalised(
    if (twins) paste0(endpoint_label(results, rows$endpoint), ": ", event) else event
  )
  cohort <- scored_label(results, keys$protocol[1], rows$endpoint, rows$cohort, sep = "\n")
  rows$panel <- in_given_order(wrap_text(paste(event, cohort, sep = "\n"), 32))
  rows
}

appraisal_layout <- function(rows) {
  panels <- nlevels(rows$panel)
  columns <- if (panels %in% 5:6) 3 else min(panels, 4)
  width <- min(7, 2 + 1.7 * columns)
  side <- min((width - 0.6) / columns, 2.3)
  list(columns = columns, width = width, height = 0.3 + ceiling(panels / columns) * (side + 0.5))
}

plot_calibration <- function(groups, layout) {
  ggplot2::ggplot(groups, ggplot2::aes(.data$risk, .data$observed, colour = .data$series)) +
    guide_line(slope = 1, intercept = 0) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), data = groups[groups$selected, ],
      linewidth = 0.3, alpha = 0.45, na.rm = TRUE
    ) +
    ggplot2::geom_line(linewidth = 0.35, na.rm = TRUE) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$series), size = 1.4, na.rm = TRUE) +
    ggplot2::facet_wrap("panel", ncol = layout$columns) +
    series_scales(levels(groups$series)) +
    share_axes() +
    ggplot2::labs(x = "Predicted risk", y = "Observed risk") +
    theme_crlmrad()
}

plot_net_benefit <- function(curves, layout) {
  everyone <- curves[!duplicated(curves[c("panel", "threshold")]), ]
  ggplot2::ggplot(curves, ggplot2::aes(.data$threshold, .data$net_benefit)) +
    guide_line(yintercept = 0) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$treat_all), data = everyone, colour = "grey75", linewidth = 1.2,
      na.rm = TRUE
    ) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$series), linewidth = 0.45, na.rm = TRUE) +
    ggplot2::facet_wrap("panel", ncol = layout$columns) +
    series_scales(levels(curves$series))[[1]] +
    share_axis() +
    ggplot2::coord_cartesian(ylim = c(-0.15, 1) * max(everyone$treat_all, 0.05, na.rm = TRUE)) +
    ggplot2::labs(x = "Threshold of risk", y = "Net benefit") +
    theme_crlmrad()
}
