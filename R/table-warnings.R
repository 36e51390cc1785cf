# The warnings that bear on a result, each once. Patients are counted, never named.
caveats <- function(results) {
  rows <- results$problems[!is.na(results$problems[["caveat"]]), ]
  if (!NROW(rows)) {
    return(NULL)
  }
  rows$cohort <- ifelse(is.na(rows$cohort), "", cohort_heading(results, rows$cohort))
  stack_rows(split(rows, in_given_order(paste(rows$cohort, rows$caveat))), function(own) {
    patients <- length(unique(stats::na.omit(own$patient)))
    counts <- if (patients > 1) paste0(" (", counted(patients, "patient"), ")")
    data.frame(cohort = own$cohort[1], caveat = paste0(own$caveat[1], counts))
  })
}

#' @describeIn manuscript_tables The warnings of the checks that bear on a result.
#' @export
table_warnings <- function(results) {
  rows <- caveats(results)
  if (!is.null(rows)) {
    frame <- table_rows(Cohort = sub("^$", "All", rows$cohort), Warning = rows$caveat)
    note <- "problems.csv has every warning, with its patients and its remedy."
    finish_table(frame, results, note = note, grouped = 1)
  }
}

text_warnings <- function(report, most = 6) {
  rows <- caveats(report$results)
  if (is.null(rows)) {
    return(NULL)
  }
  lines <- paste0(rows$cohort, ifelse(nzchar(rows$cohort), ": ", ""), rows$caveat)
  more <- length(lines) - most
  paragraphs(
    bold("Warnings that bear on the results."), bullets(plain(utils::head(lines, most))),
    if (more > 0) phrase("And %s more%s.", more, see(report, "table_warnings"))
  )
}
