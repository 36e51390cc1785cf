#' @describeIn manuscript_figures The workflow, with this run's counts.
#' @export
figure_workflow <- function(results) {
  cohorts <- results$run$cohorts
  named <- ifelse(tolower(cohorts$name) == cohorts$role, "", paste0(cohorts$name, ": "))
  patients <- split(paste0(named, counted(cohorts$n, "patient")), cohorts$role)
  validated <- !is.null(patients$validation)
  right <- if (validated) 4.3 else 6.8
  boxes <- diagram_box("Discovery", patients$discovery, 0, right, 0)
  test_title <- if (any(is_external(results, cohorts$name))) "Validation" else "Internal test"
  if (validated) {
    boxes <- rbind(boxes, diagram_box(test_title, patients$validation, 4.6, 6.8, 0, "#FBEDE3"))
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
      paste("Built from the contours on the CT of", counted(nrow(results$regions), "patient"))
    },
    Features = paste0(
      feature_set_label(names(sizes), results),
      ifelse(names(sizes) == "ratio", " (L-MAX / L-BKG)", ""),
      ": ", counted(sizes, "feature"), collapse = "; "
    ),
    Pruning = if (!is.null(kept)) {
      paste(paste(unique(range(kept)), collapse = " to "), "features kept, by Spearman correlation")
    },
    Models = c(
      paste0("The ", protocols, " protocol: ", counted(as.vector(configurations), "configuration")),
      "Each endpoint's models and baselines are counted"
    ),
    `Final model` = if (!is.null(chosen)) {
      c(key_heading(results, chosen), if (validated && "paper" %in% protocols) {
        "The paper protocol chooses by AUC in validation"
      })
    },
    Explanation = if (!is.null(results$shap)) {
      paste0("SHAP ranking", if (!is.null(results$cox)) ", and a cutpoint for each leading feature")
    },
    Evaluation = paste0(
      "Cross-validation in discovery",
      if (validated) "; the fitted models applied to the test patients",
      if (!is.null(results$cox)) "; Cox regression at the cutpoints"
    )
  ))
}
