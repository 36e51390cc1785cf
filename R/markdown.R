# Text that can only ever be text. Character references outlive the passes that knitr and Quarto
# make over the source before Pandoc reads it; backslashes do not outlive them all.
plain <- function(text, trim = trimws) {
  text <- gsub("[[:space:][:cntrl:]]+", " ", trim(enc2utf8(as.character(text))))
  text[is.na(text)] <- ""
  marks <- gregexpr("[!-/:-@\\[-`{-~]", text, perl = TRUE)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", utf8ToInt(paste(found, collapse = "")))
  })
  text
}

# sprintf() for prose. `format` is Markdown, and may be wrapped in the source. Each value is set as
# plain text, unless I() marks it as Markdown already.
phrase <- function(format, ...) {
  values <- lapply(list(...), function(value) {
    if (inherits(value, "AsIs")) unclass(value) else plain(value, trim = identity)
  })
  do.call(sprintf, c(list(gsub("\n +", " ", format)), values))
}

# A heading and its paragraphs, or nothing where there are none.
headed <- function(title, ..., level = 2) {
  body <- paragraphs(...)
  if (length(body)) paragraphs(paste(strrep("#", level), title), body)
}

bold <- function(markdown) paste0("**", markdown, "**")

# Word would set a close list, or a list of one, in the small type of a table.
bullets <- function(items) paragraphs(if (length(items) > 1) paste("-", items) else items)

paragraphs <- function(...) {
  parts <- unlist(list(...))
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

# The authors' Markdown keeps its emphasis, lists, links, tables and citations. What could run
# code, read a file, reach the network or change the document's settings becomes text.
authors_markdown <- function(lines, name) {
  lines <- sub("^\ufeff", "", lines)
  lines <- lines[!grepl(paste0("^#+\\s+", name, "\\s*$"), lines, ignore.case = TRUE)]
  inert <- c(
    "\\\\?\\{" = "&#123;", "\\\\?<" = "&#60;", "!\\[" = "!&#91;", ":::" = "&#58;::",
    "```" = "&#96;&#96;&#96;", "~~~" = "&#126;&#126;&#126;",
    "^([[:space:]>]*)---\\s*$" = "\\1", "^#\\s" = "## ",
    # A list is spaced out, as in bullets().
    "^(\\s*([-*+]|1?[0-9][.)])\\s)" = "\n\\1"
  )
  for (pattern in names(inert)) lines <- gsub(pattern, inert[[pattern]], lines)
  paste(lines, collapse = "\n")
}

authors_section <- function(results, name) {
  file <- file.path(results$path, "sections", paste0(name, ".md"))
  if (file.exists(file)) authors_markdown(readLines(file, warn = FALSE, encoding = "UTF-8"), name)
}
