#' @describeIn manuscript_figures Figure 3: the features by class and image, and their correlation
#'   in the discovery cohort before and after pruning.
#' @export
figure_features <- function(results) {
  if (length(results$features) == 0) return(NULL)
  names <- setdiff(names(results$features[[1]]), c("cohort", "patient"))
  counts <- count_features(names)
  pruning <- rows_where(results$pruning, protocol = main_protocol(results))
  pruning <- rows_where(pruning, endpoint = pruning$endpoint[1])
  tables <- correlation_tables(results, pruning)

  # Names would leave no room for the matrices; pruning.csv lists them.
  matrices <- Map(function(table, title, position) {
    plot_correlation(table) + ggplot2::labs(title = lettered(position, title)) +
      ggplot2::guides(x = "none", y = "none")
  }, tables, names(tables), seq_along(tables) + 1)
  rows <- ceiling(length(tables) / 2)
  heights <- c(0.9 + 0.13 * nlevels(counts$class), if (rows == 1) 3.6 else 2.9 * rows)
  plot <- plot_feature_counts(counts) +
    ggplot2::labs(title = lettered(1, paste(counted(length(names), "feature"), "in a set")))
  if (rows > 0) {
    matrices <- patchwork::wrap_plots(matrices, ncol = 2, guides = "collect")
    plot <- patchwork::wrap_plots(
      patchwork::free(plot), matrices, ncol = 1, heights = heights - c(0.8, 0.7)
    )
  }
  note <- sentences(
    if (rows > 0) "Correlations are in the discovery cohort, ordered by clustering.",
    if (!is.null(pruning)) {
      paste0("Pruning is that for ", endpoint_label(results, pruning$endpoint[1]), ".")
    }
  )
  finish_figure(plot, results, sum(heights), pruning$protocol, note)
}

feature_class_names <- c(
  shape = "Shape", firstorder = "First order", glcm = "GLCM", glrlm = "GLRLM", glszm = "GLSZM",
  gldm = "GLDM", ngtdm = "NGTDM"
)

# PyRadiomics names a feature image_class_name. A table from elsewhere may hold any names.
count_features <- function(names) {
  pattern <- paste0("^(.+)_(", paste(names(feature_class_names), collapse = "|"), ")_.+$")
  known <- grepl(pattern, names)
  image <- ifelse(known, sub(pattern, "\\1", names), "Other")
  image <- sub("^log.sigma.([0-9]+).([0-9]+).mm.3D$", "LoG \\1.\\2 mm", image)
  image <- sub("^wavelet.", "Wavelet ", sub("^original$", "Original", image))
  class <- ifelse(known, feature_class_names[sub(pattern, "\\2", names)], "Other")
  class <- droplevels(factor(class, rev(c(feature_class_names, "Other"))))
  as.data.frame(table(image = in_given_order(image), class), responseName = "n")
}

plot_feature_counts <- function(counts) {
  totals <- tapply(counts$n, counts$class, sum)
  ggplot2::ggplot(counts[counts$n > 0, ], ggplot2::aes(.data$image, .data$class)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$n), colour = "white", show.legend = FALSE) +
    ggplot2::geom_text(ggplot2::aes(label = .data$n), size = 6.5, size.unit = "pt") +
    ggplot2::scale_fill_gradient(low = "grey97", high = inks[["sky"]], limits = c(0, NA)) +
    ggplot2::scale_x_discrete("Image", labels = function(name) wrap_text(name, 8), expand = c(0, 0)) +
    ggplot2::scale_y_discrete(NULL, labels = function(name) paste0(name, " (", totals[name], ")")) +
    theme_crlmrad() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

# Each feature set in the discovery cohort, whole and then pruned, by title.
correlation_tables <- function(results, pruning) {
  tables <- list()
  for (set in names(results$features)) {
    table <- rows_where(results$features[[set]], cohort = cohorts_in_role(results, "discovery"))
    table <- table[setdiff(names(table), c("cohort", "patient"))]
    kept <- rows_where(pruning, feature_set = set, kept = TRUE)$feature
    tables[[paste0(feature_set_label(set), ", before pruning")]] <- table
    tables[[paste0(feature_set_label(set), ", after pruning")]] <- table[kept]
  }
  Filter(function(table) !is.null(Find(varies, table)), tables)
}

#' @describeIn manuscript_figures How far each feature of a validation cohort lies from discovery.
#' @export
figure_shift <- function(results) {
  shift <- in_study_order(results$shift, results)
  if (is.null(shift)) return(NULL)
  cohorts <- results$run$cohorts
  shift$panel <- in_given_order(paste0(
    feature_set_label(shift$feature_set), " in ", shift$cohort,
    " (n = ", cohorts$n[match(shift$cohort, cohorts$name)], ")"
  ))
  kinds <- c("Adjusted p of 0.05 or more", "Adjusted p < 0.05")
  shift$kind <- factor(kinds[1 + (shift$p_adjusted < 0.05) %in% TRUE], kinds)
  shift$value <- shift$standardised_difference
  plot <- plot_feature_histogram(shift, bins = 40, boundary = 0) +
    guide_line(xintercept = 0) +
    ggplot2::labs(x = "Mean in validation minus mean in discovery, in standard deviations")
  note <- paste0(
    "Discovery: n = ", cohorts$n[cohorts$role == "discovery"],
    ". p is from the Kolmogorov-Smirnov test, adjusted over the features of a set."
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
    paste0(feature_set_label(stability$feature_set), ", ", counted(as.vector(sizes), "feature"))
  )
  stability$kind <- factor(ifelse(stability$dropped, "Dropped", "Kept"), c("Kept", "Dropped"))
  stability$value <- stability$icc
  limit <- results$run$settings$stability$min_icc
  plot <- plot_feature_histogram(stability, binwidth = 0.025, boundary = 1) +
    (if (!is.null(limit)) guide_line(xintercept = limit)) +
    ggplot2::expand_limits(x = 0:1) +
    ggplot2::labs(x = "Intraclass correlation (ICC) between contours")
  without <- sum(is.na(stability$icc))
  note <- if (without > 0) paste0("Not shown: ", counted(without, "feature"), " with no ICC.")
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

#' @describeIn manuscript_figures Figure 2: L-MAX and L-BKG on the CT of one patient a cohort.
#' @export
figure_regions <- function(results) {
  overlays <- results$run$overlays
  if (!NROW(overlays)) return(NULL)
  pictures <- lapply(file.path(results$path, overlays$file), png::readPNG, native = TRUE)
  panels <- lapply(seq_along(pictures), function(i) {
    n <- sum(results$regions$cohort == overlays$cohort[i])
    title <- paste0(cohort_heading(results, overlays$cohort[i]), ": one of ", counted(n, "patient"))
    ggplot2::ggplot() + picture_panel(pictures[[i]]) + ggplot2::labs(title = lettered(i, title))
  })
  heights <- vapply(pictures, function(picture) 6.8 * nrow(picture) / ncol(picture), numeric(1))
  plot <- patchwork::wrap_plots(panels, ncol = 1, heights = heights)
  finish_figure(plot, results, sum(heights + 0.3) + 0.1)
}
