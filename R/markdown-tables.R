# The width of the page's text, in digits of a table's type.
page_digits <- 120

# About how many digits wide each text is, in a serif type.
text_width <- function(text) {
  count <- function(pattern) nchar(text) - nchar(gsub(pattern, "", text))
  nchar(text) - 0.5 * count("[ .,:;/]") - 0.35 * count("[()ijlftr'-]") +
    0.4 * count("[A-Zmw%]") + 0.15 * count("[<\u2212]")
}

# Each column's share of the page. Word breaks a number that does not fit, so a column first gets
# room for its longest number, then its longest word. What is left goes where it saves most lines.
column_shares <- function(frame) {
  words <- function(text) unlist(strsplit(text, " ", fixed = TRUE))
  room <- function(of) 2.2 + vapply(seq_along(frame), function(i) max(of(i), 0), numeric(1))
  numbers <- room(
    \(i) text_width(grep("^[^[:alpha:]]+(e.[0-9]+)?$", words(frame[[i]]), value = TRUE))
  )
  least <- pmax(numbers, room(function(i) {
    heading <- 1.1 * text_width(words(names(frame)[i]))
    pmin(c(text_width(words(frame[[i]])), text_width(frame[[i]]) / 4, heading), 24)
  }))
  spare <- function(widths) max(page_digits - sum(widths), 0)
  widths <- numbers + (least - numbers) * min(1, spare(numbers) / max(sum(least - numbers), 1))
  wanted <- pmax(room(\(i) pmin(text_width(frame[[i]]), 60)) - widths, 0)
  wrapped <- mapply(function(cells, width) sum(text_width(cells) + 2.2 > width), frame, widths)
  # An estimate with its limits reads worse on two lines than a label does.
  figures <- vapply(frame, function(cells) any(grepl("^\\S+ \\(\\S+ to \\S+\\)$", cells)), TRUE)
  for (i in order(!figures, -wrapped / pmax(wanted, 0.1))) {
    widths[i] <- widths[i] + min(wanted[i], spare(widths))
  }
  headings <- pmax(room(\(i) 1.1 * text_width(names(frame)[i])) - widths, 0)
  widths <- widths + headings * min(1, spare(widths) / max(sum(headings), 1))
  widths / sum(widths)
}

# Pandoc takes each column's share of the page from the length of its rule.
pipe_table <- function(frame) {
  line <- function(cells) paste0("| ", do.call(paste, c(unname(cells), sep = " | ")), " |")
  rules <- paste0(":", strrep("-", round(400 * column_shares(frame)) - 1))
  rows <- list(as.list(plain(names(frame))), as.list(rules), lapply(frame, plain))
  paste(unlist(lapply(rows, line)), collapse = "\n")
}

# In the leading columns, a value is printed only where it or one to its left changes.
blank_repeats <- function(frame, columns) {
  changed <- seq_len(nrow(frame)) == 1
  for (i in seq_len(columns)) {
    values <- frame[[i]]
    changed <- changed | c(TRUE, values[-1] != values[-length(values)])
    frame[[i]][!changed] <- ""
  }
  frame
}

markdown_table <- function(frame) {
  body <- frame[setdiff(names(frame), c("Panel", "Caveat"))]
  names(body) <- with_capital_role(names(body))
  if (!is.null(body[["Cohort"]])) body$Cohort <- with_capital_role(body$Cohort)
  panels <- frame[["Panel"]] %||% rep("", nrow(frame))
  parts <- lapply(unique(panels), function(panel) {
    rows <- body[panels == panel, , drop = FALSE]
    # A column that only other panels fill is not printed.
    unused <- vapply(rows, function(cells) all(cells %in% c(no_value, "")), logical(1))
    used_elsewhere <- !vapply(body, function(cells) all(cells %in% c(no_value, "")), logical(1))
    rows <- blank_repeats(rows[!(unused & used_elsewhere)], attr(frame, "grouped") %||% 0)
    c(if (nzchar(panel)) styled(plain(panel), "panel-title"), pipe_table(rows))
  })
  note <- attr(frame, "note")
  paragraphs(unlist(parts), if (length(note)) styled(plain(note), "table-note"))
}
