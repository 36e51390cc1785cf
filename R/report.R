# What the Quarto documents call: they hold a `report`, and ask it for text, tables and figures.

# Saves tables/ and figures/ in the working directory, which is the Quarto project.
open_report <- function(path) {
  results <- read_results(path)
  checklists <- file.path("data", "checklists")
  tables <- list_tables(results, checklists)
  table_numbers <- number_exhibits(results, "Table", names(tables), checklists)
  save_tables(tables, table_numbers, "tables")
  table_numbers$width_in <- NA
  exhibits <- rbind(table_numbers, save_figures(results, "figures", figure_state(results)))
  order <- vapply(catalogue(results, checklists), \(one) paste(one$kind, one$name), character(1))
  exhibits <- exhibits[order(match(paste(exhibits$kind, exhibits$name), order)), ]
  exhibits$key <- paste0(tolower(exhibits$kind), "_", exhibits$name)
  list(results = results, tables = tables, exhibits = exhibits, protocol = main_protocol(results))
}

# One of the parts that R/protocols.R lists, under its heading; nothing if the protocol has none.
write_part <- function(report, part, title) {
  write <- protocol_traits(report$protocol)$parts[[part]]
  if (!is.null(write)) headed(title, write(report), level = 1)
}

front_matter <- function(report, subtitle = NULL) {
  settings <- report$results$run$settings
  synthetic <- is_synthetic_study(report$results)
  # Quarto looks for shortcodes in metadata once more after reading it; a span keeps braces apart.
  quoted <- function(text) paste0("\"", gsub("(&#12[35];)", "[\\1]{.brace}", plain(text)), "\"")
  subtitle <- sentences(subtitle, if (synthetic) "Synthetic data: no real patient, no finding.")
  lines <- c(
    paste("title:", quoted(settings$title)),
    if (length(subtitle)) paste("subtitle:", quoted(subtitle)),
    citation_settings(report$results)
  )
  paragraphs(
    paste(c("---", lines, "---"), collapse = "\n"),
    if (synthetic && knitr::pandoc_to("typst")) {
      "```{=typst}\n#metadata(true) <synthetic>\n```"
    },
    byline(settings$authors)
  )
}

# The names, each with the numbers of its affiliations, and those beneath.
byline <- function(authors) {
  if (!NROW(authors)) return(NULL)
  places <- unique(unlist(authors$affiliations))
  marks <- vapply(seq_len(nrow(authors)), function(i) {
    own <- match(unlist(authors$affiliations[i]), places)
    if (length(own)) paste0("^", paste(own, collapse = ","), "^") else ""
  }, character(1))
  styled(paragraphs(
    toString(paste0(plain(authors$name), marks)),
    if (length(places)) paste0("^", seq_along(places), "^\u00a0", plain(places))
  ), "byline")
}

# The authors' references join ours, and their style replaces ours.
citation_settings <- function(results) {
  brought <- function(name) {
    copy <- file.path("report", paste0(".authors-", name))
    if (file.copy(file.path(results$path, "sections", name), copy, overwrite = TRUE)) copy
  }
  c(
    sprintf("bibliography: [%s]", toString(c("report/references.bib", brought("references.bib")))),
    paste("csl:", brought("style.csl") %||% "report/numbered.csl")
  )
}

exhibits_of <- function(report, keys) {
  report$exhibits[stats::na.omit(match(keys, report$exhibits$key)), ]
}

# "Table 2, Figure S1" as links, for those of the exhibits that this study has.
links_to <- function(report, ...) {
  rows <- exhibits_of(report, c(...))
  rows <- rows[rows$present, ]
  toString(sprintf("[%s\u00a0%s](#%s)", rows$kind, rows$number, rows$id))
}

# The same in brackets, to end a clause.
see <- function(report, ...) {
  links <- links_to(report, ...)
  I(if (nzchar(links)) paste0(" (", links, ")") else "")
}

# "Table 2 shows this.", or nothing if the study has no such exhibit.
introduce <- function(report, key, predicate) {
  link <- links_to(report, key)
  if (nzchar(link)) paste0(link, " ", predicate, ".")
}

show_exhibits <- function(report, ...) {
  paragraphs(unlist(lapply(each_row(exhibits_of(report, c(...))), show_exhibit, report)))
}

show_exhibit <- function(row, report) {
  label <- sprintf("[**%s\u00a0%s.**]{#%s}", row$kind, row$number, row$id)
  if (!row$present) {
    return(styled(paste(label, why_absent(row)), "absent"))
  }
  table <- if (row$kind == "Table") report$tables[[row$name]]
  caveat <- table[["Caveat"]][1] %||% row$caveat
  caption <- sentences(label, plain(row$caption), if (nzchar(caveat)) bold(plain(caveat)))
  if (row$kind == "Table") {
    whole <- paragraphs(styled(caption, "table-title"), markdown_table(table))
    floats <- knitr::pandoc_to("typst") && is.na(row$section)
    return(if (floats) styled(whole, "floating") else whole)
  }
  image <- sprintf(
    "![](figures/%s.%s){width=\"%d%%\" fig-alt=\"Figure %s\"}",
    row$id, if (knitr::pandoc_to("typst")) "pdf" else "png",
    as.integer(min(100, round(100 * row$width_in / 7))), row$number
  )
  styled(paragraphs(image, styled(caption, "figure-legend")), "illustration")
}

# The paper's tables and figures keep its numbers, so one that is missing must be accounted for.
why_absent <- function(row) {
  paste("Absent:", switch(row$name,
    regions = "it shows the regions on the CT, and this study read no images.",
    comparison = "there is no baseline to compare the radiomic models with.",
    cox = "Cox models need times to event and a feature that the model uses.",
    "this run produced no data for it."
  ))
}

# The sections that the catalogue lays out, each with its own opening words if it has any.
show_sections <- function(report, level, openings = list()) {
  rows <- report$exhibits[!is.na(report$exhibits$section), ]
  paragraphs(unlist(lapply(unique(rows$section), function(section) {
    c(
      paste(strrep("#", level), section), openings[[section]],
      show_exhibits(report, rows$key[rows$section == section])
    )
  })))
}

text_supplement <- function(report) {
  show_sections(report, level = 2, openings = list(
    "The paper protocol" = if (length(protocols_run(report$results)) > 1) {
      paragraphs(plain(paper_outcome_sentences(report$results)), paper_paragraphs(report))
    },
    Checklists = sentences(
      "Items go by their published numbers, with topics in our own words: consult the checklists
      themselves for their wording. \u201cMet\u201d means that this run produced what the item asks
      for, not that the study is free of bias. No METRICS score is given, as it needs the authors'
      items too."
    )
  ))
}
