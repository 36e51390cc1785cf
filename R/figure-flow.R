#' @describeIn manuscript_figures The flow of patients: who was left out, and why.
#' @export
figure_flow <- function(results, cohort = NULL) {
  narrow_results(results, cohort = cohort)
  flow <- rows_where(results$flow, cohort = cohort %||% results$run$cohorts$name)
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
    cohort_title(results, flow$cohort[1]),
    paste0(shared$step[1], ": ", print_count(shared$n[1])), left, right, top
  )
  out <- diagram_box(
    if (any(startsWith(reasons(shared), "Set aside"))) "Not in this cohort" else "Excluded",
    if (length(reasons(shared))) reasons(shared) else "None",
    left + 0.8, right, first$bottom + 0.12, "grey95"
  )
  included <- diagram_box(
    "Included", counted(shared$n[nrow(shared)], "patient"), left, right, out$bottom + 0.12
  )
  boxes <- rbind(first, out, included)
  for (endpoint in setdiff(flow$endpoint, "all")) {
    steps <- rows_where(flow, endpoint = endpoint)
    lines <- c(
      paste("Excluded.", reasons(steps), recycle0 = TRUE),
      analysed_words(results, flow$cohort[1], endpoint, steps$n[nrow(steps)])
    )
    boxes <- rbind(boxes, diagram_box(
      endpoint_title(results, endpoint), lines, left + 0.8, right, max(boxes$bottom) + 0.12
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

# The patients that the main text's models were judged on, with their events.
analysed_words <- function(results, cohort, endpoint, n) {
  rows <- rows_where(
    results$performance,
    protocol = main_protocol(results), endpoint = endpoint, cohort = cohort, n = n
  )
  events <- headline_rows(rows, results)$events[1]
  paste0(
    counted(n, "patient"), " analysed", if (length(events)) paste(",", counted(events, "event"))
  )
}
