test_that("an endpoint opens a sentence with a capital, unless it has its own", {
  endpoints <- data.frame(name = c("os", "a", "b"), label = c(NA, "pCR", "early relapse"))
  expect_equal(
    endpoint_title(list(run = list(endpoints = endpoints)), endpoints$name),
    c("Overall survival", "pCR", "Early relapse")
  )
})


test_that("a risk is of the event, never of survival", {
  labels <- c(NA, NA, "Overall survival", "Hepatic survival", "relapse")
  endpoints <- data.frame(name = c("os", "dfs", "a", "b", "c"), label = labels)
  expect_equal(
    event_label(list(run = list(endpoints = endpoints)), endpoints$name),
    c("death", "recurrence or death", "death", "an event (Hepatic survival)", "relapse")
  )
})

test_that("a model or a set that only the run knows has the run's label", {
  results <- example_results()
  results$run$registry$models[1, c("name", "label")] <- list("toy", "Toy model")
  results$run$registry$feature_sets[1, ] <- list("toys", "TOYS")
  keys <- data.frame(model = "toy", voting = "none", feature_set = "toys", reduced = TRUE)
  expect_equal(configuration_label(results, keys), "Toy model; TOYS, pruned")
  expect_equal(model_label(c("toy", "lda")), c("toy", "LDA"))
})

test_that("PyRadiomics' names are put into words, and other names are left alone", {
  words <- c(
    `wavelet-LLH_glszm_GrayLevelNonUniformity` =
      "grey-level non-uniformity (size-zone texture, wavelet LLH)",
    `log-sigma-3-0-mm-3D_glcm_Idm` = "inverse difference moment (co-occurrence texture, LoG 3 mm)",
    original_shape_Maximum2DDiameterRow = "maximum 2D diameter row (shape)",
    original_firstorder_10Percentile = "10th percentile (intensity)", `$x$` = "$x$", KRAS = "KRAS"
  )
  expect_equal(feature_label(names(words)), unname(words))
  expect_equal(feature_label(c("a", "b")), c("a", "b"))
  expect_equal(feature_family(NULL, data.frame(source = "lmax", feature = "a")), "L-MAX")
})

test_that("terms take the study's labels, whatever their names hold", {
  results <- example_results()
  results$run$settings$clinical_predictors <- c("a=b", "sex", "bilobar")
  results$run$settings$labels$sex <- list(label = "sex", values = list(M = "male"))
  rows <- data.frame(source = "clinical", term = c("a=b", "a=b=c", "sex=m", "bilobar"))
  expect_equal(term_label(results, rows), c("a=b", "a=b: c", "Sex: male", "Bilobar disease: yes"))
})
