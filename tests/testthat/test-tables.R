test_that("the cohort table agrees with plain R", {
  results <- results_with_limits(0, 1)
  trial <- survival::veteran
  results$cohort <- data.frame(
    cohort = c("a", "b")[trial$trt], os_event = trial$status, os_time = trial$time,
    os_outcome = trial$status, fong = replace(trial$karno %/% 20, 1:3, NA)
  )
  table <- table_cohorts(results, protocol = "paper")
  row <- function(statistic) unlist(table[startsWith(table$Statistic, statistic), 3:5])
  fisher <- stats::fisher.test(trial$status, trial$trt)$p.value
  expect_equal(unname(row("events")), c("64 (92.8%)", "64 (94.1%)", sprintf("%.3f", fisher)))
  ranks <- stats::wilcox.test(time ~ trt, trial, exact = FALSE, correct = FALSE)$p.value
  expect_equal(unname(row("months")[c(1, 3)]), c("97.00 (25.00 to 153.00)", sprintf("%.3f", ranks)))
  high <- sum(trial$karno[4:69] >= 60)
  expect_equal(row("3 to 5")[[1]], sprintf("%d (%.1f%%)", high, 100 * high / 66))
  expect_equal(unname(row("missing")[1:2]), c("3", "0"))
  table <- table_cohorts(results)
  test <- survival::survdiff(survival::Surv(time, status) ~ trt, trial)
  expect_equal(row("events")[[3]], sprintf("%.3f", test$pvalue))
  expect_equal(row("median months")[[1]], "103.0 (59.0 to 132.0)")
})

test_that("the cohort table takes columns and labels", {
  results <- example_results()
  labels <- list(bilobar = list(label = "Lobes", values = c(`0` = "one", `1` = "both")))
  table <- table_cohorts(results, "bilobar", labels)
  expect_equal(unique(table$Characteristic), c("Patients", "Lobes", "Recurrence"))
  both <- with(results$cohort, sum(bilobar[cohort == "validation"]))
  expect_match(table$validation[table$Statistic == "both, n (%)"], paste0("^", both, " "))
  expect_in("Size", table_cohorts(results, labels = c(size_cm = "Size"))$Characteristic)
  expect_error(table_cohorts(results, "age"), "`age`. List it under `describe:`")
})

test_that("the models stand side by side with their own figures", {
  results <- example_results()
  table <- subset(table_performance(results), Cohort == "validation")
  for (name in c("base", "radiomic", "combined")) {
    own <- subset(
      rbind(results$performance[names(results$calibration)], results$calibration),
      model == name & feature_set %in% c("all", "none") & cohort == "validation"
    )
    cells <- table[[model_label(name)]][match(c("C-index", "Calibration slope"), table$Measure)]
    expect_equal(cells, print_estimate(own[match(c("c_index", "slope"), own$metric), ]))
  }
  score <- subset(results$adjusted, source == "score" & cohort == "validation")
  expect_equal(
    subset(table_adjusted(results), Predictor == "Radiomic score, per SD")$validation,
    with(score, sprintf("%.2f (%.2f to %.2f)", ratio, lower, upper))
  )
})

test_that("synthetic data and the paper protocol are marked in the table itself", {
  results <- results_with_limits(0, 1)
  expect_null(table_configurations(results)$Caveat)
  results$run$settings$synthetic <- TRUE
  results$performance[c("protocol", "metric")] <- list("paper", "auc")
  expect_match(table_configurations(results)$Caveat, "Synthetic.*optimistic")
})

test_that("published figures meet this study's by configuration and role", {
  results <- results_with_limits(0, 1)
  results$performance$estimate <- c(0.61, 0.72)
  results$published <- data.frame(
    endpoint = "os", feature_set = "all", reduced = c(FALSE, TRUE), model = "combined",
    voting = "none", role = "validation", metric = "c_index", estimate = 0.9, lower = NA,
    upper = NA, source = "A test"
  )
  own <- table_published(results)[["This study, sound protocol"]]
  expect_equal(own, c("0.72 (0.55 to 0.85)", no_value))
})

test_that("the paper's absent figure keeps its number, and the supplement counts what is there", {
  made <- c("workflow", "features", "explanation_os", "models", "shift")
  results <- results_with_limits(0, 1)
  results$performance$protocol <- "paper"
  numbers <- number_exhibits(results, "Figure", made)
  expect_equal(numbers$number[match(made, numbers$name)], c("1", "3", "6", "S1", "S2"))
  expect_false(numbers$present[numbers$number == "2"])
})

test_that("a checklist item is met only when the run produced its evidence", {
  file <- withr::local_tempfile(lines = c(
    "item,topic,owner,evidence", "1,a,report,calibration", "2,b,shared,calibration", "3,c,authors,"
  ))
  results <- results_with_limits(0, 1)
  expect_equal(table_checklist(results, file)$Status, c("Not met", "Authors", "Authors"))
  results$calibration <- data.frame(metric = "slope")
  expect_equal(
    table_checklist(results, file)$Status, c("Met", "In part; authors to complete", "Authors")
  )
})

test_that("saved tables cannot run in a spreadsheet, and replace only earlier ones", {
  folder <- withr::local_tempdir()
  file.create(file.path(folder, c("table-S9-old.csv", "mine.csv")))
  table <- data.frame(`=a` = c("=1+1", " @b", "plain"), check.names = FALSE)
  save_tables(list(x = table), data.frame(name = "x", id = "table-1-x"), folder)
  expect_setequal(list.files(folder), c("table-1-x.csv", "mine.csv"))
  file <- file.path(folder, "table-1-x.csv")
  saved <- utils::read.csv(file, header = FALSE, fileEncoding = "UTF-8-BOM")
  expect_equal(saved[[1]], c("'=a", "'=1+1", "' @b", "plain"))
})

test_that("a feature that the model does not use is not among its leading ones", {
  results <- example_results()
  results$importance$mean_abs_shap[results$importance$rank > 2] <- 0
  expect_equal(table_importance(results)$Rank, c("1", "2"))
  results$importance$mean_abs_shap <- 0
  expect_null(table_importance(results))
})
