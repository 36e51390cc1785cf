#' Adjusted hazard or odds ratios
#'
#' One model of all `terms` together: Cox's, with Efron's handling of ties; Fine and Gray's where
#' there are competing events, with robust standard errors; or a logistic one without times.
#' Patients with a gap are left out.
#'
#' @inheritParams find_cutpoints
#' @param terms Names of numeric columns.
#' @param time The column of follow-up time, or `NULL` for a logistic model of `event`.
#' @param event The column that flags the event.
#' @param competing The column that flags a competing event, or `NULL`.
#' @param hospital Each patient's hospital, which gets a baseline of its own, or `NULL`.
#' @param overlap For each term, a factor on its variance: 3 for a cross-validated score.
#' @return A data frame with a row for each term: `term`, `measure` (`hazard`, `subdistribution` or
#'   `odds`), the `ratio` per unit with its 95% limits `lower` and `upper` and Wald `p`, `p_ph` (the
#'   test of proportional hazards), `n` and `events`. A term that is constant, repeats others or
#'   separates the outcomes has no ratio.
#' @references Fine and Gray (1999), Journal of the American Statistical Association 94, 496-509.
#' @examples
#' adjusted_ratios(survival::veteran, c("karno", "age"), event = "status")
#' @export
adjusted_ratios <- function(data, terms, time = "time", event = "event", competing = NULL,
                            hospital = NULL, overlap = 1) {
  column <- function(name) if (!is.null(name)) numeric_columns(data, name)[[1]]
  patients <- follow_up(column(time) %||% rep(1, nrow(data)), column(event), column(competing))
  patients$hospital <- addNA(factor(hospital %||% rep(1, nrow(data))), ifany = TRUE)
  patients$x <- unname(as.matrix(numeric_columns(data, terms)))
  patients <- droplevels(stats::na.omit(patients))
  measure <- if (any(patients$competing == 1)) "subdistribution" else "hazard"
  if (is.null(time)) measure <- "odds"
  found <- data.frame(beta = rep(NA_real_, length(terms)), error = NA_real_, p_ph = NA_real_)
  design <- qr(cbind(hospital_columns(patients), patients$x))
  usable <- sort(design$pivot[seq_len(design$rank)]) - nlevels(patients$hospital)
  usable <- usable[usable > 0]
  if (length(usable) && any(patients$event == 1) && nrow(patients) > design$rank) {
    patients$x <- patients$x[, usable, drop = FALSE]
    # Separation shows below, as a huge standard error.
    fit <- suppressWarnings(if (measure == "odds") fit_odds(patients) else fit_hazards(patients))
    finite <- which(fit$plain_error > 0 & fit$plain_error * apply(patients$x, 2, stats::sd) < 10)
    found[usable[finite], ] <- fit[finite, names(found)]
  }
  error <- found$error * sqrt(overlap)
  limits <- exp(wald_interval(found$beta, error))
  data.frame(
    term = terms, measure, ratio = limits$estimate, limits[c("lower", "upper")],
    p = 2 * stats::pnorm(-abs(found$beta / error)), p_ph = found$p_ph,
    n = nrow(patients), events = sum(patients$event)
  )
}

hospital_columns <- function(patients) {
  1 * outer(as.integer(patients$hospital), seq_len(nlevels(patients$hospital)), "==")
}

fit_odds <- function(patients) {
  fit <- stats::glm(
    patients$event ~ 0 + patients$x + hospital_columns(patients), family = stats::binomial()
  )
  terms <- seq_len(ncol(patients$x))
  error <- sqrt(diag(stats::vcov(fit)))[terms]
  data.frame(beta = stats::coef(fit)[terms], error, plain_error = error, p_ph = NA_real_)
}

fit_hazards <- function(patients) {
  rows <- subdistribution_rows(patients)
  rows$x <- patients$x[rows$id, , drop = FALSE]
  rows$hospital <- patients$hospital[rows$id]
  model <- stats::as.formula(
    "Surv(from, to, status) ~ x + strata(hospital)", env = asNamespace("survival")
  )
  fit <- do.call(survival::coxph, list(
    model, data = rows, weights = quote(weight), x = TRUE,
    cluster = if (any(patients$competing == 1)) quote(id)
  ))
  # The test needs events at several times, and a finite fit.
  trend <- tryCatch(
    survival::cox.zph(fit, terms = FALSE, global = FALSE)$table[, "p"],
    error = function(error) NA_real_
  )
  data.frame(
    beta = stats::coef(fit), error = sqrt(diag(fit$var)),
    plain_error = sqrt(diag(fit$naive.var %||% fit$var)),
    p_ph = if (length(trend) == ncol(rows$x)) trend else NA_real_
  )
}

# After a competing event a patient stays at risk, in further rows of falling weight.
subdistribution_rows <- function(patients) {
  id <- seq_len(nrow(patients))
  if (!any(patients$competing == 1)) {
    return(data.frame(id, from = -1, to = patients$time, status = patients$event, weight = 1))
  }
  state <- factor(patients$event + 2 * patients$competing, 0:2)
  rows <- survival::finegray(
    survival::Surv(time, state) ~ id, data.frame(time = patients$time, state, id), etype = "1"
  )
  data.frame(
    id = rows$id, from = rows$fgstart, to = rows$fgstop, status = rows$fgstatus, weight = rows$fgwt
  )
}
