# Figures that show the CT. Python draws the pictures; here they get titles and footnotes.

#' @describeIn manuscript_figures The measured regions on the CT of one patient a cohort.
#' @export
figure_regions <- function(results, cohort = NULL) {
  overlays <- results$run$overlays
  if (!NROW(overlays)) return(NULL)
  overlays <- rows_where(overlays, cohort = cohort %||% overlays$cohort)
  if (is.null(overlays)) return(NULL)
  patients <- vapply(overlays$cohort, function(name) sum(results$regions$cohort == name), 0)
  titles <- paste0(
    cohort_title(results, overlays$cohort), ": one of ", counted(patients, "patient")
  )
  picture_figure(results, overlays$file, titles)
}

#' @describeIn manuscript_figures A leading feature, voxel by voxel, in a patient of low risk and
#'   one of high risk.
#' @export
figure_maps <- function(results, endpoint = NULL) {
  maps <- results$run$maps
  if (!NROW(maps)) return(NULL)
  maps <- rows_where(maps, endpoint = endpoint %||% maps$endpoint)
  if (is.null(maps)) return(NULL)
  titles <- paste0(
    endpoint_title(results, maps$endpoint), ": ", feature_label(maps$feature, results)
  )
  picture_figure(results, maps$file, wrap_text(titles, 100), maps$protocol)
}

maps_caption <- function(results, map) {
  sprintf(
    "%s: map of %s, which ranks %s by SHAP. The two patients were chosen by rule, at percentiles %s
    and %s of the risk predicted by %s in %s. The feature is computed in a box of %s mm around each
    voxel of the region's widest axial slice, and shown on one colour scale. The model reads the
    feature of the whole region, which is not the mean of the map%s.",
    endpoint_title(results, map$endpoint), feature_label(map$feature, results),
    if (map$rank == 1) "first" else paste("number", map$rank), map$low$percentile,
    map$high$percentile, model_words(results, map), cohort_words(results, map$cohort),
    print_significant(map$kernel_mm),
    if (map$source == "ratio") ", and divides it by that of the background" else ""
  ) |> sentences()
}

picture_figure <- function(results, files, titles, protocol = NULL) {
  pictures <- lapply(file.path(results$path, files), png::readPNG, native = TRUE)
  if (length(titles) > 1) titles <- lettered(seq_along(titles), titles)
  panels <- Map(function(picture, title) {
    ggplot2::ggplot() + ggplot2::annotation_custom(grid::rasterGrob(picture)) +
      ggplot2::labs(title = title) + theme_crlmrad() +
      ggplot2::theme(panel.border = ggplot2::element_blank())
  }, pictures, titles)
  heights <- vapply(pictures, function(picture) 6.8 * nrow(picture) / ncol(picture), numeric(1))
  plot <- patchwork::wrap_plots(panels, ncol = 1, heights = heights)
  finish_figure(plot, results, sum(heights + 0.3) + 0.1, protocol)
}
