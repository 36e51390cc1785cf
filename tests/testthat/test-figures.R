results <- example_results()

test_that("every figure draws without a warning, fits a page and is marked", {
  both <- results_of_both_protocols()
  both$stability <- data.frame(feature_set = "lmax", icc = c(0.9, 0.4, NA), dropped = FALSE)
  ragg::agg_capture()
  withr::defer(grDevices::dev.off())
  figures <- expect_no_warning(list_figures(both))
  expect_gte(length(figures), 15)
  for (name in names(figures)) {
    caption <- caption_of(figures[[name]])
    expect_true(all(attr(figures[[name]], "size_in") <= c(7, 8.5)), label = name)
    expect_match(caption, "Synthetic data.", fixed = TRUE, label = name)
    paper <- endsWith(name, "_paper") || name %in% c("optimism", "workflow")
    expect_equal(grepl("are optimistic", caption), paper, label = name)
    if (!endsWith(name, "_paper")) expect_no_warning(print(figures[[name]]))
  }
})

test_that("a figure whose data the study lacks is NULL", {
  results[c("cox", "risk_groups", "shift", "subgroups", "comparison")] <- NULL
  for (figure in c(
    figure_risk_groups, figure_kaplan_meier, figure_shift, figure_subgroups, figure_comparison,
    figure_optimism, figure_regions, figure_stability
  )) {
    expect_null(figure(results))
  }
  expect_equal(figure_explanation(results)$labels$title, "SHAP values")
})

test_that("the areas under the drawn curves are the AUC and AUPRC that Python reported", {
  results <- stored_results()
  figure <- figure_curves(results)
  area <- function(points, height) {
    vapply(split(points, points$group), function(p) sum(diff(p$x) * height(p$y)), numeric(1))
  }
  roc <- drawn_by(figure[[1]], "GeomPath")[[1]]
  precision <- drawn_by(figure[[2]], "GeomStep")[[1]]
  reported <- merge(best_of_kinds(results, "sound")[key_columns], results$performance)
  reported <- xtabs(estimate ~ cohort + metric, reported)
  auc <- reported[, "auc"]
  expect_equal(area(roc, function(y) (y[-1] + head(y, -1)) / 2), auc, ignore_attr = TRUE)
  expect_equal(area(precision, function(y) y[-1]), reported[, "auprc"], ignore_attr = TRUE)
})

test_that("a ROC curve weighs patients for censoring, as the reported AUC does", {
  roc <- drawn_by(figure_curves(results, cohort = "validation")[[1]], "GeomPath")[[1]]
  roc <- subset(roc, PANEL == 2)
  reported <- subset(results$performance, selected & metric == "auc" & cohort == "validation")
  expect_equal(sum(diff(roc$x) * (roc$y[-1] + head(roc$y, -1)) / 2), reported$estimate)
  expect_equal(percentile_in_fold(c(0.1, 0.2, 0.8, 0.9), c(1, 1, 2, 2)), c(1, 3, 1, 3) / 4)
})

test_that("a feature's name is never parsed, whatever it starts with", {
  withr::local_pdf(NULL)
  odd <- stats::setNames(mtcars[1:4], c("$x$", "=a b", ":(", "`"))
  expect_match(ggplot2::get_guide_data(plot_correlation(odd), "y")$.label, "^[$=:`]")
})

test_that("the forest plot puts each ratio on its feature's row of the beeswarm", {
  figure <- figure_explanation(results)
  leading <- results$importance[order(results$importance$rank), ]
  swarm <- drawn_by(figure[[1]], "GeomPoint")[[1]]
  expect_equal(c(tapply(abs(swarm$x), round(swarm$y), mean)), rev(leading$mean_abs_shap),
               ignore_attr = TRUE)
  points <- drawn_by(figure[[2]], "GeomPoint")[[1]]
  ranked <- rev(paste(leading$source, leading$feature))[points$y]
  cox <- results$cox[match(ranked, paste(results$cox$feature_set, results$cox$feature)), ]
  expect_equal(nrow(points), sum(results$cox$estimable))
  expect_equal(10^points$x, cox$hr)
  expect_equal(points$shape == 19, cox$p < 0.1)
})

test_that("the comparison draws a baseline's own limits in its cohort's panel", {
  bars <- drawn_by(figure_comparison(results), "GeomLinerange")[[1]]
  drawn <- subset(bars, PANEL == 2 & round(y) == 2 & colour == inks[["sky"]])
  size <- subset(
    results$performance, model == "size" & metric == "c_index" & cohort == "validation"
  )
  expect_equal(c(drawn$xmin, drawn$xmax), c(size$lower, size$upper))
})

