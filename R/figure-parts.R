# Labels, marks and the finish that the figures share.

cohort_series <- function(results, cohort = results$run$cohorts$name) {
  factor(cohort_title(results, cohort), cohort_title(results, results$run$cohorts$name))
}

cohort_scales <- function(results) series_scales(levels(cohort_series(results)))

in_given_order <- function(labels) factor(labels, unique(labels))

# For a y axis, which ggplot2 fills from the bottom.
top_down <- function(labels) factor(labels, rev(unique(labels)))

guide_line <- function(...) {
  at <- list(...)
  geom <- switch(names(at)[1],
    xintercept = ggplot2::geom_vline, yintercept = ggplot2::geom_hline, ggplot2::geom_abline
  )
  geom(..., colour = "grey45", linetype = "dashed", linewidth = 0.3)
}

share_breaks <- c(0, 0.25, 0.5, 0.75, 1)

# Few enough for a narrow panel, and never fewer than two.
sparse_axis <- function() {
  ggplot2::scale_x_continuous(
    breaks = function(limits) {
      inside <- function(n) Filter(function(x) x >= limits[1] && x <= limits[2], pretty(limits, n))
      if (length(inside(3)) >= 3) inside(3) else inside(5)
    },
    labels = plain_numbers, guide = ggplot2::guide_axis(check.overlap = TRUE)
  )
}

plain_numbers <- function(x) format(x, scientific = FALSE, drop0trailing = TRUE, trim = TRUE)

share_axis <- function(scale = ggplot2::scale_x_continuous) {
  scale(breaks = share_breaks, labels = plain_numbers, limits = function(seen) range(seen, 0:1))
}

share_axes <- function() list(share_axis(), share_axis(ggplot2::scale_y_continuous))

# Breaks at spaces and after underscores, and inside a word only if it fills a line by itself.
wrap_text <- function(text, width) {
  line <- sprintf("(?:.{1,%1$d}(?: |$)|.{1,%2$d}_|.{%1$d})", width, width - 1)
  lines <- regmatches(text, gregexpr(paste0("(?m)", line), text, perl = TRUE))
  vapply(lines, function(parts) paste(trimws(parts), collapse = "\n"), character(1))
}

count_lines <- function(text) lengths(strsplit(text, "\n", fixed = TRUE))

lettered <- function(position, title) paste0(LETTERS[position], "  ", title)

# Adds the footnote and the size. `height` is that of the figure without its footnote.
finish_figure <- function(plot, results, height, protocol = NULL, note = NULL, width = 7) {
  caption <- c(note, caveat_text(results, protocol))
  caption <- if (length(caption)) paste(wrap_text(caption, floor(width * 19)), collapse = "\n")
  plot <- if (inherits(plot, "patchwork")) {
    plot + patchwork::plot_annotation(caption = caption, theme = theme_crlmrad())
  } else {
    plot + ggplot2::labs(caption = caption)
  }
  attr(plot, "size_in") <- c(width, min(height + 0.12 * sum(count_lines(caption %||% "")), 8.5))
  plot
}

# "tcia (discovery): n = 142, 93 events", for the patients that an endpoint's models were scored on.
# Where there is a horizon, the events are those by then.
scored_label <- function(results, protocol, endpoint, cohort, sep = ": ") {
  scored <- rows_where(results$performance, protocol = protocol, metric = "auc")
  place <- function(...) paste(..., sep = "\r")
  row <- match(place(endpoint, cohort), place(scored$endpoint, scored$cohort))
  paste0(
    cohort_title(results, cohort), sep, "n = ", print_count(scored$n[row]), ", ",
    counted(scored$events[row], "event")
  )
}

scored_note <- function(results, protocol, rows) {
  rows <- unique(rows[c("endpoint", "cohort")])
  labels <- scored_label(results, protocol, rows$endpoint, rows$cohort)
  by_endpoint <- split(labels, in_given_order(endpoint_title(results, rows$endpoint)))
  paste0(names(by_endpoint), ". ", vapply(by_endpoint, paste, "", collapse = "; "), ".")
}

# Names the radiomic models that a legend only calls radiomic.
models_note <- function(results, keys) {
  keys <- unique(keys[key_columns])
  labels <- split(
    configuration_label(results, keys), in_given_order(endpoint_label(results, keys$endpoint))
  )
  paste0("Models for ", names(labels), ": ", vapply(labels, paste, "", collapse = ". "), ".")
}

model_title <- function(results, keys) {
  trimws(paste(
    endpoint_title(results, keys$endpoint), model_label(keys$model, keys$voting, results),
    features_label(results, keys), sep = "\n"
  ))
}

# "C-index", "AUC", or "C-index or AUC" where the endpoints differ.
metrics_label <- function(metric) in_words(metric_label(unique(metric)), "or")

model_strip <- function(results, keys) in_given_order(wrap_text(model_title(results, keys), 28))
