# What each layer draws, and where, as a digest. No font or device has a part in it. After a change
# that is meant, look at the figure, then run testthat::snapshot_accept().
layer_digests <- function(figure) {
  if (inherits(figure, "patchwork")) {
    return(unlist(lapply(seq_along(figure), function(i) layer_digests(figure[[i]]))))
  }
  drawn <- c("PANEL", "x", "y", "xmin", "xmax", "ymin", "ymax", "xend", "yend", "label", "colour")
  unlist(Map(function(layer, data) {
    columns <- lapply(data[intersect(drawn, names(data))], function(values) {
      if (is.numeric(values)) sprintf("%.4f", round(as.double(values), 4) + 0) else values
    })
    file <- withr::local_tempfile(lines = do.call(paste, unname(columns)))
    paste(class(layer$geom)[1], nrow(data), substr(tools::md5sum(file), 1, 12))
  }, figure$layers, ggplot2::ggplot_build(figure)$data), use.names = FALSE)
}

test_that("the five figures of the main text are as they were", {
  withr::local_pdf(NULL)
  # testthat reports a new snapshot by a warning.
  withr::local_options(warn = 0)
  results <- example_results()
  for (name in c("flow", "risk_groups", "appraisal", "score", "nomogram")) {
    expect_snapshot(writeLines(c(name, layer_digests(plot(results, name)))))
  }
})

test_that("the paper's figures are as they were", {
  withr::local_pdf(NULL)
  # testthat reports a new snapshot by a warning.
  withr::local_options(warn = 0)
  results <- stored_results()
  for (figure in c(figure_curves, figure_comparison, figure_explanation)) {
    expect_snapshot(writeLines(layer_digests(figure(results, protocol = "paper"))))
  }
})
