#' Draw the Spearman correlation of features
#'
#' corrplot orders the features by hierarchical clustering and draws the matrix. Above 200 features
#' each cell is one pixel, above 500 neighbouring cells are averaged, and above 2,000 an evenly
#' spaced 2,000 are shown. The matrix is a raster image, which keeps files small. Gaps are treated
#' as in [prune_features()], and constant features are left out. Up to 25 features are named.
#'
#' @inheritParams prune_features
#' @return A ggplot.
#' @examples
#' plot_correlation(mtcars)
#' @export
plot_correlation <- function(data) {
  features <- Filter(varies, numeric_columns(data))
  if (length(features) == 0) stop_input("`data` has no column that varies.")
  shown <- round(seq(1, length(features), length.out = min(length(features), 2000)))
  rho <- ordered_correlation(features[shown])
  colours <- rev(corrplot::COL2("RdBu", 200))
  subtitle <- paste0(
    if (length(shown) < length(features)) paste(print_count(length(shown)), "of "),
    counted(length(features), "feature"), ", n = ", print_count(nrow(data))
  )
  names <- if (ncol(rho) <= 25) wrap_text(colnames(rho), 32)
  centres <- if (length(names)) (seq_along(names) - 0.5) / length(names)

  # The raster has no scale of its own, so two invisible points carry the legend.
  ggplot2::ggplot(data.frame(at = 0:1, rho = c(-1, 1)), ggplot2::aes(.data$at, .data$at)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$rho), width = 0, height = 0) +
    ggplot2::annotation_raster(correlation_picture(rho, colours), 0, 1, 0, 1) +
    ggplot2::scale_fill_gradientn("Spearman correlation", colours = colours, limits = c(-1, 1)) +
    ggplot2::scale_x_continuous(NULL, breaks = centres, labels = seq_along(names)) +
    ggplot2::scale_y_continuous(
      NULL, breaks = rev(centres), labels = paste(names, seq_along(names), sep = "  ")
    ) +
    ggplot2::coord_fixed(expand = FALSE) +
    ggplot2::labs(subtitle = subtitle) +
    theme_crlmrad() +
    colour_bar_theme()
}

ordered_correlation <- function(features) {
  rho <- rank_correlation(centred_ranks(features))
  dimnames(rho) <- list(names(features), names(features))
  if (ncol(rho) < 3) return(rho)
  order <- corrplot::corrMatOrder(rho, order = "hclust")
  rho[order, order]
}

correlation_picture <- function(rho, colours) {
  # corrplot draws a rectangle a cell, which for 1,246 features is 1.5 million of them.
  if (ncol(rho) > 200) {
    # A page cannot show more pixels than this, and they would fill megabytes.
    pixel <- ceiling(seq_len(ncol(rho)) / ceiling(ncol(rho) / 500))
    rho <- rowsum(t(rowsum(rho, pixel)), pixel) / tcrossprod(tabulate(pixel))
    step <- findInterval(rho, seq(-1, 1, length.out = length(colours) + 1), all.inside = TRUE)
    return(matrix(colours[step], nrow(rho)))
  }
  pixels <- ncol(rho) * ceiling(600 / ncol(rho))
  previous <- grDevices::dev.cur()
  capture <- ragg::agg_capture(pixels, pixels, background = "white")
  on.exit({
    grDevices::dev.off()
    if (previous > 1) grDevices::dev.set(previous)
  })
  # corrplot would parse a name that starts with "$", "=" or ":" as R code.
  corrplot::corrplot(unname(rho), method = "color", col = colours, tl.pos = "n", cl.pos = "n")
  # Cell centres are at 1, 2, ...; what lies outside the cells is margin.
  edges <- round(graphics::grconvertX(c(0.5, ncol(rho) + 0.5), "user", "ndc") * pixels)
  cells <- (edges[1] + 1):edges[2]
  capture()[cells, cells]
}
