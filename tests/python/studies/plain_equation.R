# Repeats a frozen model's risks from its printed equation alone, without crlmrad.
# Arguments: the model's folder, and a CSV of clinical columns and features named set.feature.
files <- commandArgs(TRUE)
read <- function(...) read.csv(file.path(...), check.names = FALSE)
patients <- read(files[2])
features <- read(files[1], "radiomic", "coefficients.csv")
terms <- read(files[1], "equation.csv")
baseline <- read(files[1], "baseline.csv")

filled <- function(values, median) ifelse(is.na(values), median, values)
patients$score <- 0
for (row in split(features, seq_len(nrow(features)))) {
  values <- filled(patients[[paste(row$feature_set, row$feature, sep = ".")]], row$median)
  patients$score <- patients$score + row$coefficient * pmin(pmax(values, row$lower), row$upper)
}
total <- 0
for (row in split(terms, seq_len(nrow(terms)))) {
  level <- strsplit(row$term, "=", fixed = TRUE)[[1]]
  values <- if (length(level) == 2) patients[[level[1]]] == level[2] else patients[[row$term]]
  values <- filled(values, row$median)
  if (row$log == "true") values <- log(ifelse(values == 0, row$zero, values))
  total <- total + row$coefficient * (values - row$mean)
}
risk <- if (anyNA(baseline$months)) {
  plogis(qlogis(baseline$risk) + total)
} else {
  1 - (1 - baseline$risk[baseline$months == 24])^exp(total)
}
cat(sprintf("%.17g", risk))
