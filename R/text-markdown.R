# Text that can only ever be text. Character references outlive the passes that knitr and Quarto
# make over the source before Pandoc reads it; backslashes do not outlive them all.
plain <- function(text) {
  text <- gsub("[[:space:][:cntrl:]]+", " ", trimws(enc2utf8(as.character(text))))
  text[is.na(text)] <- ""
  marks <- gregexpr("[!-/:-@\\[-`{-~]", text, perl = TRUE)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", utf8ToInt(paste(found, collapse = "")))
  })
  text
}

bold <- function(markdown) paste0("**", markdown, "**")

bullets <- function(items) if (length(items)) paste0("- ", items, collapse = "\n")

paragraphs <- function(...) {
  parts <- c(...)
  if (length(parts)) paste(parts, collapse = "\n\n")
}

# For a chunk with `output: asis`.
say <- function(...) cat("\n\n", paragraphs(...), "\n\n", sep = "")

# A block in one of the report's styles: a function in report/style.typ, a class in
# report/style.css and a paragraph style in Word.
styled <- function(markdown, style) {
  if (knitr::pandoc_to("typst")) {
    raw <- function(code) paste0("```{=typst}\n", code, "\n```")
    return(paragraphs(raw(paste0("#", style, "[")), markdown, raw("]")))
  }
  paragraphs(sprintf("::: {.%s custom-style=\"%s\"}", style, style), markdown, ":::")
}

# Pandoc takes each column's share of the page from the length of its rule.
pipe_table <- function(frame) {
  longest <- function(text) max(nchar(text), 0)
  widths <- vapply(names(frame), function(name) {
    header <- longest(strsplit(name, " ", fixed = TRUE)[[1]])
    max(min(longest(frame[[name]]), 44), min(header, 20) + 1) + 3
  }, numeric(1))
  line <- function(cells) paste0("| ", do.call(paste, c(unname(cells), sep = " | ")), " |")
  rules <- paste0(":", strrep("-", round(200 * widths / sum(widths))))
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
    unused <- vapply(rows, function(cells) all(cells %in% no_value), logical(1))
    used_elsewhere <- !vapply(body, function(cells) all(cells %in% no_value), logical(1))
    rows <- blank_repeats(rows[!(unused & used_elsewhere)], attr(frame, "grouped") %||% 0)
    c(if (nzchar(panel)) styled(plain(panel), "panel-title"), pipe_table(rows))
  })
  note <- attr(frame, "note")
  paragraphs(unlist(parts), if (length(note)) styled(plain(note), "table-note"))
}

# The authors' Markdown keeps its emphasis, lists, links, tables and citations. What could run
# code, read a file, reach the network or change the document's settings becomes text.
authors_markdown <- function(lines, name) {
  lines <- sub("^\ufeff", "", lines)
  lines <- lines[!grepl(paste0("^#+\\s+", name, "\\s*$"), lines, ignore.case = TRUE)]
  inert <- c(
    "\\\\?\\{" = "&#123;", "\\\\?<" = "&#60;", "!\\[" = "!&#91;", ":::" = "&#58;::",
    "```" = "&#96;&#96;&#96;", "~~~" = "&#126;&#126;&#126;",
    "^([[:space:]>]*)---\\s*$" = "\\1", "^#\\s" = "## "
  )
  for (pattern in names(inert)) lines <- gsub(pattern, inert[[pattern]], lines)
  paste(lines, collapse = "\n")
}

authors_section <- function(results, name) {
  file <- file.path(results$path, "sections", paste0(name, ".md"))
  if (file.exists(file)) authors_markdown(readLines(file, warn = FALSE, encoding = "UTF-8"), name)
}
