test_that("pruning equals a plain greedy pass over stats::cor, across blocks", {
  withr::local_seed(1)
  data <- as.data.frame(matrix(rnorm(41 * 30), 41)[, sample(30, 600, TRUE)] + rnorm(41 * 600))
  rho <- cor(data, method = "spearman")
  kept <- 1
  for (j in 2:600) if (all(abs(rho[kept, j]) < 0.5)) kept <- c(kept, j)
  pruning <- prune_features(data)
  expect_equal(which(pruning$kept), kept)
  dropped <- pruning[!pruning$kept, ]
  expect_equal(dropped$rho, rho[cbind(dropped$feature, dropped$displaced_by)])
})

test_that("a pair exactly at the threshold is pruned", {
  expect_equal(prune_features(data.frame(a = 1:3, b = c(1, 3, 2)))$kept, c(TRUE, FALSE))
})

test_that("odd names, gaps and constants are coped with", {
  data <- data.frame(
    flat = 1, empty = NA, `wavelet-HHH x` = c(1:8, NA), `(b)` = c(8:1, Inf), check.names = FALSE
  )
  pruning <- prune_features(data)
  expect_equal(pruning$kept, c(FALSE, FALSE, TRUE, FALSE))
  expect_equal(pruning$displaced_by, c(NA, NA, NA, "wavelet-HHH x"))
  expect_equal(pruning$rho[4], -1)
  expect_false(any(prune_features(data[1, ])$kept))
})

test_that("bad input is named", {
  expect_error(prune_features(iris), "numbers in `Species`", class = "crlmrad_input_error")
  expect_error(prune_features(mtcars, 50), "`threshold`.*not 50")
  expect_error(prune_features(cbind(mtcars, mpg = 1)), "several columns named `mpg`")
})
