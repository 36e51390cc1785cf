# The built data of the layers that `geom` draws, one data frame a layer.
drawn_by <- function(plot, geom) {
  withr::local_pdf(NULL)
  wanted <- vapply(plot$layers, function(layer) inherits(layer$geom, geom), logical(1))
  unname(ggplot2::ggplot_build(plot)$data[wanted])
}

caption_of <- function(figure) {
  labels <- if (inherits(figure, "patchwork")) figure$patches$annotation else figure$labels
  gsub("\n", " ", labels$caption)
}

# The example's results, with a copy under `paper` whose estimates are all 0.05 higher.
results_of_both_protocols <- function() {
  results <- example_results()
  for (name in c("performance", "predictions", "selection", "comparison", "shap", "cox")) {
    copy <- results[[name]]
    copy$protocol <- "paper"
    if (name == "performance") copy$estimate <- copy$estimate + 0.05
    results[[name]] <- rbind(results[[name]], copy)
  }
  results
}
