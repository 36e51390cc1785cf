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

#' @describeIn manuscript_figures Figure 1: the workflow, with this run's counts.
#' @export
figure_workflow <- function(results) {
  cohorts <- results$run$cohorts
  named <- ifelse(tolower(cohorts$name) == cohorts$role, "", paste0(cohorts$name, ": "))
  patients <- split(paste0(named, counted(cohorts$n, "patient")), cohorts$role)
  validated <- !is.null(patients$validation)
  right <- if (validated) 4.3 else 6.8
  boxes <- diagram_box("Discovery", patients$discovery, 0, right, 0)
  if (validated) {
    boxes <- rbind(boxes, diagram_box("Validation", patients$validation, 4.6, 6.8, 0, "#FBEDE3"))
  }
  ends <- boxes$bottom
  lanes <- boxes$centre
  arrows <- NULL
  steps <- workflow_steps(results)
  for (title in names(steps)) {
    # Until the features exist both cohorts take the same road; after that, only discovery is read.
    shared <- title %in% c("Regions", "Features", "Evaluation")
    through <- if (shared) seq_along(lanes) else 1
    box <- diagram_box(
      title, steps[[title]], 0, if (shared) 6.8 else right, max(ends) + 0.22,
      if (shared) "grey95" else boxes$fill[1]
    )
    arrows <- rbind(arrows, diagram_arrow(lanes[through], ends[through], yend = box$top))
    ends[through] <- box$bottom
    boxes <- rbind(boxes, box)
  }
  draw_diagram(boxes, arrows, results, protocols_run(results))
}

workflow_steps <- function(results) {
  sizes <- unlist(results$run$feature_sets)
  protocols <- protocols_run(results)
  configurations <- table(unique(results$performance[key_columns])$protocol)[protocols]
  chosen <- marked_keys(results, "selected", main_protocol(results))
  kept <- rows_where(results$pruning, kept = TRUE)
  kept <- if (!is.null(kept)) table(do.call(paste, kept[c("protocol", "endpoint", "feature_set")]))
  validated <- length(cohorts_in_role(results, "validation")) > 0
  Filter(length, list(
    Regions = if (!is.null(results$regions)) {
      paste(
        "Largest lesion (L-MAX) and liver background (L-BKG) on the CT of",
        counted(nrow(results$regions), "patient")
      )
    },
    Features = paste0(
      feature_set_label(names(sizes)), ifelse(names(sizes) == "ratio", " (L-MAX / L-BKG)", ""),
      ": ", counted(sizes, "feature"), collapse = "; "
    ),
    Pruning = if (!is.null(kept)) {
      paste(paste(unique(range(kept)), collapse = " to "), "features kept, by Spearman correlation")
    },
    Models = c(
      paste0("The ", protocols, " protocol: ", counted(as.vector(configurations), "configuration")),
      "Ensembles and baselines are counted too"
    ),
    Choice = if (!is.null(chosen)) {
      c(key_heading(results, chosen), if (validated && "paper" %in% protocols) {
        "The paper protocol chooses by AUC in validation"
      })
    },
    Explanation = if (!is.null(results$shap)) {
      paste0("SHAP ranking", if (!is.null(results$cox)) ", and a cutpoint for each leading feature")
    },
    Evaluation = paste0(
      "Cross-validation in discovery", if (validated) "; the fitted models applied to validation",
      if (!is.null(results$cox)) "; Cox regression at the cutpoints"
    )
  ))
}

#' @describeIn manuscript_figures The flow of patients: who was left out, and why.
#' @export
figure_flow <- function(results) {
  flow <- results$flow
  if (is.null(flow)) return(NULL)
  cohorts <- intersect(results$run$cohorts$name, flow$cohort)
  boxes <- arrows <- NULL
  for (i in seq_along(cohorts)) {
    if (i %% 2 == 1) top <- max(boxes$bottom + 0.3, 0)
    drawn <- cohort_flow(results, rows_where(flow, cohort = cohorts[i]), 3.5 * (i %% 2 == 0), top)
    boxes <- rbind(boxes, drawn$boxes)
    arrows <- rbind(arrows, drawn$arrows)
  }
  draw_diagram(boxes, arrows, results)
}

cohort_flow <- function(results, flow, left, top) {
  right <- left + 3.3
  stem <- left + 0.4
  reasons <- function(steps) {
    steps <- steps[which(steps$removed > 0), ]
    paste0(steps$step, ": ", print_count(steps$removed), recycle0 = TRUE)
  }
  shared <- rows_where(flow, endpoint = "all")
  first <- diagram_box(
    cohort_heading(results, flow$cohort[1]),
    paste0(shared$step[1], ": ", print_count(shared$n[1])), left, right, top
  )
  out <- diagram_box(
    "Left out", if (length(reasons(shared))) reasons(shared) else "Nobody",
    left + 0.8, right, first$bottom + 0.12, "grey95"
  )
  included <- diagram_box(
    "Included", counted(shared$n[nrow(shared)], "patient"), left, right, out$bottom + 0.12
  )
  boxes <- rbind(first, out, included)
  for (endpoint in setdiff(flow$endpoint, "all")) {
    steps <- rows_where(flow, endpoint = endpoint)
    lines <- c(
      paste("Left out.", reasons(steps), recycle0 = TRUE),
      paste(counted(steps$n[nrow(steps)], "patient"), "in the binary task")
    )
    boxes <- rbind(boxes, diagram_box(
      endpoint_label(results, endpoint), lines, left + 0.8, right, max(boxes$bottom) + 0.12
    ))
  }
  branches <- boxes[boxes$left > stem, ]
  middles <- (branches$top + branches$bottom) / 2
  list(boxes = boxes, arrows = rbind(
    diagram_arrow(stem, first$bottom, yend = included$top),
    diagram_arrow(stem, included$bottom, yend = max(middles, included$bottom), head_pt = 0),
    diagram_arrow(stem, middles, xend = left + 0.8)
  ))
}
