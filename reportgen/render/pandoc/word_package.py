"""What pandoc cannot put in a Word file: a header that names the key or variant, and our mark."""

import io
import re
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from reportgen.render.edition import Edition
from reportgen.render.pandoc import WORD_MARK

_OFFICE = "http://schemas.openxmlformats.org"
_HEADER_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.header+xml"
_DOCUMENT, _STYLES = "word/document.xml", "word/styles.xml"
# Changes to pandoc's own styles: smaller code, so that 80 columns fit, and smaller, centred tables.
_RESTYLED = {
    r'(w:styleId="VerbatimChar".*?<w:sz w:val=")\d+': r"\g<1>18",
    r'(w:styleId="Table".*?)<w:tblPr>': r'\1<w:rPr><w:sz w:val="20"/></w:rPr><w:tblPr><w:jc w:val="center"/>',
    r'(w:styleId="DefinitionTerm".*?<w:spacing )': r'\1w:before="200" ',
    r'(w:styleId="Figure".*?)(</w:style>)': r'\1<w:pPr><w:jc w:val="center"/></w:pPr>\2',
    r'(w:styleId="Caption".*?)(</w:pPr>)': r'\1<w:jc w:val="center"/>\2',
}


def finished(word: bytes, edition: Edition) -> bytes:
    with ZipFile(io.BytesIO(word)) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    if not edition.report.reference_doc:
        for pattern, replacement in _RESTYLED.items():
            _change(parts, _STYLES, pattern, replacement)
    if edition.labels:
        _add_header(parts, " · ".join(edition.labels))
    saved = io.BytesIO()
    with ZipFile(saved, "w") as package:
        for name, content in parts.items():
            package.writestr(ZipInfo(name), content, ZIP_DEFLATED)
        # Word drops the comment when it saves, so a file that has it is one that nobody has edited.
        package.comment = " · ".join([WORD_MARK, *edition.labels]).encode()
    return saved.getvalue()


def _add_header(parts: dict[str, bytes], words: str) -> None:
    """In each header that the style file has, and in one of our own if it has none for ordinary pages."""
    line = f'<w:p><w:pPr><w:jc w:val="right"/></w:pPr><w:r><w:t>{escape(words)}</w:t></w:r></w:p>'
    if not re.search(rb'<w:headerReference[^>]*"default"', parts[_DOCUMENT]):
        name, relation = "header-label.xml", f"{_OFFICE}/officeDocument/2006/relationships/header"
        parts[f"word/{name}"] = f'<w:hdr xmlns:w="{_OFFICE}/wordprocessingml/2006/main"></w:hdr>'.encode()
        kind = f'<Override PartName="/word/{name}" ContentType="{_HEADER_TYPE}"/>'
        _change(parts, "[Content_Types].xml", "(?=</Types>)", kind)
        link = f'<Relationship Id="label" Type="{relation}" Target="{name}"/>'
        _change(parts, "word/_rels/document.xml.rels", "(?=</Relationships>)", link)
        _change(parts, _DOCUMENT, r"(<w:sectPr[^>]*)/>", r"\1></w:sectPr>")
        _change(
            parts, _DOCUMENT, r"(<w:sectPr[^>]*>)", r'\1<w:headerReference w:type="default" r:id="label"/>'
        )
    for name in parts:
        if name.startswith("word/header"):
            parts[name] = parts[name].replace(b"</w:hdr>", f"{line}</w:hdr>".encode())


def _change(parts: dict[str, bytes], name: str, pattern: str, replacement: str) -> None:
    parts[name] = re.sub(pattern, replacement, parts[name].decode(), count=1, flags=re.DOTALL).encode()
