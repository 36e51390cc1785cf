# The Methods of regions and features, from what the results say really ran.

text_methods_features <- function(report) {
  results <- report$results
  tabled <- tabled_cohorts(results)
  paragraphs(
    if (!is.null(results$regions)) c(regions_paragraph(report), extraction_paragraph(report)),
    sentences(
      if (is.null(results$regions)) {
        phrase(
          "Features were supplied as a table, and their extraction lies outside this analysis.%s",
          tabled_sets(results)
        )
      } else if (length(tabled)) {
        phrase(
          "The features of %s were extracted elsewhere, and supplied as a table.", in_words(tabled)
        )
      },
      if ("ratio" %in% names(results$run$feature_sets)) {
        "A ratio that was not finite was treated as missing, and one whose denominator changed sign
        between patients is flagged as unstable."
      },
      phrase("The analysis drew on %s features.", feature_counts(results)),
      stability_sentences(report)
    )
  )
}

tabled_cohorts <- function(results) {
  names(Filter(function(cohort) !is.null(cohort[["features"]]), results$run$settings$cohorts))
}

tabled_sets <- function(results) {
  meanings <- c(
    lmax = "denotes the features of the lesion",
    ratio = "is each feature of the lesion divided by the same feature of the background tissue",
    background = "denotes the features of the background tissue"
  )
  sets <- intersect(names(meanings), names(results$run$feature_sets))
  own <- setdiff(names(results$run$feature_sets), sets)
  meanings <- c(meanings[sets], rep("is a further table of features", length(own)))
  paste0(" ", feature_set_label(c(sets, own), results), " ", meanings, ".", collapse = "")
}

# Only images show that a study is of livers. A table's background may be any tissue.
has_liver <- function(results) {
  !is.null(results$regions) && !isFALSE(results$run$regions$liver)
}

regions_paragraph <- function(report) {
  results <- report$results
  regions <- results$run$regions
  gaps <- regions$gaps
  sentences(
    phrase(
      "Regions were built from the segmentations, on the grid of each CT%s.",
      see(report, "figure_regions", "table_acquisition")
    ),
    plain(regions$sets$definition), automatic_liver_sentences(regions$liver_drawn_by),
    if (NROW(gaps)) {
      phrase(
        "Patients who lacked a region were kept, and its features were treated as missing: %s.",
        in_words(sprintf(
          "%s in %s of %s", feature_set_label(gaps$feature_set, results),
          counted(gaps$patients, "patient"), cohort_words(results, gaps$cohort)
        ))
      )
    }
  )
}

automatic_liver_sentences <- function(drawn) {
  automatic <- sum(drawn$automatic, drawn$corrected)
  if (automatic > 0) {
    sentences(
      phrase(
        "In %s of %s, the liver was outlined automatically by a published three-dimensional U-Net
        [@tang2020], which was not retrained.", print_count(automatic),
        counted(automatic + sum(drawn$hand, drawn$none), "patient")
      ),
      if (sum(drawn$corrected) > 0) {
        phrase(
          "Of these outlines, %s were then corrected by hand.", print_count(sum(drawn$corrected))
        )
      },
      "Lesions were never outlined automatically."
    )
  }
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
      sprintf(
        "The feature classes were %s, computed on %s.",
        described_sections(parameters$featureClass, feature_class_words),
        described_sections(parameters$imageType, image_type_words)
      )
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
    if (length(others)) sprintf("Further PyRadiomics settings were %s.", described_settings(others))
  )
}

described_settings <- function(settings) {
  values <- vapply(settings, function(value) toString(unlist(value)), character(1))
  paste(trimws(paste(names(settings), values)), collapse = "; ")
}

# "Original, LoG (sigma 1, 2) and Wavelet", from a section of a PyRadiomics parameter file.
described_sections <- function(sections, words) {
  details <- vapply(sections, function(one) {
    if (length(one)) paste0(" (", described_settings(as.list(one)), ")") else ""
  }, character(1))
  named <- paste0(look_up_label(names(sections), words), details)
  if (length(sections)) in_words(named) else "PyRadiomics' default"
}

image_type_words <- c(
  Original = "the original image", LoG = "Laplacian of Gaussian images", Wavelet = "wavelet bands"
)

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
