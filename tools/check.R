# Builds the R package and runs R CMD check on it; a warning fails. Arguments go to the check.
# From the repository's root: ./run Rscript tools/check.R [--no-tests]

# R CMD build walks the whole folder before it reads .Rbuildignore, and .env alone is gigabytes.
package <- file.path(tempdir(), "crlmrad")
dir.create(file.path(package, "tests"), recursive = TRUE)
parts <- c("DESCRIPTION", "NAMESPACE", "LICENSE", "R", "man", "inst", "vignettes")
stopifnot(
  file.copy(parts, package, recursive = TRUE),
  file.copy(Sys.glob("tests/testthat*"), file.path(package, "tests"), recursive = TRUE)
)
setwd(tempdir())
status <- tools::Rcmd(c("build", "crlmrad"))
if (status != 0) quit(status = status)

# The check would ask CRAN about circular dependencies, and must work offline.
writeLines("options(repos = character())", "profile.R")
Sys.setenv(R_PROFILE_USER = normalizePath("profile.R"))
status <- tools::Rcmd(c("check", "--no-manual", commandArgs(TRUE), Sys.glob("crlmrad_*.tar.gz")))
verdict <- utils::tail(readLines("crlmrad.Rcheck/00check.log"), 1)
quit(status = as.integer(status != 0 || grepl("WARNING|ERROR", verdict)))
