# The Results on hazard ratios, risk groups, calibration and net benefit. `keys` are the final
# models.

text_association <- function(report, keys) {
  results <- report$results
  text <- by_endpoint(results, function(endpoint) {
    sentences(
      plain(adjusted_sentence(results, endpoint)), complete_case_sentence(report, endpoint),
      risk_group_sentence(report, rows_where(keys, endpoint = endpoint))
    )
  })
  opening <- sentences(
    introduce(report, "table_adjusted", "relates each predictor to the outcome"),
    introduce(report, "figure_risk_groups", "shows the outcomes of the risk groups")
  )
  if (length(text)) paragraphs(opening, text)
}

score_ratios <- function(results, endpoint, analysis, cohorts = results$run$cohorts$name) {
  in_study_order(rows_where(
    results$adjusted,
    endpoint = endpoint, analysis = analysis, source = "score", cohort = cohorts
  ), results)
}

# In plain text.
adjusted_sentence <- function(results, endpoint, cohorts = results$run$cohorts$name,
                              brief = FALSE) {
  rows <- score_ratios(results, endpoint, "imputed", cohorts)
  if (!is.null(rows)) {
    adjusted <- any(rows_where(results$adjusted, endpoint = endpoint)$source != "score")
    ratios <- ratio_words(rows$ratio, rows$lower, rows$upper, if (!brief) rows$p)
    sprintf(
      "The %s%s per standard deviation of the score was %s.", if (adjusted) "adjusted " else "",
      ratio_names[[rows$measure[1]]],
      if (brief && nrow(rows) == 1) ratios else by_cohort(results, ratios, rows$cohort)
    )
  }
}

ratio_words <- function(ratio, lower, upper, p = NULL) {
  text <- print_hazard_ratio(ratio, lower, upper)
  if (is.null(p)) return(text)
  tested <- endsWith(text, ")") & !is.na(p)
  ifelse(tested, paste0(sub("[)]$", "; ", text), p_words(p), ")"), text)
}

complete_case_sentence <- function(report, endpoint) {
  rows <- score_ratios(report$results, endpoint, "complete_case")
  if (!is.null(rows)) {
    phrase(
      "In patients with no missing predictor, this ratio was %s%s.",
      by_cohort(report$results, ratio_words(rows$ratio, rows$lower, rows$upper), rows$cohort),
      see(report, "table_adjusted_complete_case")
    )
  }
}

risk_group_sentence <- function(report, key) {
  results <- report$results
  rows <- in_study_order(rows_of_keys(results$risk_groups, key), results)
  if (!is.null(rows)) {
    competing <- isTRUE(of_endpoint(results, key$endpoint, "competing"))
    phrase(
      "Between the high- and low-risk groups of %s, the %s was %s.", model_words(results, key),
      ratio_names[[if (competing) "subdistribution" else "hazard"]],
      by_cohort(results, ratio_words(rows$hr, rows$lower, rows$upper, rows$p_logrank), rows$cohort)
    )
  }
}

text_calibration <- function(report, keys) {
  results <- report$results
  text <- by_endpoint(results, function(endpoint) {
    key <- rows_where(keys, endpoint = endpoint)
    sentences(calibration_sentences(results, key), net_benefit_sentences(results, key))
  })
  opening <- introduce(report, "figure_appraisal", "shows calibration and decision curves")
  if (length(text)) paragraphs(opening, text)
}

calibration_sentences <- function(results, key) {
  rows <- judging_rows(rows_of_keys(results$calibration, key), results)
  tests <- cohorts_in_role(results, "validation")
  lacking <- setdiff(if (length(tests)) tests else results$run$cohorts$name, rows$cohort)
  c(if (length(lacking)) {
    phrase(
      "In %s, calibration%s was not estimable, for lack of follow-up or of events.",
      in_words(cohort_words(results, lacking)), horizon_words(results, key$endpoint, "at")
    )
  }, unlist(lapply(unique(rows$cohort), function(cohort) {
    of <- function(metric) rows_where(rows, cohort = cohort, metric = metric)
    means <- c(of("expected")$estimate, of("observed")$estimate)
    sentences(
      phrase(
        "In %s, the calibration slope of %s (ideally 1) was %s.",
        cohort_words(results, cohort),
        model_words(results, key), or_not_estimable(print_estimate(of("slope")))
      ),
      if (sum(is.finite(means)) == 2) {
        phrase(
          "The mean predicted risk%s was %s, and the observed risk was %s.",
          horizon_words(results, key$endpoint), print_percent(means[1]), print_percent(means[2])
        )
      }
    )
  })))
}

net_benefit_sentences <- function(results, key) {
  curves <- judging_rows(rows_of_keys(results$decision_curve, key), results)
  base <- rows_of_keys(results$decision_curve, fixed_keys(results, "base", key$endpoint))
  unlist(lapply(unique(curves$cohort), function(cohort) {
    own <- curves[curves$cohort == cohort & !is.na(curves$net_benefit), ]
    if (nrow(own) == 0) return(NULL)
    own <- own[order(own$threshold), ]
    where <- if (varies(curves$cohort)) paste(" in", cohort_words(results, cohort)) else ""
    own <- widest_advantage(own, pmax(own$treat_all, 0))
    if (is.null(own)) {
      return(phrase(
        "Net benefit%s had no sustained advantage over treating all or no patients.", where
      ))
    }
    rival <- if (key$model != "base") rows_where(base, cohort = cohort)
    rival <- rival$net_benefit[match(own$threshold, rival$threshold)]
    better <- if (length(rival)) widest_advantage(own, rival)
    span <- function(curve) print_span(curve$threshold, print_percent)
    sentences(
      phrase(
        "Net benefit%s exceeded that of treating all or no patients at thresholds from %s.", where,
        span(own)
      ),
      if (!is.null(better)) {
        phrase(
          "%s, net benefit also exceeded that of the base model.",
          if (nrow(better) == nrow(own)) "Throughout that range" else paste("From", span(better))
        )
      },
      if (length(rival) && is.null(better)) "There was no sustained gain over the base model."
    )
  }))
}

# The widest unbroken part in which a curve lies above `rival`, by at least one true positive in
# 200 patients. Less than that, or for only a few thresholds in a row, is noise.
widest_advantage <- function(curve, rival) {
  runs <- rle((curve$net_benefit > rival + 0.005) %in% TRUE)
  lengths <- runs$lengths * runs$values
  if (max(lengths) >= 10) {
    last <- sum(runs$lengths[seq_len(which.max(lengths))])
    curve[(last - max(lengths) + 1):last, ]
  }
}
