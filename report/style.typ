// The styles that `styled()` in R/markdown.R names.
#let small(size, body) = { set text(size: size); set par(justify: false); body }
#let byline(body) = align(center, body)
#let table-title(body) = block(sticky: true, above: 1.8em, below: 0.7em, small(9.5pt, body))
#let panel-title(body) = block(sticky: true, above: 1em, below: 0.5em, small(8.5pt, strong(body)))
#let table-note(body) = block(above: 0.6em, below: 1.8em, small(8pt, body))
#let figure-legend(body) = block(above: 0.8em, width: 100%, align(left, small(9.5pt, body)))
// In the main text an exhibit that fits a page floats, so that the text fills the page before it.
#let floating(body) = context {
  let whole = block(width: 100%, above: 1.6em, below: 1.6em, align(left, body))
  let in-main = query(selector(<supplement>).after(here())).len() > 0
  let fits = measure(block(width: 17cm, body)).height < 24cm
  if in-main and fits { place(auto, float: true, clearance: 1.6em, whole) } else { whole }
}
#let illustration(body) = floating(block(breakable: false, width: 100%, align(center, body)))
#let absent(body) = block(above: 1.2em, below: 1.2em, small(9.5pt, body))

#set text(hyphenate: false)
// Set here, not in the body, where a change to the page would leave the title on one of its own.
#set page(header: context if query(<synthetic>).len() > 0 {
  align(center, text(size: 8pt, fill: rgb("#a33"))[SYNTHETIC DATA])
})
