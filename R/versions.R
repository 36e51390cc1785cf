# Versions of R and of the packages that a DESCRIPTION file imports, read without loading them.
package_versions <- function(description) {
  imports <- strsplit(read.dcf(description, "Imports"), ",")[[1]]
  packages <- setdiff(
    trimws(sub("[(].*", "", imports)),
    c("graphics", "grDevices", "grid", "stats", "tools", "utils")
  )
  versions <- vapply(packages, function(package) {
    as.character(utils::packageDescription(package, fields = "Version"))
  }, character(1), USE.NAMES = FALSE)
  data.frame(package = c("R", packages), version = c(as.character(getRversion()), versions))
}
