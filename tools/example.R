# Writes the synthetic study in inst/extdata, and runs it for the results that the help pages read.
# From the repository's root: ./run Rscript tools/example.R

library(crlmrad)

study <- file.path("inst", "extdata", "study")
kept <- file.path("inst", "extdata", "results")
set.seed(1)

# The hazard rises with the lesion-to-liver ratio of variances, and a little with size.
write_cohort <- function(name, n) {
  patient <- sprintf("SYNTHETIC-%s%02d", toupper(substr(name, 1, 1)), seq_len(n))
  features <- paste0("original_", c(
    "firstorder_Variance", "firstorder_Range", "firstorder_Mean", "glcm_Contrast", "glcm_Idm"
  ))
  region <- function() {
    values <- matrix(rnorm(n * 5), n, dimnames = list(NULL, features))
    values[, 2] <- 0.8 * values[, 1] + 0.6 * values[, 2]
    signif(sweep(exp(values / 4), 2, c(400, 120, 80, 3, 0.4), "*"), 3)
  }
  lesion <- region()
  liver <- region()
  size_cm <- round(rlnorm(n, 1, 0.4), 1)
  recurs <- rexp(n, (lesion[, 1] / liver[, 1])^3 * sqrt(size_cm / 3) / 30)
  leaves <- runif(n, 20, 80)
  write <- function(frame, table) {
    file <- file.path(study, paste0(name, "-", table, ".csv"))
    write.csv(data.frame(patient, frame), file, row.names = FALSE, quote = FALSE)
  }
  write(data.frame(lesion = lesion, liver = liver), "features")
  write(data.frame(
    recurred = as.integer(recurs <= leaves), months = ceiling(10 * pmin(recurs, leaves)) / 10,
    size_cm, bilobar = rbinom(n, 1, 0.5)
  ), "clinical")
}
write_cohort("discovery", 60)
write_cohort("validation", 40)

results <- run_study(file.path(study, "study.yml"), tempfile(), report = FALSE, jobs = 1)
unlink(kept, recursive = TRUE)
dir.create(kept)
files <- list.files(results$path, "[.]csv$|^features$", full.names = TRUE)
# The repeats are large, and no table or figure reads them.
stopifnot(file.copy(files[basename(files) != "repeats.csv"], kept, recursive = TRUE))
record <- readLines(file.path(results$path, "run.json"), warn = FALSE)
record <- gsub(paste0(normalizePath(study), "/"), "", record, fixed = TRUE)
writeLines(record, file.path(kept, "run.json"))
