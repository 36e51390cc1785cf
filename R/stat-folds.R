#' Compare two models fold by fold
#'
#' Wilcoxon's signed-rank test on the pairs, with the rank-sum test beside it. Both are exact under
#' 50 values, ties included, so five pairs cannot give a signed-rank p below 0.0625. Folds share
#' training patients and are not independent: prefer [compare_auc()].
#'
#' @param x,y A metric of two models on the same folds. A fold with a gap is left out.
#' @return One row: the two-sided `p` (signed-rank) and `p_rank_sum`.
#' @examples
#' compare_folds(c(0.71, 0.74, 0.69, 0.80, 0.77), c(0.60, 0.66, 0.62, 0.58, 0.65))
#' @export
compare_folds <- function(x, y) {
  folds <- stats::na.omit(data.frame(
    x = score_columns(x, length(x), "x")[[1]], y = score_columns(y, length(x), "y")[[1]]
  ))
  if (nrow(folds) == 0) return(data.frame(p = NA_real_, p_rank_sum = NA_real_))
  # Rounded, so that 0.7 - 0.6 ties with 0.8 - 0.7.
  difference <- round(folds$x - folds$y, 12)
  folds <- round(folds, 12)
  data.frame(
    p = if (any(difference != 0)) exactRankTests::wilcox.exact(difference)$p.value else 1,
    p_rank_sum = if (varies(unlist(folds))) {
      exactRankTests::wilcox.exact(folds$x, folds$y)$p.value
    } else {
      1
    }
  )
}
