#' Prune features by Spearman correlation
#'
#' Walks through the columns from left to right, and keeps one if its absolute Spearman correlation
#' with every column kept so far is below `threshold`. No outcome is read. Put the features that
#' you prefer first.
#'
#' Ties get their mean rank, and a gap takes the median of its column. A constant or empty column
#' is dropped, displaced by nothing. Memory grows with the table, not with its width squared.
#'
#' @param data A data frame of numeric features, one row a patient.
#' @param threshold Every pair of kept features has an absolute correlation below this.
#' @return A data frame with a row for each column of `data`, in order: `feature`, `kept`, and for
#'   a dropped feature `displaced_by` (the earlier kept feature that it follows most closely) and
#'   `rho` (their signed correlation).
#' @seealso [plot_correlation()]
#' @examples
#' prune_features(mtcars)
#' @export
prune_features <- function(data, threshold = 0.5) {
  check_number(threshold, "threshold", above = 0, at_most = 1)
  ranks <- centred_ranks(numeric_columns(data))
  kept <- logical(ncol(ranks))
  displaced_by <- rep(NA_integer_, ncol(ranks))
  rho <- rep(NA_real_, ncol(ranks))

  varying <- which(colSums(ranks != 0) > 0)
  for (block in split(varying, (seq_along(varying) - 1) %/% 256)) {
    rivals <- c(which(kept), block)
    correlation <- rank_correlation(ranks[, rivals, drop = FALSE], ranks[, block, drop = FALSE])
    for (i in seq_along(block)) {
      against_kept <- correlation[, i] * kept[rivals]
      closest <- which.max(abs(against_kept))
      if (abs(against_kept[closest]) < threshold) {
        kept[block[i]] <- TRUE
      } else {
        displaced_by[block[i]] <- rivals[closest]
        rho[block[i]] <- against_kept[closest]
      }
    }
  }
  data.frame(feature = names(data), kept, displaced_by = names(data)[displaced_by], rho)
}

# Centred ranks are multiples of a half, so their products sum exactly: which side of the threshold
# a pair falls on does not depend on the linear algebra library.
centred_ranks <- function(data) {
  n <- nrow(data)
  ranks <- vapply(data, function(x) {
    if (anyNA(x)) x[is.na(x)] <- if (all(is.na(x))) 0 else stats::median(x, na.rm = TRUE)
    rank(x) - (n + 1) / 2
  }, numeric(n))
  matrix(ranks, nrow = n, ncol = ncol(data))
}

rank_correlation <- function(x, y = x) {
  crossprod(x, y) / sqrt(outer(colSums(x^2), colSums(y^2)))
}
