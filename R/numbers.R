# Numbers and lists as a journal prints them. Everything here is plain text, not Markdown.

no_value <- "\u2013"

print_number <- function(x, digits = 2) {
  text <- sprintf("%.*f", as.integer(digits), as.numeric(x))
  ifelse(is.finite(x), sub("^-", "\u2212", sub("^-(0\\.?0*)$", "\\1", text)), no_value)
}

print_significant <- function(x, digits = 4) {
  x <- as.numeric(x)
  text <- trimws(formatC(x, digits = digits, format = "g"))
  ifelse(is.finite(x), sub("^-", "\u2212", text), no_value)
}

# Readers apply a cut to their own patients, and some ratios all lie within 0.001 of 1.
print_cutpoint <- function(cutpoint, values) {
  extra <- floor(log10(abs(cutpoint) / stats::IQR(values, na.rm = TRUE)))
  print_significant(cutpoint, 4 + if (is.finite(extra)) min(max(extra, 0), 11) else 0)
}

print_count <- function(n) {
  ifelse(is.na(n), no_value, formatC(as.numeric(n), format = "d", big.mark = ","))
}

print_share <- function(n, of) {
  ifelse(of > 0, paste0(print_count(n), " (", print_number(100 * n / of, 1), "%)"), no_value)
}

print_p <- function(p) {
  ifelse(is.na(p), no_value, ifelse(p < 0.001, "<0.001", print_number(p, 3)))
}

p_words <- function(p) {
  ifelse(is.na(p), "p not estimable", sub("^p = <", "p < ", paste("p =", print_p(p))))
}

print_percent <- function(share, digits = 0) {
  ifelse(is.finite(share), paste0(print_number(100 * share, digits), "%"), no_value)
}

print_span <- function(values, print) paste(unique(print(range(values))), collapse = " to ")

print_interval <- function(estimate, lower, upper, digits = 2, label = "") {
  limits <- paste0(
    " (", label, print_number(lower, digits), " to ", print_number(upper, digits), ")"
  )
  known <- is.finite(estimate) & is.finite(lower) & is.finite(upper)
  paste0(print_number(estimate, digits), ifelse(known, limits, ""))
}

print_estimate <- function(rows, label = "") {
  print_interval(rows$estimate, rows$lower, rows$upper, label = label)
}

# For a sentence, where a dash would not read.
or_not_estimable <- function(text) replace(text, text == no_value, "not estimable")

print_corrected <- function(rows) {
  print_interval(rows$estimate_corrected, rows$corrected_lower, rows$corrected_upper)
}

# Three decimals: at two, a limit just beyond zero would read as zero.
print_difference <- function(rows, label = "") {
  print_interval(rows$difference, rows$difference_lower, rows$difference_upper, 3, label)
}

# A ratio beyond these bounds says only that the fit is unstable, and its digits say nothing.
print_ratio <- function(x) {
  text <- ifelse(x >= 99.995, print_number(x, 0), print_number(x))
  ifelse(is.na(x), no_value, ifelse(x > 1000, ">1000", ifelse(x < 0.005, "<0.01", text)))
}

print_hazard_ratio <- function(hr, lower, upper) {
  limits <- paste0(" (", print_ratio(lower), " to ", print_ratio(upper), ")")
  text <- paste0(print_ratio(hr), ifelse(is.finite(lower) & is.finite(upper), limits, ""))
  ifelse(is.finite(hr), text, "not estimable")
}

count_or_none <- function(n) if (n == 0) "none" else print_count(n)

counted <- function(n, noun) paste0(print_count(n), " ", noun, ifelse(n == 1, "", "s"))

in_words <- function(items, last = "and") {
  n <- length(items)
  if (n < 2) paste(items, collapse = "") else paste(toString(items[-n]), last, items[n])
}

# Joins sentences; a NULL one drops out, so that `if (ran) "..."` can stand among them.
# A long string may be wrapped in the source.
sentences <- function(...) {
  parts <- unlist(list(...))
  if (length(parts)) gsub("\n +", " ", paste(parts, collapse = " "))
}
