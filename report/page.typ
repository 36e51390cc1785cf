#show link: set text(fill: rgb("#14507a"))
#show heading: set block(above: 1.4em, below: 0.8em)
#show figure: set block(breakable: true)
#set table(
  inset: (x: 3pt, y: 2.8pt),
  fill: (_, y) => if y == 0 { luma(230) } else if calc.even(y) { luma(247) },
)
#set table.hline(stroke: 0.5pt)
#show table.cell.where(y: 0): strong
#show table: it => {
  // Feature names are long and have no spaces: let them break between their words.
  show "_": mark => mark + h(0.01pt)
  show regex("[a-z][A-Z]"): pair => pair.text.first() + h(0.01pt) + pair.text.last()
  let rows = it.children.len() / it.columns.len()
  block(stroke: (y: 0.6pt), breakable: rows > 16, small(8pt, it))
}
// No figure or table of the Results floats into the Discussion.
#show <discussion>: it => { place.flush(); it }
