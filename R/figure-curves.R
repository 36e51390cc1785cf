#' @describeIn manuscript_figures ROC and precision-recall curves of each endpoint's base and
#'   combined models, or of its best classical model and best MLP.
#' @export
figure_curves <- function(results, protocol = main_protocol(results), endpoint = NULL,
                          cohort = NULL) {
  results <- narrow_results(results, endpoint, cohort)
  traits <- protocol_traits(protocol)
  fixed <- rows_where(fixed_keys(results, c("base", "combined")), protocol = protocol) %||%
    rows_where(fixed_keys(results, "radiomic"), protocol = protocol)
  keys <- in_study_order(fixed, results) %||% best_of_kinds(results, protocol)
  scored <- rows_of_keys(results$predictions, keys)
  if (is.null(scored)) return(NULL)
  scored <- with_defaults(scored, weight = 1)
  scored$weight[is.na(scored$weight)] <- 1
  estimable <- !is.na(performance_of(results, scored, scored$cohort)$estimate)
  scored <- scored[!is.na(scored$outcome) & estimable, ]
  if (nrow(scored) == 0) return(NULL)
  within_folds <- traits$ranks_within_folds && !is_version1(results)
  scored$panel <- model_strip(results, scored)
  scored$series <- cohort_series(results, scored$cohort)
  groups <- split(scored, scored[c("series", "panel")], drop = TRUE)
  groups <- Filter(function(rows) varies(rows$outcome), groups)
  if (length(groups) == 0) return(NULL)
  points <- bind_rows(lapply(groups, function(rows) {
    risk <- if (within_folds) percentile_in_fold(rows$risk, rows$fold) else rows$risk
    data.frame(
      panel = rows$panel[1], series = rows$series[1],
      operating_points(rows$outcome, risk, rows$weight)
    )
  }))
  keys <- bind_rows(lapply(groups, utils::head, 1))

  roc <- plot_curves(points, curve_labels(results, keys, "auc"), "false_positive", "recall") +
    guide_line(slope = 1, intercept = 0) +
    ggplot2::geom_path(linewidth = 0.5) +
    ggplot2::labs(title = lettered(1, "ROC, with AUC"), x = "1 - specificity", y = "Sensitivity")
  labels <- curve_labels(results, keys, "auprc")
  precision <- plot_curves(points, labels, "recall", "precision") +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$event_rate, colour = .data$series), data = labels,
      linetype = "dashed", linewidth = 0.3, show.legend = FALSE
    ) +
    ggplot2::geom_step(direction = "vh", linewidth = 0.5) +
    ggplot2::labs(
      title = lettered(2, "Precision-recall, with AUPRC"), x = "Recall", y = "Precision"
    )
  panels <- nlevels(scored$panel)
  columns <- if (panels == 1) 2 else 1
  plot <- patchwork::wrap_plots(roc, precision, ncol = columns, guides = "collect") &
    cohort_scales(results)[[1]]
  note <- c(
    sentences(
      traits$interval_note,
      if (within_folds) "Discovery curves rank each patient within a fold, in the first repeat.",
      if (!within_folds) "Discovery curves pool the folds.",
      if (is.null(fixed)) "Each model is the best of many, which flatters it where it was picked.",
      "Dashed lines are chance: in B, the event rate."
    ),
    scored_note(results, protocol, keys)
  )
  width <- if (panels == 2) 5.5 else 7
  side <- (width - 0.6) / min(max(panels, 2), 4) - 0.1
  rows <- if (panels == 1) 1 else 2 * ceiling(panels / 4)
  finish_figure(plot, results, 0.35 + rows * (side + 1), protocol, note, width)
}

best_of_kinds <- function(results, protocol) {
  keys <- rows_where(results$selection, protocol = protocol, feature_set = names(results$features))
  keys <- rows_where(keys, model = setdiff(keys$model, c("average", "clinical_radiomics")))
  if (is.null(keys)) return(NULL)
  keys$mlp <- startsWith(keys$model, "mlp_")
  keys <- keys[order(keys$mlp, -keys$auc), ]
  in_study_order(keys[!duplicated(keys[c("endpoint", "mlp")]), ], results)
}

# Risks from different fits are not comparable, but their places within each fit's patients are.
percentile_in_fold <- function(risk, fold) {
  stats::ave(risk, factor(fold, exclude = NULL), FUN = \(own) (rank(own) - 0.5) / length(own))
}

# One row for each distinct risk taken as the threshold, from calling nobody to calling everybody.
operating_points <- function(outcome, risk, weight) {
  called <- function(class) c(0, cumsum(unname(rowsum(weight * (outcome == class), -risk)[, 1])))
  true <- called(1)
  false <- called(0)
  precision <- true / (true + false)
  data.frame(
    false_positive = false / max(false), recall = true / max(true),
    precision = c(precision[2], precision[-1])
  )
}

curve_labels <- function(results, keys, metric) {
  rows <- performance_of(results, keys, keys$cohort, metric)
  line <- stats::ave(seq_len(nrow(keys)), keys$panel, FUN = function(i) rev(seq_along(i)) - 1)
  # Precision runs along the event rate, so where that is low the free corner is the upper one.
  upper <- metric == "auprc" & stats::ave(rows$event_rate, keys$panel, FUN = min) < 0.3
  data.frame(
    keys[c("panel", "series")], label = print_estimate(rows), event_rate = rows$event_rate,
    height = ifelse(upper, 0.98 - 0.08 * (stats::ave(line, keys$panel, FUN = max) - line),
                    0.02 + 0.08 * line)
  )
}

plot_curves <- function(points, labels, x, y) {
  ggplot2::ggplot(points, ggplot2::aes(.data[[x]], .data[[y]], colour = .data$series)) +
    ggplot2::geom_text(
      ggplot2::aes(x = 1, y = .data$height, label = .data$label), data = labels,
      hjust = 1, size = 6, size.unit = "pt", show.legend = FALSE
    ) +
    ggplot2::facet_wrap("panel", ncol = 4) +
    share_axes() +
    theme_crlmrad()
}
