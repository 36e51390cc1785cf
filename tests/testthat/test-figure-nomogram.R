results <- example_results()

# What a reader does with a ruler: each predictor's points, their total, and the risk beneath it.
read_nomogram <- function(results, values) {
  ticks <- figure_nomogram(results)$data
  ticks$value <- suppressWarnings(as.numeric(sub("\u2212", "-", ticks$label)))
  on <- function(axis) ticks[startsWith(ticks$axis, axis), ]
  size <- on("Lesion size")
  points <- on("Bilobar")$at[on("Bilobar")$label == values$bilobar] +
    approx(log(size$value), size$at, log(values$size))$y +
    approx(on("Radiomic")$value, on("Radiomic")$at, values$score)$y
  place <- approx(on("Total")$value, on("Total")$at, points)$y
  1 - exp(-exp(approx(on("Risk")$at, log(-log(1 - on("Risk")$value)), place)$y))
}

test_that("the nomogram and the printed equation both give the frozen model's risk", {
  size <- subset(results$equation, source == "size")
  expect_true(size$log)
  printed <- table_equation(results)
  number <- function(term, column) {
    as.numeric(sub("\u2212", "-", printed[[column]][grepl(term, printed$Term)]))
  }
  terms <- c("Bilobar", "Lesion size", "Radiomic")
  scores <- subset(results$scores, cohort == "validation")
  score <- subset(results$equation, source == "score")
  patients <- merge(results$cohort, scores)
  frozen <- merge(subset(results$selection, selected, key_columns), results$predictions)
  patients$risk <- frozen$risk[match(patients$patient, frozen$patient)]
  # The score's own centre is not in the results, so the first patient's risk fixes it.
  from_table <- function(one, centre) {
    values <- c(one$bilobar, log(one$size_cm), one$score + centre)
    lp <- sum(vapply(terms, number, 0, "Coefficient") * (values - vapply(terms, number, 0, "Mean")))
    1 - (1 - number("by 24 months", "Baseline risk"))^exp(lp)
  }
  middling <- head(patients[order(abs(patients$risk - 0.5)), ], 8)
  centre <- uniroot(
    \(x) from_table(middling[1, ], x) - middling$risk[1], score$mean + c(-3, 3)
  )$root
  for (one in each_row(middling[-1, ])) {
    expect_equal(from_table(one, centre), one$risk, tolerance = 2e-3)
    values <- list(
      bilobar = c("no", "yes")[one$bilobar + 1], size = one$size_cm, score = one$score + centre
    )
    if (one$size_cm >= size$low && one$size_cm <= size$high) {
      expect_equal(read_nomogram(results, values), one$risk, tolerance = 2e-3)
    }
  }
})

test_that("a score with no weight has no scale, and the footnote says why", {
  results$equation$coefficient[results$equation$source == "score"] <- 0
  figure <- figure_nomogram(results)
  expect_false("Radiomic score" %in% figure$data$axis)
  expect_match(caption_of(figure), "no weight, and so no scale: Radiomic score")
})

test_that("the levels of a category share one scale, with the reference among them", {
  results$run$settings$clinical_predictors <- "site"
  results$cohort$site <- rep_len(c("colon", "rectum", "other"), nrow(results$cohort))
  results$equation <- results$equation[c(1, 1), ]
  results$equation[c("source", "term", "coefficient")] <-
    list("clinical", c("site=colon", "site=other"), c(-0.2, 0.6))
  ticks <- subset(figure_nomogram(results)$data, axis == "Site")
  expect_equal(stats::setNames(ticks$at, ticks$label), c(colon = 0, rectum = 25, other = 100))
})
