trial <- survival::veteran

test_that("curves, bands and numbers at risk are survfit's, with high in vermilion", {
  plot <- plot_kaplan_meier(trial, "karno", 60, event = "status")
  steps <- drawn_by(plot, "GeomStep")[[1]]
  bands <- drawn_by(plot, "GeomRibbon")[[1]]
  text <- drawn_by(plot, "GeomText")
  for (high in c(FALSE, TRUE)) {
    fit <- survival::survfit(survival::Surv(time, status) ~ 1, trial[(trial$karno > 60) == high, ])
    ink <- inks[[if (high) "vermilion" else "blue"]]
    expect_equal(steps$x[steps$colour == ink], c(0, fit$time))
    expect_equal(steps$y[steps$colour == ink], c(1, fit$surv))
    expect_equal(bands$ymin[bands$fill == ink], rep(c(na.omit(fit$lower)), each = 2))
    row <- text[[1]][text[[1]]$y == if (high) min(text[[1]]$y) else max(text[[1]]$y), ]
    expect_equal(row$label, summary(fit, times = row$x, extend = TRUE)$n.risk)
  }
  cox <- survival::coxph(survival::Surv(time, status) ~ I(karno > 60), trial)
  expect_match(text[[3]]$label, sprintf("n = 137, 128 events\nHR %.2f ", exp(coef(cox))))
})

test_that("a cut with everybody on one side is drawn, and called not estimable", {
  plot <- plot_kaplan_meier(trial, "karno", 0, event = "status")
  expect_equal(unique(drawn_by(plot, "GeomStep")[[1]]$colour), inks[["vermilion"]])
  text <- drawn_by(plot, "GeomText")
  expect_match(text[[3]]$label, "HR not estimable\nLog-rank p not estimable")
  high <- drawn_by(plot_kaplan_meier(trial, "karno", 60, event = "status"), "GeomText")[[1]]$y
  expect_equal(unique(text[[1]]$y), min(high))
})

test_that("each panel of the risk groups holds its own cohort's patients and test", {
  results <- example_results()
  text <- drawn_by(figure_risk_groups(results), "GeomText")
  tests <- in_study_order(subset(results$risk_groups, model == "combined"), results)
  at_start <- text[[1]][text[[1]]$x == 0, ]
  at_risk <- at_start$label[order(at_start$PANEL, -at_start$y)]
  expect_equal(at_risk, c(t(tests[c("n_low", "n_high")])))
  ratios <- sub("(?s).*HR ([0-9.]+).*", "\\1", text[[3]]$label[order(text[[3]]$PANEL)], perl = TRUE)
  expect_equal(as.numeric(ratios), round(tests$hr, 2))
})

test_that("every feature with p < 0.1 gets curves, once, on the patients that were tested", {
  results <- example_results()
  results$cox$p <- rev(seq_along(results$cox$p)) / 200
  main <- figure_explanation(results)[[3]]
  rest <- figure_kaplan_meier(results)
  expect_null(figure_kaplan_meier(results, page = 2))
  titles <- c(levels(main$data$panel), levels(rest$data$panel))
  expect_equal(gsub("^.*:|\\s|\u2020|in validation$", "", titles), rev(results$cox$feature))
  at_start <- subset(drawn_by(main, "GeomText")[[1]], x == 0)
  expect_equal(at_start$label[at_start$y == min(at_start$y)], rev(results$cox$n_high)[1:3])
})

test_that("a band follows its curve into any colours", {
  plot <- plot_kaplan_meier(trial, "karno", 60, event = "status")
  plot <- suppressMessages(plot & ggplot2::scale_colour_manual(values = c("red", "green")))
  expect_setequal(drawn_by(plot, "GeomRibbon")[[1]]$fill, c("red", "green"))
})

test_that("where deaths compete, the risk groups' curves are cumulative incidences", {
  results <- example_results()
  members <- results$risk_group_members
  members$competing <- as.numeric(members$event == 0 & members$time < 50)
  results$risk_group_members <- members
  figure <- figure_risk_groups(results, cohort = "discovery")
  low <- subset(members, model == "combined" & cohort == "discovery" & group == "low")
  fit <- survival::survfit(survival::Surv(time, factor(event + 2 * competing)) ~ 1, low)
  steps <- subset(drawn_by(figure, "GeomStep")[[1]], colour == inks[["blue"]])
  expect_gt(sum(low$competing), 0)
  expect_equal(steps$y, c(0, fit$pstate[, 2]))
})
