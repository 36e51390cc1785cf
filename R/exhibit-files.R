# Tables and figures as files of their own, numbered as the manuscript numbers them.

# One row for each exhibit of a kind that is in `made`, or has a fixed number and must be
# accounted for even when it is absent.
number_exhibits <- function(results, kind, made, checklists = NULL) {
  entries <- printed_exhibits(results, kind, checklists)
  rows <- stack_rows(entries, function(one) {
    caveat <- caveat_text(results, one$arguments$protocol)
    data.frame(
      one[c("kind", "name", "number", "section")],
      caption = one$caption, caveat = caveat %||% "", present = one$name %in% made
    )
  })
  rows <- rows[rows$present | !is.na(rows$number), ]
  main <- is.na(rows$number) & is.na(rows$section)
  rows$number[main] <- seq_len(sum(main))
  prefix <- if (is.null(results$run$model)) "S" else ""
  sectioned <- !is.na(rows$section)
  rows$number[sectioned] <- paste0(prefix, seq_len(sum(sectioned)))
  # Part of a name may be the user's endpoint; the number keeps the file names apart.
  slug <- gsub("[^a-z0-9]+", "-", tolower(rows$name), perl = TRUE)
  rows$id <- paste(tolower(rows$kind), rows$number, substr(slug, 1, 60), sep = "-")
  rows
}

# Only files with names like ours go, so that a renumbering leaves nothing stale.
clear_exhibits <- function(folder, pattern) {
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  unlink(list.files(folder, pattern, full.names = TRUE), expand = FALSE)
}

save_tables <- function(tables, numbers, folder) {
  clear_exhibits(folder, "^table-S?[0-9]+-.*[.]csv$")
  for (name in intersect(names(tables), numbers$name)) {
    frame <- tables[[name]]
    frame[] <- lapply(frame, function(cells) guard_cells(as.character(cells)))
    names(frame) <- guard_cells(names(frame))
    file <- file(file.path(folder, paste0(numbers$id[numbers$name == name], ".csv")), "wb")
    # Without the byte order mark, Excel garbles minus signs and accents.
    writeBin(as.raw(c(0xef, 0xbb, 0xbf)), file)
    utils::write.csv(frame, file, row.names = FALSE, na = "")
    close(file)
  }
}

# Figures are drawn in this many shares, so that as many workers can draw at once.
figure_shares <- 2

# Draws one share of the figures into `folder`, unless it holds them for the same `state`. They
# have no numbers yet, as those depend on which figures of the other shares exist.
draw_share <- function(results, share, folder, state) {
  record <- file.path(folder, paste0(share, "-record.json"))
  drawn <- if (file.exists(record)) jsonlite::read_json(record, simplifyVector = TRUE)
  files <- file.path(folder, outer(drawn$figures$stem, figure_extensions, paste0))
  if (identical(drawn$state, state) && all(file.exists(files))) {
    return(if (length(drawn$figures)) drawn$figures)
  }
  clear_exhibits(folder, paste0("^", share, "-"))
  # Laying a figure out measures text, which would otherwise open Rplots.pdf.
  ragg::agg_capture(width = 7, height = 7, units = "in", res = 100)
  on.exit(grDevices::dev.off())
  wanted <- printed_exhibits(results, "Figure")
  figures <- stack_rows(which(seq_along(wanted) %% figure_shares == share - 1), function(i) {
    figure <- make_exhibit(wanted[[i]], results)
    if (!is.null(figure)) {
      stem <- paste0(share, "-", i)
      draw_figure(figure, file.path(folder, stem))
      data.frame(name = wanted[[i]]$name, stem, width_in = attr(figure, "size_in")[1])
    }
  })
  jsonlite::write_json(list(state = state, figures = figures), record, auto_unbox = TRUE)
  figures
}

figure_extensions <- c(".pdf", ".png")

# Puts every figure in `folder` under its number, and returns the numbers and widths.
save_figures <- function(results, folder, state) {
  store <- file.path(folder, ".drawn")
  drawn <- stack_rows(seq_len(figure_shares), \(share) draw_share(results, share, store, state))
  numbers <- number_exhibits(results, "Figure", drawn$name)
  numbers$width_in <- c(drawn$width_in, NA)[match(numbers$name, drawn$name)]
  clear_exhibits(folder, "^figure-S?[0-9]+-.*[.](pdf|png)$")
  ids <- numbers$id[match(drawn$name, numbers$name)]
  for (extension in if (length(ids)) figure_extensions) {
    from <- file.path(store, paste0(drawn$stem, extension))
    stopifnot(all(file.copy(from, file.path(folder, paste0(ids, extension)))))
  }
  numbers
}

draw_figure <- function(figure, stem) {
  size <- attr(figure, "size_in")
  grob <- if (inherits(figure, "patchwork")) {
    patchwork::patchworkGrob(figure)
  } else {
    ggplot2::ggplotGrob(figure)
  }
  measuring <- grDevices::dev.cur()
  on_device <- function(open, extension, ...) {
    # Devices read "%" in a path as a page number.
    open(paste0(gsub("%", "%%", stem, fixed = TRUE), extension), size[1], size[2], ...)
    on.exit({
      grDevices::dev.off()
      grDevices::dev.set(measuring)
    })
    grid::grid.draw(grob)
  }
  on_device(grDevices::cairo_pdf, ".pdf")
  on_device(ragg::agg_png, ".png", units = "in", res = 300)
}

# A digest of all that a figure depends on: the results, apart from timings, and the R code.
figure_state <- function(results, code = list.files("R", full.names = TRUE)) {
  read <- c(
    file.path(results$path, paste0(result_stems, ".csv")),
    file.path(results$path, "features", sprintf("%s.csv", names(results$features))),
    file.path(results$path, c(results$run$overlays$file, results$run$maps$file)), code
  )
  run <- results$run[setdiff(names(results$run), c("seconds", "tasks"))]
  summary <- withr::local_tempfile()
  digests <- tools::md5sum(read[file.exists(read)])
  writeLines(c(digests, jsonlite::toJSON(run, digits = NA)), summary)
  unname(tools::md5sum(summary))
}
