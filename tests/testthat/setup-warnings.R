# A warning that no test expects is an error.
withr::local_options(warn = 2, .local_envir = testthat::teardown_env())
