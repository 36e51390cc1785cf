# Rows that describe one variable in each cohort, and compare the cohorts.

summary_row <- function(variable, statistic, cells, p = NULL) {
  c(variable, statistic, unname(cells), if (is.null(p)) "" else print_p(p))
}

finish_summary <- function(rows, results, cohort, note = NULL) {
  frame <- as.data.frame(rows)
  compared <- nlevels(cohort) > 1
  headings <- cohort_heading(results, levels(cohort))
  names(frame) <- c("Characteristic", "Statistic", headings, "p")
  note <- sentences(
    "Percentages are of patients with a known value. IQR, interquartile range.", note,
    if (compared) {
      c(
        "Categories are compared by Fisher's exact test (simulated beyond two by two),",
        "and numbers by the Kruskal-Wallis rank test."
      )
    }
  )
  finish_table(if (compared) frame else frame[-ncol(frame)], results, note = note, grouped = 1)
}

describe_variable <- function(name, values, cohort) {
  seen <- sort(unique(values))
  rows <- if (!length(seen)) {
    NULL
  } else if (!is.character(values) && all(seen %in% 0:1)) {
    share_row(name, "yes, n (%)", values == 1, cohort, test_categories(values, cohort))
  } else if (is.numeric(values) && length(seen) > 2) {
    median_row(name, "median (IQR)", values, cohort)
  } else {
    level_rows(name, as.character(values), cohort)
  }
  rbind(rows, missing_row(name, values, cohort))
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

# Whole numbers get no decimals; others three significant digits at their usual size.
usual_decimals <- function(values) {
  if (all(values == round(values), na.rm = TRUE)) return(0)
  min(max(2 - floor(log10(stats::median(abs(values[values != 0]), na.rm = TRUE))), 0), 6)
}

median_row <- function(name, statistic, values, cohort, digits = usual_decimals(values),
                       tested = TRUE) {
  cells <- vapply(split(values, cohort), function(x) {
    quartiles <- stats::quantile(x, c(0.5, 0.25, 0.75), na.rm = TRUE, names = FALSE)
    whole <- all(quartiles == round(quartiles), na.rm = TRUE)
    print_interval(quartiles[1], quartiles[2], quartiles[3], max(digits, !whole))
  }, character(1))
  p <- if (comparable(values, cohort)) stats::kruskal.test(values, cohort)$p.value else NA
  summary_row(name, statistic, cells, if (tested) p)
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

test_times <- function(time, event, cohort) {
  follow <- stats::na.omit(data.frame(time, event, cohort))
  if (varies(follow$cohort) && any(follow$event == 1)) {
    survival::survdiff(survival::Surv(time, event) ~ droplevels(cohort), follow)$pvalue
  } else {
    NA
  }
}
