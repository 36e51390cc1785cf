# Synthetic results with one radiomic model, whose differences in AUC from the baselines have the
# given limits. The first cohort is discovery.
results_with_limits <- function(lower, upper, cohort = "b", reference = "size") {
  key <- data.frame(
    protocol = "sound", endpoint = "os", feature_set = "ratio", reduced = TRUE, model = "logit",
    voting = "none"
  )
  names <- union("a", cohort)
  roles <- c("discovery", rep("validation", length(names) - 1))
  structure(class = "crlmrad_results", list(
    path = tempfile(),
    run = list(
      cohorts = data.frame(name = names, role = roles, n = 50),
      endpoints = data.frame(name = "os", label = "Death")
    ),
    selection = cbind(key, explained = TRUE, selected = TRUE),
    performance = cbind(
      key,
      cohort = names, metric = "auc", estimate = 0.7, lower = 0.55, upper = 0.85, n = 50,
      events = 32, selected = TRUE
    ),
    comparison = cbind(
      key, cohort, reference,
      metric = "auc", reference_estimate = 0.6, difference = (lower + upper) / 2,
      difference_lower = lower, difference_upper = upper
    )
  ))
}

verdict <- function(...) endpoint_verdict(results_with_limits(...), "os")

as_read <- function(markdown) {
  codes <- gregexpr("&#[0-9]+;", markdown)
  regmatches(markdown, codes) <- lapply(regmatches(markdown, codes), function(found) {
    intToUtf8(as.integer(gsub("\\D", "", found)), multiple = TRUE)
  })
  markdown
}
