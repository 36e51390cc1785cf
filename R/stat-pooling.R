# The random-effects mean of several hospitals' C-indices or AUCs, on the logit scale: DerSimonian
# and Laird's spread `tau`, and Hartung and Knapp's interval, never narrower than the plain one. The
# prediction interval is for a further hospital, and takes three.
pool_hospitals <- function(estimate, error) {
  usable <- which(error > 0 & estimate > 0 & estimate < 1)
  k <- length(usable)
  pooled <- data.frame(
    estimate = NA_real_, lower = NA_real_, upper = NA_real_, prediction_lower = NA_real_,
    prediction_upper = NA_real_, tau = NA_real_
  )
  if (k < 2) return(pooled)
  logit <- stats::qlogis(estimate[usable])
  variance <- (error / (estimate * (1 - estimate)))[usable]^2
  misfit <- function(weight) sum(weight * (logit - stats::weighted.mean(logit, weight))^2)
  weight <- 1 / variance
  tau2 <- max(0, (misfit(weight) - (k - 1)) / (sum(weight) - sum(weight^2) / sum(weight)))
  weight <- 1 / (variance + tau2)
  mean_variance <- max(1, misfit(weight) / (k - 1)) / sum(weight)
  reach <- stats::qt(0.975, k - 1) * sqrt(mean_variance)
  further <- if (k > 2) stats::qt(0.975, k - 2) * sqrt(mean_variance + tau2) else NA
  limits <- stats::weighted.mean(logit, weight) + c(0, -reach, reach, -further, further)
  pooled[] <- as.list(c(stats::plogis(limits), sqrt(tau2)))
  pooled
}
