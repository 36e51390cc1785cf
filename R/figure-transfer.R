#' @describeIn manuscript_figures How far each feature of a validation cohort lies from discovery.
#' @export
figure_shift <- function(results, cohort = NULL) {
  results <- narrow_results(results, cohort = cohort)
  shift <- in_study_order(results$shift, results)
  if (is.null(shift)) return(NULL)
  cohorts <- results$run$cohorts
  shift$panel <- in_given_order(paste0(
    feature_set_label(shift$feature_set, results), " in ", shift$cohort,
    " (n = ", cohorts$n[match(shift$cohort, cohorts$name)], ")"
  ))
  kinds <- c("Adjusted p of 0.05 or more", "Adjusted p < 0.05")
  shift$kind <- factor(kinds[1 + (shift$p_adjusted < 0.05) %in% TRUE], kinds)
  # One unstable ratio can lie hundreds of deviations out, and would squeeze the rest into one bar.
  shift$value <- pmin(pmax(shift$standardised_difference, -3), 3)
  beyond <- sum(abs(shift$standardised_difference) > 3, na.rm = TRUE)
  plot <- plot_feature_histogram(shift, bins = 40, boundary = 0) +
    guide_line(xintercept = 0) +
    ggplot2::labs(x = "Mean in validation minus mean in discovery, in standard deviations")
  note <- paste0(
    "Discovery: n = ", cohorts$n[cohorts$role == "discovery"],
    ". p is from the Kolmogorov-Smirnov test, adjusted over the features of a set.",
    if (beyond > 0) paste0(" Drawn at the edge: ", counted(beyond, "shift"), " beyond 3.")
  )
  finish_figure(plot, results, 0.8 + 1.9 * ceiling(nlevels(shift$panel) / 2), note = note)
}

#' @describeIn manuscript_figures Agreement of each feature between perturbed contours.
#' @export
figure_stability <- function(results) {
  stability <- results$stability
  if (!any(is.finite(stability$icc))) return(NULL)
  sizes <- table(stability$feature_set)[stability$feature_set]
  stability$panel <- in_given_order(
    paste0(
      feature_set_label(stability$feature_set, results), ", ", counted(as.vector(sizes), "feature")
    )
  )
  stability$kind <- factor(ifelse(stability$dropped, "Dropped", "Kept"), c("Kept", "Dropped"))
  stability$value <- stability$icc
  limit <- results$run$settings$stability$min_icc
  plot <- plot_feature_histogram(stability, binwidth = 0.025, boundary = 1) +
    (if (!is.null(limit)) guide_line(xintercept = limit)) +
    ggplot2::expand_limits(x = 0:1) +
    ggplot2::labs(x = "Intraclass correlation (ICC) between contours")
  without <- sum(is.na(stability$icc))
  patients <- results$run$settings$stability$patients
  note <- sentences(
    if (!is.null(patients)) paste0("From up to ", counted(patients, "discovery patient"), "."),
    if (without > 0) paste0("Not shown: ", counted(without, "feature"), " with no ICC.")
  )
  finish_figure(plot, results, 2.7, note = note)
}

# `features` has a `value`, a `panel` and a `kind` whose second level stands out.
plot_feature_histogram <- function(features, ...) {
  fills <- stats::setNames(inks[c("sky", "vermilion")], levels(features$kind))
  ggplot2::ggplot(features, ggplot2::aes(.data$value, fill = .data$kind)) +
    ggplot2::geom_histogram(..., colour = "white", linewidth = 0.1, na.rm = TRUE) +
    ggplot2::facet_wrap("panel", ncol = 2) +
    ggplot2::scale_fill_manual(NULL, values = fills) +
    ggplot2::labs(y = "Features") +
    theme_crlmrad()
}

#' @describeIn manuscript_figures Discrimination by scanner and by subgroup.
#' @export
figure_subgroups <- function(results, endpoint = NULL, cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  rows <- in_study_order(results$subgroups, results)
  if (is.null(rows)) return(NULL)
  rows$panel <- in_given_order(wrap_text(key_heading(results, rows), 70))
  rows$series <- cohort_series(results, rows$cohort)
  rows$estimate <- rows$auc
  # What has no estimate would only crowd the page.
  shown <- rows[!is.na(rows$auc), ]
  if (nrow(shown) == 0) return(NULL)
  # A page holds fifty rows; past that, only the chosen models are drawn, in the largest groups.
  chosen <- performance_of(results, shown, shown$cohort)$selected
  if (nrow(shown) > 50 && any(chosen)) shown <- shown[chosen, ]
  shown <- shown[rank(-shown$n, ties.method = "first") <= 50, ]
  labels <- paste0(
    wrap_text(
      paste0(column_label(results, shown$variable), ": ", subgroup_levels(results, shown)), 56
    ),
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
    ggplot2::labs(x = paste(metrics_label(shown$metric), "and 95% interval")) +
    ggplot2::theme(
      strip.text = ggplot2::element_text(hjust = 1, face = "bold"), legend.location = "plot"
    )
  left_out <- c("with too few patients for an estimate" = sum(is.na(rows$auc)))
  left_out["for lack of room"] <- nrow(rows) - nrow(shown) - left_out
  left_out <- left_out[left_out > 0]
  note <- paste0(
    "Not shown: ", counted(left_out, "result"), " ", names(left_out), ".", recycle0 = TRUE
  )
  height <- 0.8 + 0.16 * nrow(shown) * max(count_lines(labels)) + 0.35 * length(unique(shown$panel))
  finish_figure(plot, results, height, note = note)
}
