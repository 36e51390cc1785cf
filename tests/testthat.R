library(testthat)
library(crlmrad)

test_check("crlmrad")
