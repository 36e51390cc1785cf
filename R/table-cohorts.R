#' @describeIn manuscript_tables Clinical variables, follow-up and outcomes by cohort, with tests.
#' @param columns The columns of `results$cohort` to describe, in order. By default all that the
#'   study names.
#' @param labels Words for columns, which go before the study's own: `c(age = "Age (years)")`, or
#'   `list(sex = list(label = "Sex", values = c("1" = "Male", "2" = "Female")))`.
#' @export
table_cohorts <- function(results, columns = NULL, labels = NULL,
                          protocol = main_protocol(results)) {
  patients <- results$cohort
  if (is.null(patients)) {
    return(NULL)
  }
  if (length(unknown <- setdiff(c(columns, names(labels)), names(patients)))) {
    stop_input(
      "The results have no column ", quote_names(unknown), ". List it under `describe:` in the ",
      "study file, and run the study again."
    )
  }
  results$run$settings$labels <- utils::modifyList(
    as.list(results$run$settings$labels),
    lapply(labels, function(one) if (is.list(one)) one else list(label = one))
  )
  cohort <- factor(patients$cohort, results$run$cohorts$name)
  timed <- protocol_traits(protocol)$uses_times
  rows <- rbind(
    summary_row("Patients", "n", print_count(table(cohort))),
    stack_rows(columns %||% described_columns(results), describe_column, results, cohort),
    stack_rows(results$run$endpoints$name, describe_endpoint, results, cohort, timed)
  )
  note <- c(
    if (any(grepl("follow-up", rows[, 2]))) {
      c(
        "Follow-up is by the reverse Kaplan-Meier method.",
        if (nlevels(cohort) > 1) "Times to event are compared by the log-rank test."
      )
    },
    if (any(grepl("competing", rows[, 2]))) "Where deaths compete, risk is a cumulative incidence.",
    if (any(grepl("\\bNR\\b", rows[, -(1:2)]))) "NR, not reached."
  )
  finish_summary(rows, results, cohort, note)
}

described_columns <- function(results) {
  parts <- c("_event", "_time", "_outcome", "_competing")
  ours <- c("cohort", "patient", "role", "short_follow_up")
  columns <- setdiff(
    names(results$cohort), c(ours, outer(results$run$endpoints$name, parts, paste0))
  )
  union(intersect(unlist(results$run$settings$describe), columns), columns)
}

describe_column <- function(column, results, cohort) {
  values <- results$cohort[[column]]
  label <- capitalised(column_label(results, column))
  if (length(value_labels(results, column))) values <- value_label(results, column, values)
  rbind(describe_variable(label, values, cohort), fong_row(label, column, values, cohort))
}

#' @describeIn manuscript_tables Scanner settings and region volumes by cohort.
#' @export
table_acquisition <- function(results) {
  regions <- results$regions
  if (is.null(regions)) {
    return(NULL)
  }
  analysed <- paste(results$cohort$cohort, results$cohort$patient, sep = "\r")
  regions <- regions[paste(regions$cohort, regions$patient, sep = "\r") %in% analysed, ]
  cohort <- droplevels(factor(regions$cohort, results$run$cohorts$name))
  labels <- c(
    scanner = "Scanner", kvp = "Tube voltage (kVp)", slice_thickness_mm = "Slice thickness (mm)",
    kernel = "Reconstruction kernel", lesion_count = "Lesions", lmax_ml = "L-MAX volume (ml)",
    background_ml = "L-BKG volume (ml)", lmax_mean_hu = "L-MAX mean (HU)",
    background_mean_hu = "L-BKG mean (HU)", total_lesion_ml = "Total lesion volume (ml)",
    rim_ml = "Rim volume (ml)", liver_drawn_by = "Liver outline"
  )
  measured <- names(Filter(function(values) !all(is.na(values)), regions))
  rows <- stack_rows(intersect(names(labels), measured), function(column) {
    describe_variable(labels[[column]], regions[[column]], cohort)
  })
  if (!is.null(rows)) finish_summary(rows, results, cohort)
}

#' @describeIn manuscript_tables Patients removed and left at each step.
#' @export
table_flow <- function(results) {
  flow <- results$flow
  if (is.null(flow)) {
    return(NULL)
  }
  rows <- table_rows(
    Cohort = cohort_heading(results, flow$cohort),
    Endpoint = ifelse(flow$endpoint == "all", "All", endpoint_title(results, flow$endpoint)),
    Step = flow$step, Removed = print_count(flow$removed), Left = print_count(flow$n)
  )
  finish_table(rows, results, grouped = 2)
}

describe_endpoint <- function(endpoint, results, cohort, timed) {
  label <- endpoint_title(results, endpoint)
  column <- function(suffix) results$cohort[[paste0(endpoint, suffix)]]
  event <- column("_event")
  has_times <- any(!is.na(column("_time")))
  censored <- has_times && timed
  p <- if (censored) test_times(column("_time"), event, cohort) else test_categories(event, cohort)
  rbind(
    share_row(label, "events, n (%)", event == 1, cohort, p),
    if (any(column("_competing") %in% 1) && timed) {
      share_row(label, "competing deaths, n (%)", column("_competing") == 1, cohort)
    },
    missing_row(label, event, cohort),
    if (has_times) {
      statistic <- "months to event or last contact, median (IQR)"
      median_row(label, statistic, column("_time"), cohort, digits = 2, tested = !censored)
    },
    if (censored) survival_rows(label, endpoint, results, cohort)
  )
}

survival_rows <- function(label, endpoint, results, cohort) {
  follow <- lapply(split(results$cohort, cohort), endpoint_follow_up, endpoint)
  row <- function(statistic, cell) summary_row(label, statistic, vapply(follow, cell, ""))
  horizon <- of_endpoint(results, endpoint, "horizon")
  rbind(
    row("follow-up in months, median (IQR)", \(one) print_months(follow_up_quartiles(one))),
    if (!isTRUE(of_endpoint(results, endpoint, "competing"))) {
      row("median months to the event (95% CI)", \(one) print_months(median_survival(one)))
    },
    if (!is.na(horizon)) {
      statistic <- paste0(event_label(results, endpoint), horizon_words(results, endpoint))
      row(paste0(statistic, ", % (95% CI)"), function(one) {
        percent <- 100 * incidence_at(one, horizon)
        print_interval(percent[1], percent[2], percent[3], 0)
      })
    }
  )
}

# The Fong score is reported by its usual split as well.
fong_row <- function(name, column, values, cohort) {
  if (grepl("fong|clinrisk", column, TRUE) && is.numeric(values) && all(values %in% c(0:5, NA))) {
    high <- values >= 3
    share_row(name, "3 to 5, n (%)", high, cohort, test_categories(high, cohort))
  }
}
