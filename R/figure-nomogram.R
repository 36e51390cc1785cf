#' @describeIn manuscript_figures The nomogram of the equation in [table_equation()].
#' @export
figure_nomogram <- function(results, endpoint = NULL) {
  results <- narrow_results(results, endpoint)
  endpoints <- intersect(results$run$endpoints$name, results$equation$endpoint)
  ticks <- stack_rows(endpoints, nomogram_ticks, results = results)
  if (is.null(ticks)) return(NULL)
  panels <- unique(ticks$endpoint)
  titles <- endpoint_title(results, panels)
  if (length(panels) > 1) titles <- lettered(seq_along(panels), titles)
  ticks$panel <- factor(ticks$endpoint, panels, titles)
  ticks$row <- top_down(paste(ticks$endpoint, ticks$axis))
  labels <- stats::setNames(wrap_text(ticks$axis, 34), ticks$row)
  plot <- ggplot2::ggplot(ticks, ggplot2::aes(.data$at, .data$row)) +
    ggplot2::geom_line(linewidth = 0.3) +
    ggplot2::geom_point(shape = 124, size = 1.6) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label, vjust = ifelse(.data$below, 1.9, -0.9)),
      size = 6.2, size.unit = "pt"
    ) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y", space = "free_y") +
    ggplot2::scale_y_discrete(NULL, labels = function(row) labels[row]) +
    ggplot2::scale_x_continuous(NULL, breaks = NULL, limits = c(-2, 102)) +
    theme_crlmrad() +
    ggplot2::theme(
      panel.border = ggplot2::element_blank(), panel.grid.major = ggplot2::element_blank(),
      axis.ticks = ggplot2::element_blank(), axis.text.y = ggplot2::element_text(size = 7),
      strip.text = ggplot2::element_text(face = "bold", hjust = 0, size = 8)
    )
  idle <- rows_where(results$equation, endpoint = panels, coefficient = 0)
  note <- if (!is.null(idle)) {
    terms <- paste0(term_label(results, idle), " (", endpoint_label(results, idle$endpoint), ")")
    paste0("With no weight, and so no scale: ", paste(terms, collapse = "; "), ".")
  }
  finish_figure(plot, results, 0.3 * length(panels) + 0.33 * nlevels(ticks$row), note = note)
}

# Every tick of one endpoint's nomogram: its `axis`, `label`, and place `at` from 0 to 100.
nomogram_ticks <- function(results, endpoint) {
  terms <- rows_where(results$equation, endpoint = endpoint)
  terms <- cbind(terms, term_parts(results, terms))
  predictors <- split(terms, in_given_order(paste(terms$source, terms$column)))
  scales <- Filter(\(ticks) varies(ticks$lp), lapply(predictors, predictor_ticks, results))
  if (length(scales) == 0) return(NULL)
  ranges <- vapply(scales, function(ticks) range(ticks$lp), numeric(2))
  per_point <- max(ranges[2, ] - ranges[1, ]) / 100
  totals <- pretty(c(0, sum(ranges[2, ] - ranges[1, ]) / per_point), 10)
  total_at <- function(points) 100 * points / max(totals)
  risks <- risk_ticks(results, endpoint, sum(ranges[1, ]) + c(0, max(totals)) * per_point)
  axis <- function(axis, label, at, all = FALSE) {
    if (length(at)) data.frame(endpoint, axis, legible_ticks(as.character(label), at, all))
  }
  rbind(
    axis("Points", seq(0, 100, 10), seq(0, 100, 10)),
    stack_rows(scales, function(ticks) {
      axis(ticks$axis[1], ticks$label, (ticks$lp - min(ticks$lp)) / per_point, ticks$named[1])
    }),
    axis("Total points", totals, total_at(totals)),
    axis(
      paste0("Risk of ", event_label(results, endpoint), horizon_words(results, endpoint)),
      plain_numbers(risks$risk), total_at((risks$lp - sum(ranges[1, ])) / per_point)
    )
  )
}

# Both ends stay, as do `all` of a category's names; a label that would touch its neighbour goes
# `below` the line. Other ticks stay where their labels have room.
legible_ticks <- function(label, at, all) {
  ticks <- data.frame(label, at, below = FALSE)[order(at), ]
  touch <- function(i, j) {
    abs(ticks$at[i] - ticks$at[j]) < 0.55 * (nchar(ticks$label[i]) + nchar(ticks$label[j])) + 1
  }
  kept <- 1
  for (i in seq_len(nrow(ticks))[-1]) {
    previous <- kept[length(kept)]
    if (all || i == nrow(ticks) || !(touch(i, previous) || touch(i, nrow(ticks)))) {
      ticks$below[i] <- touch(i, previous) && !ticks$below[previous]
      kept <- c(kept, i)
    }
  }
  ticks[kept, ]
}

# The values to mark on one predictor's scale, and what each adds to the linear predictor.
predictor_ticks <- function(terms, results) {
  ticks <- function(label, lp, named) data.frame(axis = terms$label[1], label, lp, named)
  if (!is.na(terms$level[1])) {
    others <- reference_level(results, terms$column[1], terms$level)
    labels <- c(
      if (nzchar(others)) others else "other", level_label(results, terms[1, ], terms$level)
    )
    return(ticks(labels, c(0, terms$coefficient) - sum(terms$coefficient * terms$mean), TRUE))
  }
  yes_no <- is_yes_no(results$cohort[[terms$column]])
  codes <- if (yes_no) 0:1 else coded_values(results, terms$column)
  if (length(codes) && !terms$log) {
    return(
      ticks(level_label(results, terms, codes), terms$coefficient * (codes - terms$mean), TRUE)
    )
  }
  limits <- c(max(terms$low, if (terms$log) terms[["zero"]], na.rm = TRUE), terms$high)
  values <- if (terms$log && limits[2] > 4 * limits[1]) {
    grDevices::axisTicks(log10(limits), log = TRUE, nint = 6)
  } else {
    pretty(limits, 6)
  }
  seen <- results$cohort[[terms$column]] %||% results$regions[[terms$column]] %||% limits
  counts <- all(seen %% 1 == 0, na.rm = TRUE)
  values <- values[values >= limits[1] & values <= limits[2] & (!counts | values %% 1 == 0)]
  ends <- round(limits, if (counts) 0 else max(0, 1 - floor(log10(diff(limits) + 1e-12))))
  values <- unique(c(if (terms$log) signif(limits, 2) else ends, values))
  lp <- terms$coefficient * ((if (terms$log) log(values) else values) - terms$mean)
  ticks(sub("^-", "\u2212", plain_numbers(values)), lp, FALSE)
}

# Round risks whose linear predictor lies within `reach`.
risk_ticks <- function(results, endpoint, reach) {
  horizon <- of_endpoint(results, endpoint, "horizon")
  baseline <- rows_where(results$baseline, endpoint = endpoint, months = horizon)$risk[1]
  link <- stats::make.link(if (is.na(horizon)) "logit" else "cloglog")
  within <- function(risk) {
    lp <- link$linkfun(risk) - link$linkfun(baseline)
    data.frame(risk, lp)[lp >= reach[1] & lp <= reach[2], ]
  }
  usual <- within(c(0.01, 0.05, 1:9 / 10, 0.95, 0.99))
  if (nrow(usual) >= 4) return(usual)
  close <- pretty(link$linkinv(link$linkfun(baseline) + reach), 8)
  within(close[close > 0 & close < 1])
}
