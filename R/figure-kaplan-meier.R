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
#' @return A patchwork of two ggplots: the curves and the risk table.
#' @examples
#' plot_kaplan_meier(survival::veteran, "karno", 50, event = "status", time_label = "Days")
#' @export
plot_kaplan_meier <- function(data, feature, cutpoint, time = "time", event = "event", p = NULL,
                              time_label = "Time") {
  check_number(cutpoint, "cutpoint", above = -Inf)
  patients <- follow_up_columns(data, time, event)
  patients$group <- split_at(numeric_columns(data, feature)[[1]], cutpoint)
  test <- compare_risk_groups(patients$time, patients$event, patients$group)
  test$p_logrank <- p %||% test$p_logrank
  plot_groups(patients, test, wrap_text(feature, 60), cut_label(cutpoint), time_label)
}

cut_label <- function(cutpoint) paste("High: above", print_significant(cutpoint))

# `patients` has `time`, `event` and `group`; `test` is a row as from compare_risk_groups().
plot_groups <- function(patients, test, title, detail, time_label = "Months") {
  patients <- stats::na.omit(patients[c("time", "event", "group")])
  if (nrow(patients) == 0) stop_input("No patient has a time, an event status and a value.")
  patients$group <- droplevels(factor(patients$group, c("low", "high"), c("Low", "High")))
  colours <- unname(c(Low = inks[["blue"]], High = inks[["vermilion"]])[levels(patients$group)])
  fit <- survminer::surv_fit(survival::Surv(time, event) ~ group, data = patients)
  # survminer labels aesthetics that its plots do not use, and ggplot2 says so.
  drawn <- suppressMessages(survminer::ggsurvplot(
    fit, data = patients, conf.int = TRUE, conf.int.alpha = 0.12, palette = colours,
    size = 0.5, censor.size = 2, legend.title = "", legend.labs = levels(patients$group),
    xlim = c(0, max(patients$time)), break.time.by = diff(pretty(c(0, patients$time), 5))[1],
    risk.table = TRUE, fontsize = 2.2, tables.y.text.col = FALSE,
    ggtheme = theme_crlmrad(), tables.theme = theme_crlmrad()
  ))
  p <- print_p(test$p_logrank)
  subtitle <- paste0(
    detail, "\nHR ", print_hazard_ratio(test$hr, test$lower, test$upper), "\nLog-rank p ",
    if (is.na(test$p_logrank)) "not estimable" else sub("^<", "< ", sub("^([01])", "= \\1", p))
  )
  curves <- drawn$plot +
    ggplot2::labs(title = title, subtitle = subtitle, x = time_label, y = "Share event-free") +
    ggplot2::theme(
      plot.title = ggplot2::element_text(size = 7), plot.title.position = "plot",
      plot.subtitle = ggplot2::element_text(margin = ggplot2::margin(b = 2)),
      legend.position = "top", legend.title = ggplot2::element_blank(),
      legend.key.height = grid::unit(6, "pt"), legend.box.spacing = grid::unit(2, "pt"),
      plot.margin = ggplot2::margin(4, 6, 0, 4)
    )
  table <- drawn$table +
    ggplot2::labs(title = NULL, subtitle = "Number at risk", x = NULL, y = NULL, colour = NULL) +
    ggplot2::theme(
      panel.grid.major = ggplot2::element_blank(), panel.border = ggplot2::element_blank(),
      axis.text.x = ggplot2::element_blank(), axis.ticks = ggplot2::element_blank(),
      plot.subtitle = ggplot2::element_text(margin = ggplot2::margin()),
      plot.margin = ggplot2::margin(0, 6, 4, 4)
    )
  patchwork::wrap_plots(curves, table, ncol = 1, heights = grid::unit(c(1, 22), c("null", "pt")))
}

# The Cox rows with p < 0.1, smallest first.
cox_hits <- function(results, endpoint, protocol) {
  cox <- rows_where(results$cox, protocol = protocol, endpoint = endpoint)
  if (!is.null(cox)) cox[order(cox$p)[seq_len(sum(cox$p < 0.1, na.rm = TRUE))], ]
}

