test_that("renv.lock holds what the package needs, at the versions that are installed", {
  root <- test_path("..", "..")
  skip_if_not(file.exists(file.path(root, "renv.lock")), "not in the repository")
  lock <- jsonlite::read_json(file.path(root, "renv.lock"))
  expect_no_match(unlist(lock), "://")

  installed <- utils::installed.packages()
  direct <- package_versions(file.path(root, "DESCRIPTION"))$package[-1]
  needed <- unlist(c(direct, tools::package_dependencies(direct, installed, recursive = TRUE)))
  base <- rownames(installed)[installed[, "Priority"] %in% "base"]
  expect_in(setdiff(needed, base), names(lock$Packages))

  locked <- R.version$os == "linux-gnu" && R.version$arch == "x86_64"
  skip_if_not(locked && !nzchar(Sys.getenv("CRLMRAD_UNLOCKED")), "this environment is not locked")
  versions <- vapply(lock$Packages, `[[`, "", "Version")
  expect_equal(versions, installed[names(versions), "Version"])
  expect_equal(lock$R$Version, as.character(getRversion()))
})
