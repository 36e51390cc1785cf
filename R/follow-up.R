# Descriptions of follow-up, for tables, curves and sentences. They test nothing.

# Those of `patients` with a known time and status for `endpoint`.
endpoint_follow_up <- function(patients, endpoint) {
  column <- function(suffix, otherwise) {
    as.double(patients[[paste0(endpoint, suffix)]] %||% rep(otherwise, nrow(patients)))
  }
  follow <- data.frame(
    time = column("_time", NA), event = column("_event", NA), competing = column("_competing", 0)
  )
  follow[!is.na(follow$time) & !is.na(follow$event), ]
}

# The share who have had the event by each time, with 95% limits: Aalen and Johansen's estimate
# where deaths compete, and one minus Kaplan and Meier's otherwise.
incidence_curve <- function(follow) {
  if (!any(follow$competing %in% 1)) {
    fit <- survival::survfit(survival::Surv(time, event) ~ 1, data = follow)
    risks <- list(risk = 1 - fit$surv, lower = 1 - fit$upper, upper = 1 - fit$lower)
  } else {
    follow$state <- factor(follow$event + 2 * follow$competing %in% 1, 0:2)
    fit <- survival::survfit(survival::Surv(time, state) ~ 1, data = follow)
    risks <- list(risk = fit$pstate[, 2], lower = fit$lower[, 2], upper = fit$upper[, 2])
  }
  data.frame(time = fit$time, censored = rowSums(as.matrix(fit$n.censor)), risks)
}

# The risk by `months` and its limits; gaps if somebody was last seen free of it before then.
incidence_at <- function(follow, months) {
  if (!nrow(follow)) return(rep(NA, 3))
  curve <- incidence_curve(follow)
  last <- nrow(curve)
  if (curve$time[last] < months && curve$censored[last] > 0) return(rep(NA, 3))
  known <- rbind(c(0, NA, NA), as.matrix(curve[c("risk", "lower", "upper")]))
  unname(known[findInterval(months, curve$time) + 1, ])
}

# The median and quartiles of follow-up by the reverse Kaplan-Meier method.
follow_up_quartiles <- function(follow) {
  if (!nrow(follow)) return(rep(NA, 3))
  follow$lost <- follow$event == 0 & !follow$competing %in% 1
  fit <- survival::survfit(survival::Surv(time, lost) ~ 1, data = follow)
  unname(stats::quantile(fit, c(0.5, 0.25, 0.75), conf.int = FALSE))
}

# The Kaplan-Meier median and its 95% limits.
median_survival <- function(follow) {
  if (!nrow(follow)) return(rep(NA, 3))
  fit <- survival::survfit(survival::Surv(time, event) ~ 1, data = follow)
  unname(unlist(stats::quantile(fit, 0.5)))
}

# A time and two more around it. NR: the curve does not reach that level.
print_months <- function(months) {
  text <- ifelse(is.na(months), "NR", print_number(months, 1))
  if (all(is.na(months))) "NR" else paste0(text[1], " (", text[2], " to ", text[3], ")")
}
