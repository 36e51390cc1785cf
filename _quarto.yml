project:
  render: [analysis.qmd]
  # Brings the results up to date first. See docs/manuscript.md for CRLMRAD_STUDY.
  pre-render: report/refresh.py

lang: en-GB
# The text holds no HTML, and looking for some takes Pandoc three quarters of its reading time.
from: markdown-raw_html-native_spans-native_divs
# R/report.R adds a study's own references to these, and sets its own style.
bibliography: report/references.bib
csl: report/numbered.csl
link-citations: true
execute:
  echo: false
  output: asis

format:
  html:
    output-file: report.html
    embed-resources: true
    minimal: true
    theme: none
    # The other choices fetch a script from the web.
    html-math-method: mathml
    css: report/style.css
    section-divs: true
    toc: true
    toc-depth: 2
    format-links: false
  docx:
    output-file: report.docx
    reference-doc: report/word-styles.docx
  typst:
    output-file: report.pdf
    citeproc: true
    papersize: a4
    margin: {x: 2cm, y: 2.2cm}
    fontsize: 10.5pt
    include-in-header: report/style.typ
    include-before-body: report/page.typ
