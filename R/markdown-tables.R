# The width of a page's text, in digits of a table's type.
page_digits <- 106

# Each column's share of the page. Word breaks a number that does not fit, so a column first gets
# room for its longest word. What is left goes where it saves most lines.
column_shares <- function(frame) {
  longest <- function(text) max(nchar(text), 0)
  words <- function(text) unlist(strsplit(text, " ", fixed = TRUE))
  measure <- function(of) 2 + vapply(seq_along(frame), of, numeric(1))
  numbers <- measure(function(i) longest(grep("^[^[:alpha:]]+$", words(frame[[i]]), value = TRUE)))
  least <- pmax(numbers, measure(function(i) {
    min(max(longest(words(frame[[i]])), 1.1 * longest(words(names(frame)[i]))), 24)
  }))
  whole <- pmax(least, measure(function(i) min(longest(frame[[i]]), 60)))
  share_out <- function(from, to) {
    from + (to - from) * min(1, max(0, page_digits - sum(from)) / max(sum(to - from), 1))
  }
  # An estimate and its limits on one line come before a long label on one.
  figures <- vapply(frame, function(cells) any(grepl("^\\S+ \\(\\S+ to \\S+\\)$", cells)), TRUE)
  widths <- share_out(numbers, least)
  widths <- share_out(share_out(widths, ifelse(figures, whole, widths)), whole)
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
