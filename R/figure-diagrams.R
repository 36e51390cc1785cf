# Diagrams are laid out in inches, from the top left corner downwards.

diagram_box <- function(title, lines, left, right, top, fill = "#E8F1F8") {
  width <- floor((right - left) * 16.5)
  title <- wrap_text(title, floor(0.8 * width))
  text <- paste(wrap_text(lines, width), collapse = "\n")
  text_top <- top + 0.08 + 0.14 * count_lines(title)
  bottom <- text_top + 0.125 * count_lines(text) + 0.05
  data.frame(title, text, left, right, top, text_top, bottom, fill, centre = (left + right) / 2)
}

diagram_arrow <- function(x, y, xend = x, yend = y, head_pt = 4) {
  data.frame(x, y, xend, yend, head_pt)
}

draw_diagram <- function(boxes, arrows, results, protocol = NULL, note = NULL) {
  words <- function(column, from, ...) {
    ggplot2::geom_text(
      ggplot2::aes(.data$centre, from, label = .data[[column]]),
      vjust = 1, size.unit = "pt", lineheight = 1.05, ...
    )
  }
  height <- max(boxes$bottom) + 0.02
  plot <- ggplot2::ggplot(boxes) +
    ggplot2::geom_segment(
      ggplot2::aes(.data$x, .data$y, xend = .data$xend, yend = .data$yend), data = arrows,
      arrow = grid::arrow(length = grid::unit(arrows$head_pt, "pt"), type = "closed"),
      linewidth = 0.3
    ) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$left, xmax = .data$right, ymin = .data$top, ymax = .data$bottom),
      fill = boxes$fill, colour = "grey40", linewidth = 0.3
    ) +
    words("title", boxes$top + 0.07, size = 7.5, fontface = "bold") +
    words("text", boxes$text_top, size = 7) +
    ggplot2::scale_y_reverse() +
    ggplot2::coord_cartesian(expand = FALSE, clip = "off") +
    ggplot2::guides(x = "none", y = "none") +
    ggplot2::labs(x = NULL, y = NULL) +
    theme_crlmrad() +
    ggplot2::theme(
      panel.border = ggplot2::element_blank(), panel.grid.major = ggplot2::element_blank()
    )
  finish_figure(plot, results, height + 0.2, protocol, note, width = max(boxes$right) + 0.2)
}
