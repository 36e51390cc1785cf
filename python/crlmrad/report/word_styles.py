"""The report's Word template: Pandoc's, with numbered pages and lines, and a journal's tables."""

import io
import re
import subprocess
from pathlib import Path
from zipfile import ZipFile

_FONT = '<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:cs="Times New Roman"/>'
_A4 = (
    '<w:sectPr><w:footerReference w:type="default" r:id="pageNumber"/>'
    '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1247" w:right="1134" '
    'w:bottom="1247" w:left="1134" w:header="708" w:footer="708" w:gutter="0"/>'
    '<w:lnNumType w:countBy="1" w:restart="continuous"/></w:sectPr>'
)
_SCHEMAS = "http://schemas.openxmlformats.org"
_FOOTER = (
    f'<w:ftr xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"><w:p><w:pPr><w:suppressLineNumbers/>'
    '<w:jc w:val="center"/></w:pPr>'
    '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:ftr>'
)
# In each part of the document, what to replace and by what.
_EDITS = {
    "word/document.xml": (r"<w:sectPr.*</w:sectPr>", _A4),
    "word/_rels/document.xml.rels": (
        "</Relationships>",
        f'<Relationship Id="pageNumber" Type="{_SCHEMAS}/officeDocument/2006/relationships/footer"'
        ' Target="footer1.xml"/></Relationships>',
    ),
    "[Content_Types].xml": (
        "</Types>",
        '<Override PartName="/word/footer1.xml" ContentType="application/vnd.openxmlformats-'
        'officedocument.wordprocessingml.footer+xml"/></Types>',
    ),
}
_TABLE = (
    '<w:style w:type="table" w:default="1" w:styleId="Table"><w:name w:val="Table"/>'
    '<w:tblPr><w:tblBorders><w:top w:val="single" w:sz="6"/><w:bottom w:val="single" w:sz="6"/>'
    '</w:tblBorders><w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/>'
    '</w:tblCellMar></w:tblPr><w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr><w:tcPr>'
    '<w:shd w:val="clear" w:fill="E6E6E6"/></w:tcPr></w:tblStylePr></w:style>'
)


def _paragraph_style(
    name: str,
    size_pt: int,
    space_pt: tuple[int, int],
    *,
    keep: bool = False,
    bold: bool = False,
    align: str = "left",
) -> str:
    before, after = (20 * points for points in space_pt)
    return (
        f'<w:style w:type="paragraph" w:customStyle="1" w:styleId="{name}"><w:name w:val="{name}"/>'
        f'<w:basedOn w:val="Normal"/><w:pPr>{"<w:keepNext/>" * keep}'
        f'<w:spacing w:before="{before}" w:after="{after}"/><w:jc w:val="{align}"/></w:pPr>'
        f'<w:rPr>{"<w:b/>" * bold}<w:sz w:val="{2 * size_pt}"/></w:rPr></w:style>'
    )


# Pandoc sets table cells in "Compact". The rest are the styles that R/markdown.R names.
_STYLES = (
    _TABLE,
    _paragraph_style("Compact", 8, (1, 1)),
    _paragraph_style("byline", 11, (2, 4), align="center"),
    _paragraph_style("table-title", 10, (14, 4), keep=True),
    _paragraph_style("panel-title", 9, (8, 3), keep=True, bold=True),
    _paragraph_style("table-note", 8, (4, 14)),
    _paragraph_style("illustration", 10, (12, 4), keep=True, align="center"),
    _paragraph_style("figure-legend", 10, (0, 14)),
)


def write_word_styles(project: Path) -> None:
    """Write the `reference-doc` that `_quarto.yml` names, inside the Quarto project `project`."""
    command = ["quarto", "pandoc", "--print-default-data-file", "reference.docx"]
    default = subprocess.run(command, check=True, capture_output=True).stdout
    with (
        ZipFile(io.BytesIO(default)) as source,
        ZipFile(project / "report" / "word-styles.docx", "w") as target,
    ):
        for name in source.namelist():
            content = source.read(name)
            if name == "word/styles.xml":
                content = _restyled(content.decode()).encode()
            if name in _EDITS:
                content = re.sub(*_EDITS[name], content.decode(), flags=re.S).encode()
            target.writestr(name, content)
        target.writestr("word/footer1.xml", _FOOTER)


def _restyled(styles: str) -> str:
    replaced = r'<w:style [^>]*w:styleId="(Table|Compact)".*?</w:style>'
    styles = re.sub(r"<w:rFonts [^>]*Theme[^>]*/>", _FONT, re.sub(replaced, "", styles, flags=re.S))
    return styles.replace("</w:styles>", "".join(_STYLES) + "</w:styles>")
