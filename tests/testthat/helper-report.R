as_read <- function(markdown) {
  codes <- gregexpr("&#[0-9]+;", markdown)
  regmatches(markdown, codes) <- lapply(regmatches(markdown, codes), function(found) {
    intToUtf8(as.integer(gsub("\\D", "", found)), multiple = TRUE)
  })
  markdown
}

# A report whose figures are made but not drawn.
report_of <- function(results) {
  withr::local_pdf(NULL)
  tables <- list_tables(results)
  figures <- Filter(
    \(one) !is.null(make_exhibit(one, results)), printed_exhibits(results, "Figure")
  )
  exhibits <- rbind(
    number_exhibits(results, "Table", names(tables)),
    number_exhibits(results, "Figure", vapply(figures, `[[`, "", "name"))
  )
  exhibits$key <- paste0(tolower(exhibits$kind), "_", exhibits$name)
  exhibits$width_in <- 7
  list(results = results, tables = tables, exhibits = exhibits, protocol = main_protocol(results))
}

# The main text, as a reader gets it.
manuscript_of <- function(results) {
  report <- report_of(results)
  parts <- names(protocol_traits(report$protocol)$parts)
  as_read(paragraphs(lapply(parts, function(part) write_part(report, part, part))))
}

# Results that the first release wrote under both protocols, with families of models.
stored_results <- function() {
  folder <- testthat::test_path("..", "fixtures", "version1", "results")
  testthat::skip_if_not(dir.exists(folder), "not in the repository")
  read_results(folder)
}
