#' Draw Kaplan-Meier curves of high against low values
#'
#' Draws [survminer::ggsurvplot()] curves with 95% bands, the hazard ratio, the log-rank p and the
#' numbers at risk. Patients with a gap are left out.
#'
#' @inheritParams find_cutpoints
#' @param feature The name of a numeric column.
#' @param cutpoint High is strictly above this. It should come from other patients: for a cut found
#'   in `data`, pass its corrected `p`.
#' @param p The log-rank p to print. By default that of the plain test.
#' @param time_label The title of the time axis.
#' @return A ggplot.
#' @examples
#' plot_kaplan_meier(survival::veteran, "karno", 50, event = "status", time_label = "Days")
#' @export
plot_kaplan_meier <- function(data, feature, cutpoint, time = "time", event = "event", p = NULL,
                              time_label = "Time") {
  check_number(cutpoint, "cutpoint", above = -Inf)
  if (length(feature) != 1) stop_input("`feature` must be the name of one column.")
  patients <- follow_up_columns(data, time, event)
  values <- numeric_columns(data, feature)[[1]]
  patients$group <- split_at(values, cutpoint)
  test <- compare_risk_groups(patients$time, patients$event, patients$group)
  test$p_logrank <- p %||% test$p_logrank
  cut <- print_cutpoint(cutpoint, values)
  panel <- survival_panel(patients, test, wrap_text(feature, 60), cutpoint = cut)
  plot_survival_panels(list(panel), columns = 1, time_label)
}

# `patients` has `time`, `event`, `group` and perhaps `competing`; `test` is a row as from
# compare_risk_groups(); and `cutpoint` is text.
survival_panel <- function(patients, test, title, p_name = "Log-rank p", cutpoint = NULL) {
  patients$competing <- (patients$competing %||% numeric(nrow(patients))) %in% 1
  patients <- stats::na.omit(patients[c("time", "event", "competing", "group")])
  if (nrow(patients) == 0) stop_input("No patient has a time, an event status and a value.")
  patients$group <- factor(patients$group, c("low", "high"), c("Low", "High"))
  list(patients = patients, title = title, summary = paste0(
    if (!is.null(cutpoint)) paste0("High: above ", cutpoint, "\n"),
    "n = ", print_count(nrow(patients)), ", ", counted(sum(patients$event), "event"),
    "\nHR ", print_hazard_ratio(test$hr, test$lower, test$upper),
    "\n", p_name, substring(p_words(test$p_logrank), 2)
  ))
}

# One faceted plot, with the tests above the curves and the numbers at risk below them. A plot and
# a table for each panel take several times as long to lay out, and a report may hold seventy.
plot_survival_panels <- function(panels, columns, time_label = "Months") {
  titles <- in_given_order(vapply(panels, `[[`, "", "title"))
  patients <- bind_rows(Map(function(one, panel) cbind(one$patients, panel), panels, titles))
  groups <- split(patients, patients[c("group", "panel")], drop = TRUE)
  last <- max(patients$time)
  times <- pretty(c(0, last), if (columns > 3) 3 else 5)
  times <- times[times <= last]
  rows <- c(Low = -0.21, High = -0.31)
  words <- function(data, ...) {
    ggplot2::geom_text(
      ggplot2::aes(.data$time, .data$y, label = .data$label), data, ...,
      size = 6.2, size.unit = "pt", lineheight = 1, inherit.aes = FALSE
    )
  }
  at_risk <- stack_rows(groups, function(own) {
    label <- colSums(outer(own$time, times, ">="))
    data.frame(panel = own$panel[1], time = times, y = rows[[own$group[1]]], label)
  })
  summaries <- vapply(panels, `[[`, "", "summary")
  top <- 1.07 + 0.095 * max(count_lines(summaries))

  curves <- stack_rows(groups, survival_steps)
  tests <- data.frame(panel = titles, time = 0, y = 1.05, label = summaries)
  # One minus a Kaplan-Meier curve is a cumulative incidence too, so all panels share an axis.
  rising <- any(patients$competing)
  bands <- stack_rows(groups, survival_band, rising)
  # Replacing survminer's scales is meant, but ggplot2 remarks on it.
  suppressMessages(
    survminer::ggsurvplot(
      curves, fun = if (rising) "event", color = "group", censor.size = 2,
      surv.geom = thin_step, ggtheme = theme_crlmrad()
    ) +
      # A band takes its fill from its curve's colour, and so follows any new colour scale.
      ggplot2::geom_ribbon(
        ggplot2::aes(
          .data$time, ymin = .data$lower, ymax = .data$upper, colour = .data$group,
          fill = ggplot2::after_scale(.data$colour)
        ),
        bands, alpha = 0.12, linetype = "blank", inherit.aes = FALSE, show.legend = FALSE
      ) +
      words(at_risk) +
      words(data.frame(time = 0, y = -0.11, label = "Number at risk"), hjust = 0) +
      words(tests, hjust = 0, vjust = 0) +
      ggplot2::facet_wrap("panel", ncol = columns, axes = "all_x") +
      ggplot2::scale_colour_manual(
        NULL, values = c(Low = inks[["blue"]], High = inks[["vermilion"]])
      ) +
      ggplot2::scale_x_continuous(time_label, breaks = times, expand = c(0.07, 0)) +
      ggplot2::scale_y_continuous(
        if (rising) "Cumulative incidence" else "Event-free probability",
        breaks = c(rows, share_breaks), labels = c(names(rows), share_breaks),
        limits = c(-0.38, top), expand = c(0, 0)
      ) +
      theme_crlmrad() +
      ggplot2::theme(
        panel.grid.major = ggplot2::element_blank(), legend.title = ggplot2::element_blank(),
        strip.text = ggplot2::element_text(size = 6.5, face = "bold", hjust = 0, vjust = 0)
      ) +
      ggplot2::annotate("segment", -Inf, -0.04, xend = Inf, colour = "grey60", linewidth = 0.3)
  )
}

# survminer's own argument for the width of the line makes ggplot2 warn.
thin_step <- function(mapping, data, ...) ggplot2::geom_step(mapping, data, linewidth = 0.45)

survival_steps <- function(patients) {
  curve <- incidence_curve(patients)
  data.frame(
    time = curve$time, n.censor = curve$censored, surv = 1 - curve$risk,
    panel = patients$panel[1], group = patients$group[1],
    strata = paste(patients$panel[1], patients$group[1])
  )
}

# The corners of a curve's confidence band.
survival_band <- function(patients, rising) {
  curve <- stats::na.omit(incidence_curve(patients))
  steps <- rep(seq_len(nrow(curve)), each = 2)
  ends <- c(curve$time[-1], max(patients$time))[seq_len(nrow(curve))]
  data.frame(
    time = c(rbind(curve$time, ends)),
    lower = if (rising) curve$lower[steps] else 1 - curve$upper[steps],
    upper = if (rising) curve$upper[steps] else 1 - curve$lower[steps],
    patients[rep(1, length(steps)), c("panel", "group")], row.names = NULL
  )
}
