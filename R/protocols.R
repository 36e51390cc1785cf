# All that differs between the two protocols in the report. Other files ask here.

protocol_traits <- function(protocol) {
  switch(protocol, sound = sound_traits(), paper = paper_traits(), stop_input(
    "`protocol` must be \"sound\" or \"paper\"."
  ))
}

sound_traits <- function() {
  list(
    gives_verdict = TRUE, uses_times = TRUE, ranks_within_folds = TRUE,
    interval_note = "In brackets, 95% confidence intervals. Discovery values are cross-validated.",
    comparison_note = "p is from a paired test, not adjusted for the number of comparisons.",
    compared_rows = function(rows, results) {
      headline_rows(rows_where(rows, reference = c("base", "clinical", "size")), results)
    },
    analysed = identity,
    exhibits = sound_exhibits,
    parts = list(
      summary = text_summary, abstract = text_abstract, introduction = text_introduction,
      methods = text_methods, results = text_results, discussion = text_discussion
    )
  )
}

paper_traits <- function() {
  list(
    gives_verdict = FALSE, uses_times = FALSE, ranks_within_folds = FALSE,
    caveat = "Paper protocol: its estimates are optimistic.",
    interval_note = sentences(
      "In brackets, 95% t intervals over folds. Discovery rows include those made by SMOTE."
    ),
    limitation = "All estimates come from the optimistic paper protocol.",
    counts_note = "Counts in discovery include the rows made by SMOTE.",
    comparison_note = sentences(
      "p is from the Wilcoxon signed-rank test over folds, which five pairs cannot take below
      0.0625; the rank-sum test beside it ignores the pairing. The folds are not independent.
      Validation values are means over the five fold models."
    ),
    compared_rows = function(rows, results) rows,
    analysed = function(patients) {
      patients[!(patients$short_follow_up %||% logical(nrow(patients))) %in% TRUE, ]
    },
    exhibits = paper_exhibits,
    parts = list(
      summary = text_paper_summary, introduction = text_paper_introduction,
      methods = text_paper_methods, results = text_paper_results, discussion = text_paper_discussion
    )
  )
}

protocols_run <- function(results) intersect(c("sound", "paper"), results$performance$protocol)

# The protocol that the main text reports: `sound` whenever it ran.
main_protocol <- function(results) protocols_run(results)[1]

headline_metric <- function(results, endpoint, protocol = "sound") {
  timed <- Filter(function(one) protocol_traits(one)$uses_times, unique(protocol))
  metric <- of_endpoint(results, endpoint, "metric")
  ifelse(!is.na(metric) & protocol %in% timed, metric, "auc")
}

caveat_text <- function(results, protocol = NULL) {
  sentences(
    if (is_synthetic_study(results)) "Synthetic data.",
    unlist(lapply(unique(protocol), function(one) protocol_traits(one)$caveat))
  )
}
