test_that("any text comes back whole, with no live punctuation on the way", {
  withr::local_seed(1)
  alphabet <- c(intToUtf8(33:126, multiple = TRUE), "\u00e9", "\u809d")
  texts <- replicate(200, paste(sample(alphabet, 12, replace = TRUE), collapse = ""))
  expect_equal(as_read(plain(texts)), texts)
  expect_no_match(gsub("&#[0-9]+;", "", plain(texts)), "[[:punct:]]")
  expect_equal(plain(c("a\n\n# b", NA)), c("a &#35; b", ""))
})

test_that("authors keep their Markdown, but not shortcodes, raw blocks or metadata", {
  kept <- "Some *emphasis*, a [link](https://example.org) and [@cox1972]."
  expect_equal(authors_markdown(c("# Discussion", kept), "discussion"), kept)
  live <- c("---", "title: x", "---", "{{< meta title >}}", "```{=html}", "<b>", "![](x.png)")
  expect_no_match(authors_markdown(live, "discussion"), "---|[{<]|!\\[")
})

test_that("numbers print without a negative zero, and gaps as a dash", {
  numbers <- c(-0.001, -0.126, NA, Inf)
  expect_equal(print_number(numbers), c("0.00", "\u22120.13", no_value, no_value))
  expect_equal(print_p(c(0.0004, 0.0496, NA)), c("<0.001", "0.050", no_value))
  expect_equal(print_interval(c(1, 1), c(0.5, NA), 2), c("1.00 (0.50 to 2.00)", "1.00"))
  expect_equal(print_hazard_ratio(NA, NA, NA), "not estimable")
  ratios <- print_hazard_ratio(c(240.27, 1e6), c(0.001, 2), c(3e5, Inf))
  expect_equal(ratios, c("240 (<0.01 to >1000)", ">1000"))
})

test_that("a repeated label returns when the label to its left changes", {
  frame <- data.frame(a = c("x", "x", "y"), b = "same", c = "kept")
  expect_equal(
    blank_repeats(frame, 2),
    data.frame(a = c("x", "", "y"), b = c("same", "", "same"), c = "kept")
  )
})

test_that("a cutpoint has the digits that its feature's spread needs", {
  expect_equal(print_cutpoint(1.0002341, c(0.999, 1, 1.001)), "1.000234")
  expect_equal(print_cutpoint(123.456, c(0, 100, 200)), "123.5")
  expect_equal(print_cutpoint(0, c(0, 0, 0)), "0")
})

test_that("a phrase keeps its own Markdown, and makes text of its values", {
  said <- phrase("**%s** at 5%%%s", "*x* [@y]", I(" ([a](#b))"))
  expect_equal(as_read(said), "***x* [@y]** at 5% ([a](#b))")
  expect_no_match(said, "*x*", fixed = TRUE)
})

test_that("a column has room for its widest number, however crowded the table", {
  withr::local_seed(1)
  for (trial in 1:30) {
    numbers <- replicate(sample(3:8, 1), print_number(rnorm(5) * 10^sample(0:4, 1), 3), FALSE)
    words <- replicate(sample(1:3, 1), strrep("LongName", sample(1:12, 5)), FALSE)
    frame <- list2DF(stats::setNames(c(numbers, words), seq_along(c(numbers, words))))
    # In 8-point Times a digit takes 4 points, a point 2 and a minus 4.5; a cell's margins take 6.
    needed <- vapply(numbers, function(x) max(4 * nchar(x) - 2 + 0.5 * grepl("\u2212", x)) + 6, 0)
    expect_true(all(482 * column_shares(frame)[seq_along(numbers)] >= needed))
  }
})
