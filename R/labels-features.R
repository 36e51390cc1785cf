# Radiomic features in words. PyRadiomics names one image_class_name; other names stay as they are.

feature_class_names <- c(
  shape = "Shape", firstorder = "First order", glcm = "GLCM", glrlm = "GLRLM", glszm = "GLSZM",
  gldm = "GLDM", gldzm = "GLDZM", ngtdm = "NGTDM"
)

feature_class_words <- c(
  shape = "shape", firstorder = "intensity", glcm = "co-occurrence texture",
  glrlm = "run-length texture", glszm = "size-zone texture", gldm = "dependence texture",
  gldzm = "distance-zone texture", ngtdm = "neighbourhood texture"
)

feature_name_words <- c(
  Id = "inverse difference", Idm = "inverse difference moment",
  Idn = "normalised inverse difference", Idmn = "normalised inverse difference moment",
  Imc1 = "informational correlation 1", Imc2 = "informational correlation 2",
  MCC = "maximal correlation coefficient", `10Percentile` = "10th percentile",
  `90Percentile` = "90th percentile", lesion_count = "number of lesions",
  total_lesion_ml = "total lesion volume", liver_share = "share of the liver in lesions",
  largest_diameter_mm = "largest diameter", tumour_burden_score = "tumour burden score",
  spread_mm = "widest distance between lesions", spread_hu = "range of the lesions' mean density"
)

# The `image`, `class` and `name` of each feature; the first two are NA for a name of another form.
feature_parts <- function(features) {
  pattern <- paste0("^(?:(.+)_)?(", paste(names(feature_class_names), collapse = "|"), ")_(.+)$")
  known <- grepl(pattern, features, perl = TRUE)
  part <- function(number, other) {
    as.character(ifelse(known, sub(pattern, paste0("\\", number), features, perl = TRUE), other))
  }
  image <- sub("^log.sigma.([0-9]+)(.0)?.mm.3D$", "LoG \\1 mm", sub("^$", "original", part(1, NA)))
  image <- sub("^log.sigma.([0-9]+).([0-9]+).mm.3D$", "LoG \\1.\\2 mm", image)
  data.frame(
    image = sub("^wavelet.", "wavelet ", image), class = part(2, NA), name = part(3, features)
  )
}

#' @rdname result_labels
#' @param feature Features' names. PyRadiomics' are put into words.
#' @export
feature_label <- function(feature, results = NULL) {
  parts <- feature_parts(feature)
  words <- gsub("(?<=[a-z])(?=[A-Z0-9])|(?<=D)(?=[A-Z])", " ", parts$name, perl = TRUE)
  words <- gsub("([0-9])d\\b", "\\1D", tolower(words))
  spelling <- c("gray level" = "grey-level", "non uniformity" = "non-uniformity", ized = "ised")
  for (written in names(spelling)) words <- gsub(written, spelling[[written]], words, fixed = TRUE)
  words <- ifelse(is.na(parts$class), parts$name, words)
  words <- ifelse(parts$name %in% names(feature_name_words), feature_name_words[parts$name], words)
  image <- ifelse(parts$image %in% "original", "", paste0(", ", parts$image))
  kind <- paste0(" (", feature_class_words[parts$class], image, ")")
  words <- paste0(words, ifelse(is.na(parts$class), "", kind), recycle0 = TRUE)
  given <- unlist(lapply(results$run$settings$labels, `[[`, "label"))
  unname(ifelse(feature %in% names(given), given[feature], words))
}

# "RATIO texture": a feature's set, and whether it measures shape, intensity or texture.
feature_family <- function(results, rows) {
  kind <- sub(".* ", "", feature_class_words[feature_parts(rows$feature)$class])
  trimws(paste(feature_set_label(own_set(rows), results), ifelse(is.na(kind), "", kind)))
}

# cox.csv names a feature's set in `feature_set`; in other files that is the model's.
own_set <- function(rows) rows[["source"]] %||% rows$feature_set

is_unstable <- function(results, rows) {
  unstable <- rows_where(results$importance, source = "ratio", unstable_ratio = TRUE)$feature
  own_set(rows) == "ratio" & rows$feature %in% unstable
}

# Features as a table or an axis lists them: by name, or `in_prose`. A model that reads several
# sets has features of one name in each, so there the set comes first.
listed_features <- function(results, rows, in_prose = FALSE) {
  read <- rows_where(results$importance, protocol = rows$protocol, endpoint = rows$endpoint)
  several <- any(read$feature_set == "all") && length(results$run$feature_sets) > 1
  names <- if (in_prose) feature_label(rows$feature, results) else rows$feature
  set <- if (several) paste0(feature_set_label(own_set(rows), results), ": ")
  paste0(set, names, ifelse(is_unstable(results, rows), " \u2020", ""))
}

unstable_note <- function(features) {
  if (any(endsWith(features, "\u2020"))) {
    paste(
      "\u2020 Unstable ratio: its denominator changes sign between patients,",
      "so its value can be an artefact of dividing by nearly zero."
    )
  }
}

filter_note <- function(features) {
  images <- feature_parts(features)$image
  sentences(
    if (any(startsWith(images, "LoG"), na.rm = TRUE)) {
      "LoG, Laplacian of Gaussian filter, which brings out detail of that width."
    },
    if (any(startsWith(images, "wavelet"), na.rm = TRUE)) {
      "A wavelet filter keeps fine (H) or coarse (L) detail along each axis."
    }
  )
}
