#' Run a study
#'
#' Calls `crlmrad run`, so the Python package must be installed. The command is looked for on the
#' `PATH`. From an R outside the project's environment, such as RStudio's, name the checkout's
#' launcher: `options(crlmrad.command = c("~/crlmrad/run", "crlmrad"))`. Finished work in `out` is
#' reused, so an interrupted study resumes.
#'
#' @param study The study file.
#' @param out The results folder: new, empty, or written by an earlier run.
#' @param report Whether to render the manuscript too.
#' @param jobs The number of workers. The default is one for each core.
#' @param scheduler The address of a Dask scheduler, to use its workers.
#' @return The results, as [read_results()] gives them. Bad input signals an error of class
#'   `crlmrad_input_error`.
#' @examples
#' \dontrun{
#' study <- system.file("extdata", "study", "study.yml", package = "crlmrad")
#' results <- run_study(study, tempfile(), report = FALSE)
#' summary(results)
#' }
#' @export
run_study <- function(study, out, report = TRUE, jobs = NULL, scheduler = NULL) {
  run_command(
    "run", one_path(study),
    list(out = one_path(out), jobs = jobs, scheduler = scheduler),
    flags = if (!report) "--no-report"
  )
  read_results(out)
}

one_path <- function(path) {
  if (!is.character(path) || length(path) != 1 || is.na(path) || !nzchar(path)) {
    stop_input("`", deparse(substitute(path)), "` must be one path.")
  }
  path.expand(path)
}

# Shows the command's progress as it comes, and turns its last words into an R error if it fails.
run_command <- function(command, inputs, options, flags = NULL) {
  program <- getOption("crlmrad.command", "crlmrad")
  program[1] <- Sys.which(path.expand(program[1]))
  if (!nzchar(program[1])) {
    stop(
      "The crlmrad command was not found. Install the Python package, then put the command on ",
      "the PATH or name it in options(crlmrad.command = ).",
      call. = FALSE
    )
  }
  named <- unlist(Map(sprintf, "--%s=%s", names(options), options), use.names = FALSE)
  words <- shQuote(c(program, command, named, flags, "--", inputs))
  output <- pipe(paste(c(words, "2>&1"), collapse = " "), "r")
  said <- character()
  status <- NULL
  tryCatch(
    while (length(line <- readLines(output, n = 1, warn = FALSE))) {
      said <- c(said, line)
      if (nzchar(line) && !any(startsWith(said, "crlmrad: "))) message(line)
    },
    finally = status <- close(output)
  )
  if (status != 0) stop(command_error(said, status))
}

command_error <- function(said, status) {
  reason <- said[cumsum(startsWith(said, "crlmrad: ")) > 0]
  if (!length(reason)) reason <- utils::tail(said, 1)
  # close() gives the status as wait() does, with the exit code in its second byte.
  errorCondition(
    sub("^crlmrad: ", "", paste(reason, collapse = "\n")),
    class = if (status %/% 256 == 2) "crlmrad_input_error"
  )
}
