#' @describeIn manuscript_figures What the radiomic model responds to: its ten leading features in
#'   words, and the share of each family of features.
#' @export
figure_score <- function(results, endpoint = NULL) {
  results <- narrow_results(results, endpoint)
  top <- top_features(results, "sound")
  endpoints <- intersect(top$endpoint, results$shap$endpoint)
  if (length(endpoints) == 0) return(NULL)
  shap <- rows_where(results$shap, protocol = "sound", rank = seq_len(min(max(top$rank), 10)))
  shap <- shap[order(shap$rank), ]
  shap$label <- capitalised(listed_features(results, shap, in_prose = TRUE))
  panels <- lapply(seq_along(endpoints), function(i) {
    own <- rows_where(shap, endpoint = endpoints[i])
    first <- !duplicated(own$rank)
    own$label <- top_down(make.unique(own$label[first], " ")[match(own$rank, own$rank[first])])
    title <- wrap_text(endpoint_title(results, endpoints[i]), 36)
    if (length(endpoints) > 1) title <- lettered(i, title)
    list(
      plot_beeswarm(swarm(own), label_width = 52) + ggplot2::labs(title = title),
      plot_families(family_shares(results, endpoints[i]))
    )
  })
  plot <- patchwork::wrap_plots(do.call(c, panels), ncol = 2, widths = c(2, 1), guides = "collect")
  note <- sentences(filter_note(shap$feature), unstable_note(shap$label))
  finish_figure(plot, results, 0.4 + length(endpoints) * (0.8 + 0.21 * max(shap$rank)), note = note)
}

# Each family's share of the mean absolute SHAP values of all features, largest first.
family_shares <- function(results, endpoint) {
  rows <- rows_where(results$importance, protocol = "sound", endpoint = endpoint)
  family <- feature_family(results, rows)
  sums <- sort(tapply(rows$mean_abs_shap, family, sum), decreasing = TRUE)
  data.frame(
    family = names(sums), share = as.vector(sums / sum(sums)),
    features = as.vector(table(family)[names(sums)])
  )
}

plot_families <- function(shares) {
  shares <- utils::head(shares, 12)
  shares$row <- top_down(
    paste0(wrap_text(shares$family, 24), " (", print_count(shares$features), ")")
  )
  ggplot2::ggplot(shares, ggplot2::aes(100 * .data$share, .data$row)) +
    ggplot2::geom_col(fill = inks[["sky"]], width = min(0.7, 0.15 * nrow(shares))) +
    sparse_axis() +
    ggplot2::labs(subtitle = "Family (features)", x = "Share (%)", y = NULL) +
    theme_crlmrad() +
    ggplot2::theme(axis.text.y = ggplot2::element_text(size = 6))
}
