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
  // Feature names are long and have no spaces: let them break after an underscore.
  show "_": mark => mark + h(0.01pt)
  block(stroke: (y: 0.6pt), small(8pt, it))
}
