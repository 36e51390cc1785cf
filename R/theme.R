#' The figures of the manuscript
#'
#' Each function returns a ggplot or patchwork object to print, or `NULL` when the
#' results lack its data. The attribute `size_in` holds the width and height, in inches, that the
#' figure is laid out for. A footnote marks synthetic data and the optimism of the `paper` protocol.
#'
#' `&` restyles every figure, whatever its number of panels.
#'
#' @param results A results folder, from [read_results()].
#' @param protocol `"sound"` or `"paper"`. By default `"sound"`, if it ran.
#' @param endpoint,cohort The names of those to draw. By default all, or for `figure_explanation()`
#'   and `figure_kaplan_meier()` the first endpoint.
#' @param page Which nine curves to draw. `NULL` is returned past the last page.
#' @return A ggplot or patchwork object, or `NULL`.
#' @examples
#' results <- example_results()
#' figure_calibration(results, cohort = "validation") & ggplot2::theme(legend.position = "top")
#' @importFrom ggplot2 .data
#' @importFrom patchwork wrap_plots
#' @name manuscript_figures
NULL

#' The theme of every figure
#'
#' @param base_size Text size in points. The default suits a journal page, 7 inches wide.
#' @return A ggplot2 theme.
#' @examples
#' ggplot2::ggplot(mtcars, ggplot2::aes(wt, mpg)) + ggplot2::geom_point() + theme_crlmrad()
#' @export
theme_crlmrad <- function(base_size = 8) {
  # A manuscript asks for it a hundred times, and ggplot2 is slow to make one.
  size <- as.character(base_size)
  themes[[size]] <- themes[[size]] %||% new_theme(base_size)
  themes[[size]]
}

themes <- new.env()

new_theme <- function(base_size) {
  text <- function(scale, ...) ggplot2::element_text(size = base_size * scale, ...)
  ggplot2::theme_bw(base_size) + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(),
    panel.grid.major = ggplot2::element_line(colour = "grey93"),
    panel.border = ggplot2::element_rect(colour = "grey60"),
    panel.spacing = grid::unit(8, "pt"),
    axis.text = text(0.8, colour = "grey15"),
    axis.title = text(0.9),
    strip.background = ggplot2::element_blank(),
    strip.text = text(0.85, lineheight = 1.05, vjust = 1),
    strip.text.y = text(0.85, angle = -90, vjust = 0.5),
    strip.clip = "off",
    legend.position = "bottom",
    legend.title = text(0.85),
    legend.text = text(0.85),
    legend.key.size = grid::unit(10, "pt"),
    legend.margin = ggplot2::margin(),
    plot.title = text(1, face = "bold"),
    plot.subtitle = text(0.8),
    plot.caption = text(
      0.8, hjust = 0, colour = "grey25", lineheight = 1.1, margin = ggplot2::margin(t = 6)
    ),
    plot.caption.position = "plot"
  )
}

colour_bar_theme <- function() {
  ggplot2::theme(
    legend.key.width = grid::unit(16, "pt"), legend.key.height = grid::unit(6, "pt"),
    legend.title = ggplot2::element_text(vjust = 1, margin = ggplot2::margin(r = 10))
  )
}

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
inks <- c(
  blue = "#0072B2", vermilion = "#D55E00", green = "#009E73", purple = "#CC79A7",
  orange = "#E69F00", sky = "#56B4E9", black = "#000000"
)

# Colours and shapes by level, so that a series keeps its look in every figure and in greyscale.
series_scales <- function(levels) {
  many <- length(levels) > length(inks)
  colours <- if (many) grDevices::hcl.colors(length(levels)) else inks[seq_along(levels)]
  shapes <- rep_len(c(16, 17, 15, 18, 1, 2, 0), length(levels))
  guide <- ggplot2::guide_legend(nrow = ceiling(sum(pmin(nchar(levels), 36) + 6) / 105))
  Map(function(scale, values) {
    scale(
      NULL, values = stats::setNames(values, levels), breaks = levels,
      labels = function(level) wrap_text(level, 36), guide = guide
    )
  }, c(ggplot2::scale_colour_manual, ggplot2::scale_shape_manual), list(colours, shapes))
}
