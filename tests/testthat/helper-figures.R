# Synthetic results, in memory, with as many cohorts, features and protocols as a test asks for.
results_to_draw <- function(cohorts = c("first", "second"), sets = c("lmax", "ratio"),
                            protocols = "sound", times = TRUE, width = 24) {
  withr::local_seed(1)
  cross <- function(...) Reduce(function(x, y) merge(x, y, by = NULL), list(...))
  patients <- cross(data.frame(patient = sprintf("%03d", 1:40)), data.frame(cohort = cohorts))
  signal <- rnorm(nrow(patients))
  patients$death_time <- if (times) rexp(length(signal), exp(signal) / 30) else NA
  patients$death_event <- rbinom(length(signal), 1, plogis(signal + 1))
  names <- paste0("log-sigma-1-0-mm-3D_gldm_LargeDependenceHighGrayLevelEmphasis", seq_len(width))
  values <- matrix(rnorm(length(signal) * width), ncol = width, dimnames = list(NULL, names))
  values[, 1:5] <- values[, 1:5] / 3 + signal
  values[1, 1] <- NA
  values[, 6] <- 1
  features <- cbind(patients[c("cohort", "patient")], values)

  models <- rbind(
    cross(data.frame(model = c("logit", "mlp_ga")), data.frame(feature_set = sets, reduced = TRUE)),
    data.frame(model = "size", feature_set = "none", reduced = FALSE)
  )
  keys <- cross(models, data.frame(protocol = protocols, endpoint = "death", voting = "none"))
  keys$selected <- keys$model == "logit" & keys$feature_set == sets[1]
  chosen <- keys[keys$selected, ]
  scores <- data.frame(patients, outcome = patients$death_event, risk = plogis(signal))
  by_cohort <- function(make) {
    bind_rows(lapply(cohorts, function(name) cbind(cohort = name, make(patients$cohort == name))))
  }
  auc <- by_cohort(function(own) {
    outcome <- scores$outcome[own]
    cbind(auc_interval(outcome, signal[own]), n = 40, events = sum(outcome), event_rate = 0.7)
  })
  metrics <- cross(auc, data.frame(metric = performance_metrics))
  first <- patients$cohort == cohorts[1]
  results <- list(
    run = list(
      settings = list(synthetic = TRUE), feature_sets = as.list(setNames(rep(width, 2), sets)),
      cohorts = data.frame(
        name = cohorts, role = ifelse(cohorts == cohorts[1], "discovery", "validation"), n = 40
      ),
      endpoints = data.frame(name = "death", label = "Death")
    ),
    cohort = patients, features = sapply(sets, function(set) features, simplify = FALSE),
    flow = cross(data.frame(cohort = cohorts), data.frame(
      endpoint = c("all", "all", "death"), step = c("Listed", "No lesion", "Censored early"),
      n = c(43, 40, 38), removed = c(0, 3, 2)
    )),
    pruning = cross(
      prune_features(features[first, names]), data.frame(feature_set = sets),
      data.frame(protocol = protocols, endpoint = "death")
    ),
    selection = cbind(keys, auc = 0.7), predictions = cross(scores, keys),
    performance = cross(keys, metrics),
    comparison = cross(chosen, metrics, data.frame(
      reference = "size", reference_estimate = 0.6, reference_lower = 0.4, reference_upper = 0.8
    )),
    shap = cross(chosen, data.frame(
      feature = rep(names[1:20], each = 40), rank = rep(1:20, each = 40),
      patient = patients$patient[first], value = c(values[first, 1:20]),
      shap = c(sweep(replace(values, is.na(values), 0)[first, 1:20], 2, 50 * 1:20, "/"))
    )),
    calibration_curve = cross(chosen[1, ], by_cohort(function(own) {
      calibration_curve(scores$outcome[own], scores$risk[own])
    })),
    decision_curve = cross(chosen[1, ], by_cohort(function(own) {
      decision_curve(scores$outcome[own], scores$risk[own])
    })),
    subgroups = cross(chosen[1, ], cbind(auc, auc = auc$estimate, variable = "sex", level = "F")),
    stability = cross(
      data.frame(feature_set = sets), data.frame(icc = ppoints(width), dropped = FALSE)
    )
  )
  if (length(cohorts) > 1) {
    results$shift <- cross(
      data.frame(feature_set = sets), data.frame(cohort = cohorts[-1]),
      data.frame(standardised_difference = rnorm(width), p_adjusted = runif(width))
    )
  }
  if (times) {
    table <- data.frame(
      values, time = patients$death_time, event = patients$death_event, check.names = FALSE
    )
    cuts <- find_cutpoints(table[first, ], names[1:20])
    cox <- by_cohort(function(own) cox_by_cutpoint(table[own, ], cuts, in_sample = all(first)))
    results$cox <- cross(chosen, cox[cox$cohort != cohorts[1] | all(first), ])
    members <- cbind(patients["cohort"], table[c("time", "event")], group = split_at(signal, 0))
    results$risk_group_members <- cross(chosen[1, ], members)
    results$risk_groups <- cross(chosen[1, ], by_cohort(function(own) {
      do.call(compare_risk_groups, members[own, -1])
    }))
  }
  structure(results, class = "crlmrad_results")
}

# Draws the figure, and returns all the text in it.
drawn_text <- function(figure) {
  ragg::agg_capture(700, 850, res = 100)
  on.exit(grDevices::dev.off())
  print(figure)
  texts <- function(grob) {
    children <- c(grob[["grobs"]], grob[["children"]])
    c(if (inherits(grob, "text")) as.character(grob$label), unlist(lapply(children, texts)))
  }
  paste(texts(grid::grid.grab(warn = 0)), collapse = "\n")
}
