# Synthetic results with one judged model, whose differences in C-index from the baselines have the
# given limits. The first cohort is discovery.
results_with_limits <- function(lower, upper, cohort = "b", reference = "base",
                                model = if ("base" %in% reference) "combined" else "radiomic") {
  key <- data.frame(
    protocol = "sound", endpoint = "os", feature_set = "all", reduced = FALSE, model,
    voting = "none"
  )
  names <- union("a", cohort)
  roles <- c("discovery", rep("validation", length(names) - 1))
  structure(class = "crlmrad_results", list(
    path = tempfile(),
    run = list(
      cohorts = data.frame(name = names, role = roles, n = 50, internal = FALSE),
      endpoints = data.frame(name = "os", label = "Death", metric = "c_index")
    ),
    equation = data.frame(source = "size"),
    selection = cbind(key, explained = TRUE, selected = TRUE, weight = 0.3),
    performance = cbind(
      key,
      cohort = names, metric = "c_index", estimate = 0.7, lower = 0.55, upper = 0.85, n = 50,
      events = 32, selected = TRUE
    ),
    comparison = cbind(
      key, cohort, reference,
      metric = "c_index", reference_estimate = 0.6, difference = (lower + upper) / 2,
      difference_lower = lower, difference_upper = upper, beats = (lower > 0) %in% TRUE
    )
  ))
}

verdict <- function(...) endpoint_verdict(results_with_limits(...), "os")
