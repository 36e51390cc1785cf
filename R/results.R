#' Read a results folder
#'
#' Needs no Python. A file that the study had no use for is absent, and its element is `NULL`.
#' Folders of every earlier release open; one from a later release is refused.
#'
#' @param path The folder that `crlmrad run` wrote.
#' @return A list of class `crlmrad_results`: one data frame for each CSV file, named by its stem
#'   (`performance`, `predictions`, `cox`, ...); `features`, a list of data frames by feature set;
#'   `run`, the contents of `run.json`; and `path`.
#' @examples
#' read_results(system.file("extdata", "results", package = "crlmrad"))
#' @export
read_results <- function(path) {
  record <- file.path(path, "run.json")
  if (length(record) != 1 || !file.exists(record)) {
    stop(
      "`path` must be a results folder, but there is no run.json in '", toString(path),
      "'. Give the folder that `crlmrad run --out` wrote.",
      call. = FALSE
    )
  }
  run <- jsonlite::read_json(record, simplifyVector = TRUE)
  if (isTRUE(run$format_version > format_version)) {
    stop_input(
      "These results are of format version ", run$format_version, ", and this crlmrad reads up to ",
      format_version, ". Install the release that wrote them, ", run$versions$crlmrad, "."
    )
  }
  results <- read_result_files(path, result_stems)
  results$features <- read_result_files(
    file.path(path, "features"), names(run$feature_sets), labels = 2
  )
  results$run <- run
  results$path <- normalizePath(path, winslash = "/")
  results <- structure(results, class = "crlmrad_results")
  if (is_version1(results)) from_version1(results) else results
}

# Exact matching: without it, a missing `calibration` would yield `calibration_curve`.
#' @export
`$.crlmrad_results` <- function(x, name) {
  .subset2(x, name)
}

# Users keep files of their own in the folder, so only ours are read.
read_result_files <- function(folder, stems, ...) {
  files <- stats::setNames(file.path(folder, sprintf("%s.csv", stems)), stems)
  Filter(nrow, lapply(files[file.exists(files)], read_result_csv, ...))
}

# With `labels`, all columns after that many hold numbers.
read_result_csv <- function(file, labels = NULL) {
  frame <- if (is.null(labels)) read_mixed_csv(file) else read_labelled_csv(file, labels)
  columns <- lapply(frame, \(cells) if (is.character(cells)) unguard_cells(cells) else cells)
  list2DF(stats::setNames(columns, unguard_cells(names(frame))))
}

read_mixed_csv <- function(file) {
  frame <- as.list(utils::read.csv(
    file, na.strings = "", check.names = FALSE, encoding = "UTF-8", colClasses = "character"
  ))
  typed <- !names(frame) %in% text_columns
  cells <- frame[["cutpoint"]]
  frame[typed] <- lapply(frame[typed], typed_cells)
  # By the features' parser: the two can differ in the last bit, which moves a patient across a cut.
  if (is.double(frame[["cutpoint"]])) {
    known <- !is.na(frame$cutpoint)
    text <- paste(c("cutpoint", cells[known]), collapse = "\n")
    frame$cutpoint[known] <- fast_csv(text = text, colClasses = "numeric")$cutpoint
  }
  frame
}

read_labelled_csv <- function(file, labels) {
  names <- scan(
    file, "", sep = ",", quote = "\"", nlines = 1, na.strings = NULL, encoding = "UTF-8",
    quiet = TRUE
  )
  classes <- rep(c("character", "numeric"), c(labels, length(names) - labels))
  frame <- as.list(fast_csv(file = file, colClasses = classes))
  # fread leaves a quotation mark inside a cell doubled.
  frame[seq_len(labels)] <- lapply(frame[seq_len(labels)], gsub, pattern = '""', replacement = '"')
  stats::setNames(frame, names)
}

fast_csv <- function(...) {
  data.table::fread(
    sep = ",", dec = ".", header = TRUE, na.strings = "", strip.white = FALSE,
    encoding = "UTF-8", showProgress = FALSE, data.table = FALSE, ...
  )
}

typed_cells <- function(cells) {
  flags <- all(cells %in% c("true", "false", NA))
  if (flags) as.logical(cells) else utils::type.convert(cells, as.is = TRUE)
}

# A leading apostrophe keeps a spreadsheet from running text as a formula.
guard_cells <- function(text) sub("^(\\s*[=+@-]|\t)", "'\\1", text)

unguard_cells <- function(text) sub("^'(\\s*[=+@-]|\t)", "\\1", text)
