# The Methods up to the features, written from what run.json and the result files say really ran.

text_methods_patients <- function(report) {
  results <- report$results
  settings <- results$run$settings
  validation <- cohorts_in_role(results, "validation")
  if (length(validation)) validation <- cohort_words(results, validation)
  sentences(
    if (is_synthetic_study(results)) "**All patients, images and outcomes are synthetic.**",
    plain(sentences(
      paste0(
        "Models were developed in ", cohort_words(results, cohorts_in_role(results, "discovery")),
        if (length(validation)) paste(" and tested in", in_words(validation)), "."
      ),
      vapply(each_row(results$run$endpoints), endpoint_definition, "", results),
      follow_up_sentences(results, report$protocol),
      if (length(settings$clinical_predictors)) {
        paste0("The clinical predictors were ", in_words(settings$clinical_predictors), ".")
      }
    )),
    paste0("The workflow is drawn with this study's counts", see(report, "figure_workflow"), ".")
  )
}

follow_up_sentences <- function(results, protocol) {
  months <- unlist(lapply(results$run$settings$cohorts, `[[`, "min_follow_up"))
  vapply(names(months), function(name) {
    who <- if (protocol == "sound") {
      sprintf("patients censored before %s months were left out of the binary task", months[[name]])
    } else {
      short <- sum(rows_where(results$cohort, cohort = name)$short_follow_up)
      sprintf(
        "all patients followed for under %s months were left out, early deaths included (n = %d)",
        months[[name]], short
      )
    }
    sprintf("In %s, %s.", cohort_words(results, name), who)
  }, character(1))
}

endpoint_definition <- function(endpoint, results) {
  label <- endpoint_label(results, endpoint$name)
  if (!is.na(endpoint$horizon %||% NA)) {
    sentences(
      sprintf("For %s, the outcome was the event within %s months;", label, endpoint$horizon),
      "patients censored earlier left the binary task and stayed in the analyses of time to event."
    )
  } else if (isTRUE(endpoint$has_times)) {
    sprintf("For %s, the outcome was the status at last contact.", label)
  } else {
    sprintf("For %s, the outcome was the recorded status, with no time.", label)
  }
}

text_methods_features <- function(report) {
  results <- report$results
  cohorts <- results$run$settings$cohorts
  tabled <- names(Filter(function(cohort) !is.null(cohort$features), cohorts))
  paragraphs(
    if (!is.null(results$regions)) c(regions_paragraph(report), extraction_paragraph(report)),
    sentences(
      if (length(tabled)) {
        c(
          plain(sprintf("The features of %s were supplied as a table.", in_words(tabled))),
          "Their extraction lies outside this analysis. Those of the lesion are called L-MAX here."
        )
      },
      if ("ratio" %in% names(results$run$feature_sets)) {
        c(
          "RATIO is each feature of the lesion divided by that of the background (L-BKG), and is",
          "missing where that is not finite. A ratio whose denominator changes sign between",
          "patients is flagged as unstable."
        )
      },
      stability_sentences(report)
    )
  )
}

regions_paragraph <- function(report) {
  cohorts <- report$results$run$settings$cohorts
  vessels <- unlist(lapply(cohorts, function(cohort) cohort$structures$vessels))
  sentences(
    "Two regions were built from the supplied segmentations, on the grid of each",
    paste0("CT", see(report, "figure_regions", "table_acquisition"), "."),
    "L-MAX is the lesion of largest volume. L-BKG, the background, is the liver more than 5 mm",
    "from its surface and from every",
    if (length(vessels)) "lesion, without the vessels." else "lesion."
  )
}

extraction_paragraph <- function(report) {
  run <- report$results$run
  extraction <- run$extraction
  parameters <- extraction$parameters
  agreement <- extraction$agreement
  sentences(
    if (identical(extraction$engine, "fast")) {
      "Features were computed by crlmrad to the definitions of PyRadiomics [@vangriethuysen2017]."
    } else {
      "Features were computed by PyRadiomics [@vangriethuysen2017]."
    },
    plain(sentences(
      if (!is.null(parameters$floor_hu)) {
        sprintf("Values under %s HU were raised to it.", print_number(parameters$floor_hu, 0))
      },
      setting_sentences(parameters$setting),
      sprintf("The images were: %s.", described_sections(parameters$imageType)),
      sprintf("The feature classes were: %s.", described_sections(parameters$featureClass))
    )),
    "Every other setting had PyRadiomics' default.",
    if (length(agreement)) {
      sprintf(
        paste(
          "On one lesion of this study, %s were compared with PyRadiomics itself: %s%% agreed",
          "within 0.001%%, and the largest relative difference was %s%s."
        ),
        counted(agreement$features, "feature"), print_number(100 * agreement$share_within_1e5, 1),
        formatC(agreement$max_relative_difference, digits = 2, format = "g"),
        if (length(agreement$exempt) && agreement$exempt > 0) {
          sprintf(" (%s exempt, as rounding noise decides them)", agreement$exempt)
        } else {
          ""
        }
      )
    }
  )
}

setting_sentences <- function(setting) {
  spacing <- setting[["resampledPixelSpacing"]]
  told <- c("normalize", "normalizeScale", "resampledPixelSpacing", "interpolator", "label")
  others <- setting[setdiff(names(setting), c(told, "binWidth", "binCount"))]
  c(
    if (isTRUE(setting[["normalize"]])) {
      sprintf("The whole image was normalised to a scale of %s.", setting$normalizeScale %||% 1)
    } else {
      "Intensities were not normalised."
    },
    if (length(spacing)) {
      sprintf(
        "Voxels were resampled to %s mm (%s).", paste(spacing, collapse = " \u00d7 "),
        sub("^sitk", "", setting$interpolator %||% "BSpline")
      )
    } else {
      "Voxels were not resampled."
    },
    if (length(setting$binCount)) {
      sprintf("Grey levels were put in %s bins.", setting$binCount)
    } else {
      sprintf("Grey levels were put in bins of width %s.", setting$binWidth %||% 25)
    },
    if (length(others)) sprintf("Further settings: %s.", described_settings(others))
  )
}

described_settings <- function(settings) {
  values <- vapply(settings, function(value) toString(unlist(value)), character(1))
  paste(trimws(paste(names(settings), values)), collapse = "; ")
}

# "Original, LoG (sigma 1, 2) and Wavelet", from a section of a PyRadiomics parameter file.
described_sections <- function(sections) {
  details <- vapply(sections, function(one) {
    if (length(one)) paste0(" (", described_settings(as.list(one)), ")") else ""
  }, character(1))
  if (length(sections)) in_words(paste0(names(sections), details)) else "PyRadiomics' default"
}

stability_sentences <- function(report) {
  stability <- report$results$stability
  settings <- report$results$run$settings$stability
  if (!is.null(stability)) {
    sentences(
      sprintf("In up to %s discovery patients, features were extracted again", settings$patients),
      "from grown, shrunk and shifted contours, and compared by the intraclass correlation",
      paste0("coefficient", see(report, "table_stability"), "."),
      if (!is.null(settings$min_icc)) {
        dropped <- counted(sum(stability$dropped), "feature")
        sprintf("A minimum of %s removed %s.", settings$min_icc, dropped)
      }
    )
  }
}
