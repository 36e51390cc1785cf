results <- example_results()
whole <- manuscript_of(results)

expect_readable <- function(text) {
  testthat::expect_no_match(text, "\\b(NA|NULL|NaN|Inf)\\b|character\\(0\\)|Absent|luck|leaned")
  prose <- grep("^[|:!]", strsplit(text, "\n")[[1]], value = TRUE, invert = TRUE)
  testthat::expect_no_match(prose, paste0("(was|of) ", no_value, "| [.,;]( |$)|\\(\\)"))
}

without <- function(results, column, values) {
  for (stem in names(Filter(is.data.frame, results))) {
    if (column %in% names(results[[stem]])) {
      rows <- results[[stem]]
      results[[stem]] <- if (!all(rows[[column]] %in% values)) rows[!rows[[column]] %in% values, ]
    }
  }
  results
}

test_that("the main text has four tables and five figures, each cited before it stands", {
  expect_readable(whole)
  shown <- regmatches(whole, gregexpr("(?<=\\]\\{#)[^}]+", whole, perl = TRUE))[[1]]
  expect_setequal(
    sub("^(\\w+-\\d).*", "\\1", shown), c(paste0("table-", 1:4), paste0("figure-", 1:5))
  )
  for (id in shown) {
    cited <- regexpr(paste0("(#", id, ")"), whole, fixed = TRUE)
    expect_true(
      cited > 0 && cited < regexpr(paste0("{#", id, "}"), whole, fixed = TRUE), label = id
    )
  }
  expect_no_match(whole, "liver|original_|size_cm")
})

test_that("the abstract gives the validation figures of the combined and base models", {
  abstract <- sub("(?s).*# abstract(.*)# introduction.*", "\\1", whole, perl = TRUE)
  row <- subset(
    results$comparison,
    model == "combined" & feature_set == "all" & reference == "base" & metric == "c_index" &
      cohort == "validation"
  )
  expect_match(abstract, fixed = TRUE, with(row, sprintf(
    "a C-index of %.2f (95%% CI %.2f to %.2f) in the validation cohort", estimate, lower, upper
  )))
  expect_match(abstract, sprintf("against %.2f for the base model", row$reference_estimate))
})

test_that("the Methods print the run's own constants", {
  results$run$design[c("outer_folds", "repeats", "clip_quantiles", "top_features", "ridge")] <-
    list(7, 13, c(0.02, 0.98), 17, 0.25)
  results$run$design$horizon_at_risk <- 0.4
  results$run$endpoints$horizon_stated <- FALSE
  text <- as_read(text_methods(report_of(results)))
  for (said in c(
    "7-fold", "repeated 13 times", "2% and 98%", "up to 17 leading", "penalty 0.25", "which 40% of"
  )) {
    expect_match(text, said, fixed = TRUE)
  }
})

test_that("a study with no test cohort and no baseline reads truly, and counts its exhibits on", {
  results <- without(results, "cohort", "validation")
  results <- without(results, "model", c("base", "size", "clinical", "combined"))
  results$run$cohorts <- results$run$cohorts[1, ]
  results$selection$selected <- results$selection$explained
  results$performance$selected <- results$performance$feature_set == "all"
  results[c("comparison", "adjusted")] <- NULL
  text <- manuscript_of(results)
  expect_readable(text)
  expect_match(text, "no baseline to judge it against")
  expect_no_match(text, "validation cohort|base model|combined model|Table\u00a04")
})

test_that("a figure that is not estimable is said to be so", {
  for (stem in c("performance", "comparison")) {
    limits <- grep("estimate$|lower$|upper$|^difference$|^p$", names(results[[stem]]))
    results[[stem]][results[[stem]]$cohort == "validation", limits] <- NA
  }
  results$comparison$beats <- FALSE
  results$calibration <- subset(results$calibration, cohort != "validation")
  text <- manuscript_of(results)
  expect_readable(text)
  expect_match(text, "had a C-index that was not estimable")
  expect_match(text, "calibration at 24 months was not estimable")
})

test_that("a warning that bears on a result is on the first page, without its patient", {
  results$problems <- data.frame(
    cohort = "validation", patient = c("P1", "P2", "P3"), severity = "warning",
    problem = c("P1 is odd.", "P2 is odd.", "A sheet was read."), caveat = c("*Odd*.", "*Odd*.", NA)
  )
  page <- text_summary(report_of(results))
  expect_match(as_read(page), "validation: *Odd*. (2 patients)", fixed = TRUE)
  expect_no_match(page, "P1|sheet|\\*Odd")
})

test_that("an automatic liver is credited, and a study with no liver speaks of none", {
  results$regions <- data.frame(results$cohort[c("cohort", "patient")], background_ml = NA)
  results$run$regions$liver_drawn_by <- data.frame(
    hand = 70, automatic = 25, corrected = 5, none = 0
  )
  report <- list(results = results, exhibits = data.frame(key = character(), present = logical()))
  expect_match(regions_paragraph(report), "In 30 of 100 patients, .*@tang2020.* 5 were then")
  results$run$regions <- list(liver = FALSE, sets = list(definition = "L-MAX is the lesion."))
  expect_no_match(manuscript_of(results), "[Ll]iver|L-BKG")
})

test_that("the paper protocol keeps its numbers alone, and is whole in the supplement of both", {
  both <- stored_results()
  numbered <- function(results) {
    with(report_of(results)$exhibits, stats::setNames(paste(kind, number), name))
  }
  published <- c("searches", "cohorts", "comparison", "cox", "workflow", "features", "curves")
  in_both <- numbered(both)
  expect_match(in_both[c("searches", "workflow", paste0(published[c(2:4, 7)], "_paper"))], " S\\d")
  expect_readable(manuscript_of(both))
  paper <- without(both, "protocol", "sound")
  expect_equal(
    unname(numbered(paper)[published]), c(paste("Table", 1:4), paste("Figure", c(1, 3, 4)))
  )
  expect_match(manuscript_of(paper), "This run cannot say whether")
})

test_that("no two files of the package define one name", {
  files <- list.files(test_path("..", "..", "R"), full.names = TRUE)
  skip_if(length(files) == 0, "not in the repository")
  names <- unlist(lapply(files, \(file) grep("^\\S+ <- ", readLines(file), value = TRUE)))
  names <- sub(" <- .*", "", names)
  expect_equal(names[duplicated(names)], character())
})
