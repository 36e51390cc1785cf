#' @describeIn manuscript_figures The features by class and image, and their correlation
#'   in the discovery cohort before and after pruning.
#' @export
figure_features <- function(results) {
  if (length(results$features) == 0) return(NULL)
  names <- setdiff(names(results$features[[1]]), c("cohort", "patient"))
  counts <- count_features(names)
  pruning <- rows_where(results$pruning, protocol = results$pruning$protocol[1])
  pruning <- rows_where(pruning, endpoint = pruning$endpoint[1])
  tables <- correlation_tables(results, pruning)

  # Names would leave no room for the matrices; pruning.csv lists them.
  matrices <- Map(function(table, title, position) {
    plot_correlation(table) + ggplot2::labs(title = lettered(position, title)) +
      ggplot2::guides(x = "none", y = "none")
  }, tables, names(tables), seq_along(tables) + 1)
  rows <- ceiling(length(tables) / 2)
  counts_in <- 0.9 + 0.14 * nlevels(counts$class)
  matrices_in <- c(0, 4.1, 6.2)[rows + 1]
  plot <- plot_feature_counts(counts) +
    ggplot2::labs(title = lettered(1, paste(counted(length(names), "feature"), "in a set")))
  if (rows > 0) {
    plot <- patchwork::wrap_plots(
      c(list(patchwork::free(plot, side = "lr")), unname(matrices)), guides = "collect",
      design = paste(c("AA", "BC", "DE")[seq_len(rows + 1)], collapse = "\n"),
      heights = c(counts_in - 0.8, rep((matrices_in - 0.4) / rows - 0.45, rows))
    )
  }
  note <- sentences(
    if (rows > 0) "Correlations are in the discovery cohort, ordered by clustering.",
    if (!is.null(pruning)) {
      paste0("Pruning is that for ", endpoint_label(results, pruning$endpoint[1]), ".")
    }
  )
  width <- if (rows == 2) 5.3 else 7
  finish_figure(plot, results, counts_in + matrices_in, pruning$protocol, note, width)
}

count_features <- function(names) {
  parts <- feature_parts(names)
  image <- sub("^(.)", "\\U\\1", ifelse(is.na(parts$class), "Other", parts$image), perl = TRUE)
  class <- ifelse(is.na(parts$class), "Other", feature_class_names[parts$class])
  class <- droplevels(factor(class, rev(c(feature_class_names, "Other"))))
  as.data.frame(table(image = in_given_order(image), class), responseName = "n")
}

plot_feature_counts <- function(counts) {
  totals <- tapply(counts$n, counts$class, sum)
  counts <- counts[counts$n > 0, ]
  if (nlevels(counts$image) == 1) {
    return(
      ggplot2::ggplot(counts, ggplot2::aes(.data$n, .data$class)) +
        ggplot2::geom_col(fill = inks[["sky"]], width = 0.75) +
        ggplot2::geom_text(ggplot2::aes(label = .data$n), hjust = -0.3, size = 2.3) +
        ggplot2::labs(x = paste0("Features (image: ", counts$image[1], ")"), y = NULL) +
        theme_crlmrad()
    )
  }
  ggplot2::ggplot(counts, ggplot2::aes(.data$image, .data$class)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$n), colour = "white", show.legend = FALSE) +
    ggplot2::geom_text(ggplot2::aes(label = .data$n), size = 2.3) +
    ggplot2::scale_fill_gradient(low = "grey97", high = inks[["sky"]], limits = c(0, NA)) +
    ggplot2::scale_x_discrete(NULL, guide = ggplot2::guide_axis(angle = 30), expand = c(0, 0)) +
    ggplot2::scale_y_discrete(NULL, labels = function(name) paste0(name, " (", totals[name], ")")) +
    theme_crlmrad() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

# Each feature set in the discovery cohort, whole and then pruned, by title.
correlation_tables <- function(results, pruning) {
  tables <- list()
  # A page holds two sets.
  for (set in utils::head(names(results$features), 2)) {
    table <- rows_where(results$features[[set]], cohort = cohorts_in_role(results, "discovery"))
    table <- table[setdiff(names(table), c("cohort", "patient"))]
    kept <- rows_where(pruning, feature_set = set, kept = TRUE)$feature
    tables[[paste0(feature_set_label(set, results), ", before pruning")]] <- table
    tables[[paste0(feature_set_label(set, results), ", after pruning")]] <- table[kept]
  }
  Filter(function(table) !is.null(Find(varies, table)), tables)
}
