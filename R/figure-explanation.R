#' @describeIn manuscript_figures The SHAP values of the leading features, their
#'   hazard ratios, and Kaplan-Meier curves for the three of smallest p below 0.1.
#' @export
figure_explanation <- function(results, endpoint = results$run$endpoints$name[1],
                               protocol = main_protocol(results), cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  shap <- rows_where(results$shap, protocol = protocol, endpoint = endpoint)
  if (is.null(shap)) return(NULL)
  shap <- shap[order(shap$rank), ]
  shap$label <- top_down(listed_features(results, shap))
  cox <- rows_where(results$cox, protocol = protocol, endpoint = endpoint)
  hits <- cox_hits(results, endpoint, protocol)

  plot <- plot_beeswarm(swarm(shap))
  rows_in <- 0.165 * nlevels(shap$label)
  height <- 1.2 + rows_in
  if (is.null(cox)) {
    plot <- plot + ggplot2::labs(title = "SHAP values")
  } else {
    cox$label <- factor(listed_features(results, cox), levels(shap$label))
    plot <- patchwork::wrap_plots(plot, plot_forest(cox, results), nrow = 1)
  }
  if (NROW(hits) > 0) {
    curves <- plot_hits(results, utils::head(hits, hits_in_main_figure), first_letter = 3)
    plot <- plot + patchwork::free(curves, side = "lr") +
      patchwork::plot_layout(design = "AB\nCC", heights = c(rows_in, 2.2))
    height <- height + 3.3
  }
  note <- c(
    sentences(
      paste0(key_heading(results, shap[1, ]), "."),
      if (any(!is.na(cox$lower))) "Bars are 95% confidence intervals.",
      if (any(!is.na(cox$p))) hits_note(hits), in_sample_note(cox)
    ),
    unstable_note(levels(shap$label))
  )
  finish_figure(plot, results, height, protocol, note)
}

hits_note <- function(hits) {
  if (nrow(hits) == 0) return("No feature has p < 0.1, so no curves are drawn.")
  paste0(
    "Unadjusted p < 0.1 in ", counted(nrow(hits), "test"),
    if (nrow(hits) > hits_in_main_figure) "; the strongest are drawn",
    "."
  )
}

# Adds each point's `height`, spread by how crowded its part of the row is, and the `percentile` of
# its feature value. Nothing is random, so the figure is the same each time.
swarm <- function(shap) {
  bin <- floor(60 * shap$shap / max(diff(range(shap$shap)), .Machine$double.xmin))
  step <- stats::ave(bin, shap$label, bin, FUN = function(crowd) {
    seq_along(crowd) %/% 2 * (-1)^seq_along(crowd)
  })
  widest <- stats::ave(abs(step), shap$label, FUN = max)
  shap$height <- as.integer(shap$label) + 0.38 * step / pmax(widest, 4)
  shap$percentile <- stats::ave(as.double(shap$value), shap$label, FUN = function(value) {
    (rank(value, na.last = "keep") - 0.5) / sum(!is.na(value))
  })
  shap
}

# The beeswarm and the forest plot share their rows.
feature_axis <- function(labels, width = 66) {
  ggplot2::scale_y_continuous(
    NULL, breaks = seq_along(labels), labels = wrap_text(labels, width),
    limits = c(0.4, length(labels) + 0.6), expand = c(0, 0)
  )
}

plot_beeswarm <- function(points, label_width = 66) {
  ggplot2::ggplot(points, ggplot2::aes(.data$shap, .data$height, colour = .data$percentile)) +
    guide_line(xintercept = 0) +
    ggplot2::geom_point(size = 0.7, stroke = 0) +
    feature_axis(levels(points$label), label_width) +
    sparse_axis() +
    ggplot2::scale_colour_gradientn(
      "Feature value", colours = c(inks[["blue"]], "grey80", inks[["vermilion"]]),
      limits = 0:1, breaks = 0:1, labels = c("Low", "High"), na.value = "black"
    ) +
    ggplot2::labs(
      title = lettered(1, "SHAP values"), x = shap_axis_title(points),
      subtitle = paste0("Discovery, n = ", length(unique(points$patient)))
    ) +
    theme_crlmrad() +
    colour_bar_theme() +
    ggplot2::theme(axis.text.y = ggplot2::element_text(size = 6, lineheight = 0.8))
}

plot_forest <- function(cox, results) {
  cox$series <- cohort_series(results, cox$cohort)
  slot <- as.integer(droplevels(cox$series))
  cox$height <- as.integer(cox$label) - 0.8 * ((slot - 0.5) / max(slot) - 0.5)
  cox$verdict <- ifelse((cox$p < 0.1) %in% TRUE, "p < 0.1", "Other")
  sizes <- tapply(cox$n_low + cox$n_high, droplevels(cox$series), max)
  # A column of nothing but gaps is read as logical, which no log scale takes.
  cox[c("hr", "lower", "upper")] <- numeric_columns(cox, c("hr", "lower", "upper"))
  estimable <- cox[cox$estimable, ]
  legend <- if (max(slot) > 1) ggplot2::guide_legend(ncol = 1, order = 1) else "none"
  ggplot2::ggplot(estimable, ggplot2::aes(.data$hr, .data$height, colour = .data$series)) +
    guide_line(xintercept = 1) +
    ggplot2::geom_segment(
      ggplot2::aes(.data$lower, xend = .data$upper), linewidth = 0.35, na.rm = TRUE
    ) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$verdict), size = 1.3, fill = "white") +
    ggplot2::geom_label(
      ggplot2::aes(x = 1), data = cox[!cox$estimable, ], label = "not estimable", size = 5.5,
      size.unit = "pt", linewidth = 0, label.padding = grid::unit(0, "pt"), show.legend = FALSE
    ) +
    cohort_scales(results)[[1]] +
    ggplot2::scale_shape_manual(NULL, values = c("p < 0.1" = 19, Other = 21), breaks = "p < 0.1") +
    ggplot2::scale_x_log10(labels = plain_numbers) +
    ggplot2::expand_limits(x = c(0.5, 2)) +
    feature_axis(levels(cox$label)) +
    ggplot2::guides(y = "none", colour = legend) +
    ggplot2::labs(
      title = lettered(2, "Cox regression"), x = "Hazard ratio, high against low",
      subtitle = paste0(wrap_text(paste0(names(sizes), ", n = ", sizes), 36), collapse = "\n")
    ) +
    theme_crlmrad() +
    ggplot2::theme(legend.box = "vertical", legend.spacing = grid::unit(0, "pt"))
}

shap_axis_title <- function(rows) {
  paste0("SHAP value", paste0(" (change in ", rows[["scale"]][1], ")", recycle0 = TRUE))
}