hits_in_main_figure <- 3

plot_hits <- function(results, hits, first_letter) {
  panels <- lapply(seq_len(nrow(hits)), function(i) {
    hit <- hits[i, ]
    # The protocols differ in whom they leave out; each tests the patients that it scored.
    scored <- rows_where(
      results$predictions, protocol = hit$protocol, endpoint = hit$endpoint, cohort = hit$cohort
    )
    values <- rows_where(
      results$features[[hit$feature_set]], cohort = hit$cohort, patient = scored$patient
    )
    outcomes <- rows_where(results$cohort, cohort = hit$cohort)
    outcomes <- outcomes[match(values$patient, outcomes$patient), ]
    patients <- follow_up_columns(
      outcomes, paste0(hit$endpoint, "_time"), paste0(hit$endpoint, "_event")
    )
    patients$group <- split_at(values[[hit$feature]], hit$cutpoint)
    title <- wrap_text(lettered(first_letter + i - 1, flag_unstable(results, hit)), 34)
    detail <- paste0(hit$cohort, ", n = ", hit$n_low + hit$n_high, "\n", cut_label(hit$cutpoint))
    plot_groups(patients, hit, title, detail)
  })
  patchwork::wrap_plots(panels, ncol = max(min(length(panels), 3), 2))
}

in_sample_note <- function(cox) {
  if (any(cox$in_sample)) {
    paste(
      "The cuts were sought in these same patients: hazard ratios are exaggerated, and p is",
      "corrected for that search."
    )
  }
}

#' @describeIn manuscript_figures Kaplan-Meier curves of the features with p < 0.1 for which
#'   `figure_explanation()` has no room.
#' @export
figure_kaplan_meier <- function(results, endpoint = results$run$endpoints$name[1],
                                protocol = main_protocol(results), page = 1) {
  hits <- cox_hits(results, endpoint, protocol)
  shown <- intersect(hits_in_main_figure + (page - 1) * 9 + 1:9, seq_len(NROW(hits)))
  if (length(shown) == 0) return(NULL)
  hits <- hits[shown, ]
  note <- c(in_sample_note(hits), unstable_note(flag_unstable(results, hits)))
  plot <- plot_hits(results, hits, first_letter = 1)
  finish_figure(plot, results, 2.8 * ceiling(nrow(hits) / 3), protocol, note)
}

#' @describeIn manuscript_figures Kaplan-Meier curves of the risk groups.
#' @export
figure_risk_groups <- function(results) {
  tests <- in_study_order(results$risk_groups, results)
  if (is.null(tests) || is.null(results$risk_group_members)) return(NULL)
  # A page holds twelve panels; past that, only the chosen models are drawn.
  keys <- if (nrow(tests) > 12) marked_keys(results, "selected", "sound") else tests
  tests <- each_row(rows_of_keys(tests, keys))
  columns <- if (length(tests) %in% c(1, 2, 4)) 2 else if (length(tests) <= 6) 3 else 4
  panels <- Map(function(test, position) {
    members <- rows_where(rows_of_keys(results$risk_group_members, test), cohort = test$cohort)
    title <- lettered(position, endpoint_label(results, test$endpoint))
    detail <- paste(
      model_label(test$model, test$voting), features_label(test),
      cohort_heading(results, test$cohort), sep = "\n"
    )
    plot_groups(members, test, wrap_text(title, 100 %/% columns), wrap_text(detail, 124 %/% columns))
  }, tests, seq_along(tests))
  plot <- patchwork::wrap_plots(panels, ncol = min(columns, length(panels)))
  note <- "HR, hazard ratio of high against low risk (95% confidence interval)."
  width <- if (length(panels) == 1) 4 else 7
  finish_figure(plot, results, 3.1 * ceiling(length(tests) / columns), note = note, width = width)
}
