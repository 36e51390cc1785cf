#' @describeIn manuscript_tables Table 2: outcomes and clinical variables by cohort, with tests.
#' @export
table_cohorts <- function(results) {
  patients <- results$cohort
  if (is.null(patients)) {
    return(NULL)
  }
  cohort <- factor(patients$cohort, results$run$cohorts$name)
  endpoints <- results$run$endpoints$name
  outcomes <- outer(endpoints, c("_event", "_time", "_outcome"), paste0)
  variables <- setdiff(names(patients), c("cohort", "patient", "role", "short_follow_up", outcomes))
  rows <- rbind(
    summary_row("Patients", "n", print_count(table(cohort))),
    stack_rows(endpoints, describe_endpoint, results, cohort),
    stack_rows(variables, function(name) describe_variable(name, patients[[name]], cohort))
  )
  finish_summary(rows, results, cohort)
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
    background_mean_hu = "L-BKG mean (HU)"
  )
  rows <- stack_rows(intersect(names(labels), names(regions)), function(column) {
    describe_variable(labels[[column]], regions[[column]], cohort)
  })
  finish_summary(rows, results, cohort)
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

summary_row <- function(variable, statistic, cells, p = NULL) {
  c(variable, statistic, unname(cells), if (is.null(p)) "" else print_p(p))
}

finish_summary <- function(rows, results, cohort) {
  frame <- as.data.frame(rows)
  compared <- nlevels(cohort) > 1
  headings <- cohort_heading(results, levels(cohort))
  names(frame) <- c("Characteristic", "Statistic", headings, "p")
  note <- sentences(
    "Percentages are of patients with a known value. IQR, interquartile range.",
    if (compared) {
      c(
        "Categories are compared by Fisher's exact test (simulated beyond two by two),",
        "and numbers by the Kruskal-Wallis rank test."
      )
    }
  )
  finish_table(if (compared) frame else frame[-ncol(frame)], results, note = note, grouped = 1)
}

describe_endpoint <- function(endpoint, results, cohort) {
  label <- endpoint_title(results, endpoint)
  column <- function(suffix) results$cohort[[paste0(endpoint, suffix)]]
  event <- column("_event")
  outcome <- column("_outcome")
  rbind(
    share_row(label, "events, n (%)", event == 1, cohort, test_categories(event, cohort)),
    missing_row(label, event, cohort),
    if (any(!is.na(column("_time")))) {
      median_row(label, "months to event or last contact, median (IQR)", column("_time"), cohort)
    },
    if (!identical(as.numeric(event), as.numeric(outcome))) {
      rbind(
        summary_row(label, "in the binary task, n", print_count(table(cohort[!is.na(outcome)]))),
        share_row(label, "positive in it, n (%)", outcome == 1, cohort)
      )
    }
  )
}

describe_variable <- function(name, values, cohort) {
  seen <- sort(unique(values))
  rows <- if (!length(seen)) {
    NULL
  } else if (!is.character(values) && all(seen %in% 0:1)) {
    share_row(name, "yes, n (%)", values == 1, cohort, test_categories(values, cohort))
  } else if (is.numeric(values) && length(seen) > 2) {
    rbind(median_row(name, "median (IQR)", values, cohort), fong_row(name, values, cohort))
  } else {
    level_rows(name, as.character(values), cohort)
  }
  rbind(rows, missing_row(name, values, cohort))
}

# The Fong score is reported by its usual split as well.
fong_row <- function(name, values, cohort) {
  if (grepl("fong|clinrisk", name, ignore.case = TRUE) && all(values %in% c(0:5, NA))) {
    high <- values >= 3
    share_row(name, "3 to 5, n (%)", high, cohort, test_categories(high, cohort))
  }
}

level_rows <- function(name, values, cohort, most = 8) {
  p <- test_categories(values, cohort)
  common <- names(sort(table(values), decreasing = TRUE))
  if (length(common) > most) {
    common <- c(common[seq_len(most - 1)], "any other")
    values[!is.na(values) & !values %in% common] <- "any other"
  }
  stack_rows(seq_along(common), function(i) {
    share_row(name, paste0(common[i], ", n (%)"), values == common[i], cohort, if (i == 1) p)
  })
}

share_row <- function(name, statistic, flags, cohort, p = NULL) {
  cells <- print_share(c(table(cohort[flags %in% TRUE])), c(table(cohort[!is.na(flags)])))
  summary_row(name, statistic, cells, p)
}

missing_row <- function(name, values, cohort) {
  if (anyNA(values)) summary_row(name, "missing, n", print_count(table(cohort[is.na(values)])))
}

median_row <- function(name, statistic, values, cohort) {
  cells <- vapply(split(values, cohort), function(x) {
    quartiles <- stats::quantile(x, c(0.5, 0.25, 0.75), na.rm = TRUE, names = FALSE)
    print_interval(quartiles[1], quartiles[2], quartiles[3])
  }, character(1))
  p <- if (comparable(values, cohort)) stats::kruskal.test(values, cohort)$p.value else NA
  summary_row(name, statistic, cells, p)
}

comparable <- function(values, cohort) {
  known <- !is.na(values)
  length(unique(values[known])) > 1 && length(unique(cohort[known])) > 1
}

test_categories <- function(values, cohort) {
  if (!comparable(values, cohort)) {
    return(NA)
  }
  counts <- table(values, cohort)
  counts <- counts[, colSums(counts) > 0]
  withr::with_seed(1, stats::fisher.test(counts, simulate.p.value = TRUE, B = 10000)$p.value)
}