test_that("optimism runs from the sound AUC to the paper's, and the chosen model is shaded", {
  bars <- drawn_by(figure_optimism(results_of_both_protocols()), "GeomSegment")[[1]]
  auc <- subset(results$performance, metric == "auc" & cohort == "discovery")
  expect_setequal(bars$x, auc$estimate[auc$feature_set != "none"])
  expect_equal(bars$xend, bars$x + 0.05)

  models <- figure_models(results)
  shade <- drawn_by(models, "GeomTile")[[1]]
  points <- drawn_by(models, "GeomPoint")[[1]]
  shaded <- subset(
    points, PANEL == shade$PANEL[1] & round(y) == shade$y[1] & colour == inks[["blue"]]
  )
  chosen <- subset(results$performance, selected & metric == "c_index" & cohort == "discovery")
  expect_equal(shaded$x, chosen$estimate)
})

test_that("calibration, net benefit and subgroups are drawn as the files hold them", {
  pairs <- function(x, y) sort(paste(signif(x, 8), signif(y, 8)))
  main <- function(rows) subset(rows, model %in% c("base", "radiomic", "combined"))
  points <- drawn_by(figure_calibration(results), "GeomPoint")[[1]]
  groups <- main(results$calibration_curve)
  expect_equal(pairs(points$x, points$y), pairs(groups$risk, groups$observed))
  lines <- drawn_by(figure_decision(results), "GeomLine")[[2]]
  curves <- main(results$decision_curve)
  expect_equal(pairs(lines$x, lines$y), pairs(curves$threshold, curves$net_benefit))
  points <- drawn_by(figure_subgroups(results), "GeomPoint")[[1]]
  expect_equal(sort(points$x), sort(results$subgroups$auc))
})

test_that("one wild shift is counted at the edge, and squeezes no others", {
  results$shift$standardised_difference[1] <- 900
  figure <- figure_shift(results)
  bars <- drawn_by(figure, "GeomBar")[[1]]
  expect_equal(sum(bars$count), nrow(results$shift))
  expect_lt(max(bars$xmax), 3.5)
  expect_match(caption_of(figure), "1 shift beyond 3")
})

test_that("the flow diagram accounts for every patient", {
  results$flow <- data.frame(
    cohort = "discovery", endpoint = c("all", "all", "recurrence"),
    step = c("Listed", "No lesion", "Censored early"), n = c(63, 60, 58), removed = c(0, 3, 2)
  )
  expect_equal(drawn_by(figure_flow(results), "GeomText")[[2]]$label, c(
    "Listed: 63", "No lesion: 3", "60 patients",
    "Excluded. Censored early: 2\n58 patients analysed"
  ))
})

test_that("features are counted by class and image", {
  counts <- count_features(c(
    "original_shape_Sphericity", "log-sigma-1-0-mm-3D_glcm_Id", "log-sigma-1-0-mm-3D_glcm_Idm",
    "log-sigma-1-5-mm-3D_glcm_Id", "wavelet-HLL_firstorder_Mean", "age"
  ))
  counts <- counts[counts$n > 0, ]
  expect_setequal(paste(counts$image, counts$class, counts$n), c(
    "Original Shape 1", "LoG 1 mm GLCM 2", "LoG 1.5 mm GLCM 1", "Wavelet HLL First order 1",
    "Other Other 1"
  ))
})

test_that("a cell has the colour of its correlation, drawn by corrplot or as a pixel", {
  withr::local_seed(1)
  colours <- rev(corrplot::COL2("RdBu", 200))
  for (width in c(7, 201)) {
    features <- as.data.frame(matrix(rnorm(12 * width), 12))
    rho <- ordered_correlation(features)
    expect_equal(rho, cor(features[colnames(rho)], method = "spearman"))
    picture <- correlation_picture(rho, colours)
    centres <- ceiling((seq_len(width) - 0.5) * nrow(picture) / width)
    as_rgb <- function(colour) grDevices::rgb(t(grDevices::col2rgb(colour)), maxColorValue = 255)
    read_off <- match(as_rgb(picture[centres, centres]), colours) / 100 - 1
    expect_lt(max(abs(read_off - rho)), 0.02)
  }
})

test_that("wrapping loses no character and leaves no line too long", {
  text <- c("wavelet-LLL_gldm_DependenceNonUniformity", "Hôpital de la Pitié", strrep("x", 50))
  for (width in 4:30) {
    wrapped <- wrap_text(text, width)
    expect_equal(gsub("\\s", "", wrapped), gsub("\\s", "", text))
    expect_lte(max(nchar(unlist(strsplit(wrapped, "\n")))), width)
  }
})

test_that("too many subgroups for a page leave the chosen model's largest, and a note", {
  chosen <- rows_of_keys(results$subgroups, marked_keys(results, "selected", "sound"))[1, ]
  results$subgroups <- chosen[rep(1, 60), ]
  results$subgroups[c("n", "auc")] <- list(1:60, 1:60 / 100)
  figure <- figure_subgroups(results)
  expect_equal(drawn_by(figure, "GeomPoint")[[1]]$x, 11:60 / 100)
  expect_match(caption_of(figure), "10 results for lack of room")
})
