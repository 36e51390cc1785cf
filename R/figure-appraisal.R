#' @describeIn manuscript_figures Observed against predicted risk.
#' @export
figure_calibration <- function(results) {
  groups <- in_study_order(results$calibration_curve, results)
  if (is.null(groups)) return(NULL)
  groups$panel <- model_strip(results, groups)
  groups$series <- cohort_series(results, groups$cohort)
  panels <- nlevels(groups$panel)
  columns <- min(max(table(unique(groups[c("endpoint", "panel")])$endpoint), 2), panels, 4)
  plot <- ggplot2::ggplot(groups, ggplot2::aes(.data$risk, .data$observed, colour = .data$series)) +
    guide_line(slope = 1, intercept = 0) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), linewidth = 0.3, alpha = 0.5
    ) +
    ggplot2::geom_line(linewidth = 0.3) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$series), size = 1.4) +
    ggplot2::facet_wrap("panel", ncol = columns) +
    cohort_scales(results) +
    share_axes() +
    ggplot2::labs(x = "Predicted risk", y = "Observed share with the event") +
    theme_crlmrad()
  note <- c(
    "Each point is a group of patients of similar risk, with its exact 95% interval.",
    scored_note(results, "sound", groups)
  )
  width <- min(7, 2.5 + 1.5 * columns)
  height <- 0.7 + ceiling(panels / columns) * ((width - 0.6) / columns + 0.45)
  finish_figure(plot, results, height, note = note, width = width)
}

#' @describeIn manuscript_figures Net benefit of each model, of treating all and of treating none.
#' @export
figure_decision <- function(results) {
  curves <- in_study_order(results$decision_curve, results)
  if (is.null(curves)) return(NULL)
  curves$panel <- cohort_strip(results, "sound", curves)
  curves$series <- decision_series(curves)
  everyone <- unique(curves[c("panel", "threshold", "treat_all")])
  plot <- ggplot2::ggplot(curves, ggplot2::aes(.data$threshold, .data$net_benefit)) +
    guide_line(yintercept = 0) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$treat_all), data = everyone, colour = "grey75", linewidth = 1.2
    ) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$series), linewidth = 0.45) +
    cohort_facets(curves) +
    series_scales(levels(curves$series))[[1]] +
    share_axis() +
    ggplot2::coord_cartesian(ylim = c(-0.15, 1) * max(everyone$treat_all, 0.05)) +
    ggplot2::labs(x = "Risk at which one would act", y = "Net benefit") +
    theme_crlmrad()
  radiomic <- curves[curves$feature_set != "none", ]
  note <- c(
    "Thick grey line: treat all. Dashed line: treat none. A useful model lies above both.",
    if (nrow(radiomic) > 0) models_note(results, radiomic)
  )
  finish_figure(plot, results, 1 + 2.3 * facet_rows(curves), note = note)
}

# A model is named by its role, so that it has one colour for all endpoints, unless two share it.
decision_series <- function(curves) {
  named <- curves$feature_set == "none" | curves$model == "clinical_radiomics"
  role <- ifelse(named, model_label(curves$model), "Radiomic model")
  shared <- anyDuplicated(data.frame(curves[c("panel", "threshold")], role)) > 0
  in_given_order(if (shared) configuration_label(curves) else role)
}

#' @describeIn manuscript_figures The AUC by scanner and by subgroup.
#' @export
figure_subgroups <- function(results) {
  rows <- in_study_order(results$subgroups, results)
  if (is.null(rows)) return(NULL)
  rows$panel <- in_given_order(wrap_text(key_heading(results, rows), 70))
  rows$series <- cohort_series(results, rows$cohort)
  rows$estimate <- rows$auc
  # What has no AUC would only crowd the page.
  shown <- rows[!is.na(rows$auc), ]
  if (nrow(shown) == 0) return(NULL)
  # A page holds fifty rows; past that, only the chosen models are drawn, in the largest groups.
  chosen <- performance_of(results, shown, shown$cohort)$selected
  if (nrow(shown) > 50 && any(chosen)) shown <- shown[chosen, ]
  shown <- shown[rank(-shown$n, ties.method = "first") <= 50, ]
  labels <- paste0(
    wrap_text(paste0(shown$variable, ": ", shown$level), 56),
    " (n = ", shown$n, ", ", counted(shown$events, "event"), ")"
  )
  # A label that recurs in another panel must not take that panel's place in the order.
  shown$row <- top_down(as.character(seq_along(labels)))
  plot <- plot_estimates(shown) +
    guide_line(xintercept = 0.5) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y", space = "free_y") +
    ggplot2::scale_y_discrete(labels = function(row) labels[as.integer(row)]) +
    cohort_scales(results) +
    share_axis() +
    ggplot2::labs(x = "AUC and 95% interval") +
    ggplot2::theme(
      strip.text = ggplot2::element_text(hjust = 1, face = "bold"), legend.location = "plot"
    )
  left_out <- c("with too few patients for an AUC" = sum(is.na(rows$auc)))
  left_out["for lack of room"] <- nrow(rows) - nrow(shown) - left_out
  left_out <- left_out[left_out > 0]
  note <- paste0(
    "Not shown: ", counted(left_out, "result"), " ", names(left_out), ".", recycle0 = TRUE
  )
  height <- 0.8 + 0.16 * nrow(shown) * max(count_lines(labels)) + 0.35 * length(unique(shown$panel))
  finish_figure(plot, results, height, note = note)
}
