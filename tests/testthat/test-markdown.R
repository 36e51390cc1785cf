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
})

test_that("a repeated label returns when the label to its left changes", {
  frame <- data.frame(a = c("x", "x", "y"), b = "same", c = "kept")
  expect_equal(
    blank_repeats(frame, 2),
    data.frame(a = c("x", "", "y"), b = c("same", "", "same"), c = "kept")
  )
})
