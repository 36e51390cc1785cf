# A 95% normal interval, held within the values that the statistic can take.
wald_interval <- function(estimate = NA_real_, standard_error = NA_real_, range = c(-Inf, Inf)) {
  half_width <- stats::qnorm(0.975) * standard_error
  data.frame(
    estimate = unname(estimate),
    lower = unname(pmax(estimate - half_width, range[1])),
    upper = unname(pmin(estimate + half_width, range[2]))
  )
}

# A perfect ranking has a standard error of zero, which is no evidence of certainty.
concordance_interval <- function(estimate = NA_real_, standard_error = NA_real_) {
  perfect <- abs(estimate - 0.5) > 0.5 - 1e-9
  wald_interval(estimate, ifelse(perfect, NA_real_, standard_error), range = c(0, 1))
}

# Clopper and Pearson's 95% limits for a share of `n` patients, who may be an effective number.
share_interval <- function(share, n) {
  data.frame(
    estimate = share,
    lower = stats::qbeta(0.025, share * n, (1 - share) * n + 1),
    upper = stats::qbeta(0.975, share * n + 1, (1 - share) * n)
  )
}
