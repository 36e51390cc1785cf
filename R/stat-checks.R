# Argument checks shared by the statistics. Base R only: pruning runs in every worker.

# The class lets Python raise its own InputError.
stop_input <- function(...) {
  stop(errorCondition(paste0(...), class = "crlmrad_input_error"))
}

quote_names <- function(names) {
  shown <- paste0("`", utils::head(names, 5), "`", collapse = ", ")
  if (length(names) > 5) paste0(shown, " and ", length(names) - 5, " more") else shown
}

# The named columns of `data` as a plain data frame of doubles, with infinite values missing.
numeric_columns <- function(data, columns = names(data), argument = "data") {
  if (!is.data.frame(data)) {
    stop_input("`", argument, "` must be a data frame, not ", class(data)[1], ".")
  }
  absent <- setdiff(columns, names(data))
  if (length(absent) > 0) {
    stop_input("`", argument, "` has no column ", quote_names(absent), ".")
  }
  repeated <- intersect(names(data)[duplicated(names(data))], columns)
  if (length(repeated) > 0) {
    stop_input("`", argument, "` has several columns named ", quote_names(repeated), ".")
  }
  values <- as.list(data)[match(columns, names(data))]
  usable <- vapply(values, function(x) is.numeric(x) || is.logical(x), logical(1))
  if (!all(usable)) {
    stop_input(
      "`", argument, "` must hold numbers in ", quote_names(columns[!usable]),
      ". Convert such columns or leave them out."
    )
  }
  list2DF(lapply(values, function(x) replace(as.double(x), !is.finite(x), NA)), nrow = nrow(data))
}

# One score or several, as a data frame with a row for each of `n` patients.
score_columns <- function(risks, n, argument = "risks") {
  if (!is.data.frame(risks)) risks <- data.frame(risk = as.vector(risks))
  if (nrow(risks) != n) {
    stop_input("`", argument, "` must hold ", n, " values, one a patient, not ", nrow(risks), ".")
  }
  numeric_columns(risks, argument = argument)
}

as_binary <- function(x, argument) {
  if (!(is.numeric(x) || is.logical(x)) || !all(x[!is.na(x)] %in% 0:1)) {
    stop_input(
      "`", argument, "` must be 1 or TRUE for the event and 0 or FALSE otherwise; it holds ",
      class(x)[1], " values ", quote_names(sort(unique(x))), "."
    )
  }
  as.integer(x)
}

# Follow-up as a data frame of `time`, `event` and `competing`.
follow_up <- function(time, event, competing = NULL) {
  if (!is.numeric(time) || any(time < 0 | is.infinite(time), na.rm = TRUE)) {
    stop_input("`time` must hold finite numbers, none of them negative.")
  }
  if (length(event) != length(time)) {
    stop_input("`event` must hold ", length(time), " values, like `time`, not ", length(event), ".")
  }
  event <- as_binary(event, "event")
  competing <- as_binary(competing %||% rep(0, length(time)), "competing")
  if (length(competing) != length(time) || any(competing + event > 1, na.rm = TRUE)) {
    stop_input("`competing` must hold a value for each patient, and be 0 where `event` is 1.")
  }
  data.frame(time = as.double(time), event, competing)
}

follow_up_columns <- function(data, time, event) {
  columns <- numeric_columns(data, c(time, event))
  follow_up(columns[[1]], columns[[2]])
}

check_number <- function(x, argument, above, at_most = Inf) {
  if (!is.numeric(x) || length(x) != 1 || !isTRUE(x > above && x <= at_most)) {
    stop_input(
      "`", argument, "` must be one number above ", above,
      if (is.finite(at_most)) paste(" and at most", at_most), ", not ", deparse(x)[1], "."
    )
  }
}

varies <- function(x) length(unique(x[!is.na(x)])) > 1

bind_rows <- function(rows) {
  result <- do.call(rbind, unname(rows))
  rownames(result) <- NULL
  result
}
