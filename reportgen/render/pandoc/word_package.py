"""What pandoc cannot put in a Word file: the paper, a header that names the key or variant, and our mark."""

import io
import re
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from reportgen.render.edition import Edition
from reportgen.render.pandoc import WORD_MARK

_OFFICE = "http://schemas.openxmlformats.org"
_HEADER_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.header+xml"
_DOCUMENT, _STYLES, _LISTS = "word/document.xml", "word/styles.xml", "word/numbering.xml"
_PAPER = {"letter": 'w:w="12240" w:h="15840"', "a4": 'w:w="11906" w:h="16838"'}  # in twentieths of a point
_MARGINS = " ".join(f'w:{side}="1440"' for side in ("top", "right", "bottom", "left"))
_BRACE = re.compile(
    r"<m:lim><m:r>(?:<m:rPr><m:sty[^>]*></m:rPr>)?<m:t>([⏟⏞])</m:t></m:r></m:lim></m:(lim\w+)>"
)
# Changes to pandoc's own styles: smaller code, so that 80 columns fit, smaller tables and centred figures.
_RESTYLED = {
    r'(w:styleId="VerbatimChar".*?<w:sz w:val=")\d+': r"\g<1>18",
    r'(w:styleId="Table".*?)<w:tblPr>': r'\1<w:rPr><w:sz w:val="20"/></w:rPr><w:tblPr>',
    r'(w:styleId="DefinitionTerm".*?<w:spacing )': r'\1w:before="200" ',
    r'(w:styleId="Figure".*?)(</w:style>)': r'\1<w:pPr><w:jc w:val="center"/></w:pPr>\2',
    r'(w:styleId="Caption".*?)(</w:pPr>)': r'\1<w:jc w:val="center"/>\2',
}


def finished(word: bytes, edition: Edition) -> bytes:
    with ZipFile(io.BytesIO(word)) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    for name in (_DOCUMENT, "word/footnotes.xml"):
        parts[name] = _with_sound_math(parts[name].decode()).encode()
    _change(parts, _DOCUMENT, r"(<w:sectPr[^>]*)/>", r"\1></w:sectPr>")
    if not edition.report.reference_doc:
        margins = f'<w:pgMar {_MARGINS} w:header="720" w:footer="720" w:gutter="0"/>'
        _change(parts, _DOCUMENT, "(?=</w:sectPr>)", f"<w:pgSz {_PAPER[edition.report.paper]}/>{margins}")
        parts[_DOCUMENT] = re.sub(
            rb"(<w:tblW [^>]*>)(?:<w:jc [^>]*>)?", rb'\1<w:jc w:val="center"/>', parts[_DOCUMENT]
        )
        # An item's mark needs room to be as wide as "(m)".
        parts[_LISTS] = parts[_LISTS].replace(b'w:hanging="360"', b'w:hanging="480"')
        for pattern, replacement in _RESTYLED.items():
            _change(parts, _STYLES, pattern, replacement)
    _drop_unused_pictures(parts)
    if edition.labels:
        _add_header(parts, " · ".join(edition.labels))
    saved = io.BytesIO()
    with ZipFile(saved, "w") as package:
        for name, content in parts.items():
            package.writestr(ZipInfo(name), content, ZIP_DEFLATED)
        # Word drops the comment when it saves, so a file that has it is one that nobody has edited.
        package.comment = " · ".join([WORD_MARK, *edition.labels]).encode()
    return saved.getvalue()


def _with_sound_math(xml: str) -> str:
    """Mend pandoc's equations.

    Older versions put a closing bracket where LibreOffice misses it, and none stretches a brace.
    """
    xml = re.sub(r"(<m:endChr [^>]*>)(<m:sepChr [^>]*>)", r"\2\1", xml)
    while brace := _BRACE.search(xml):
        depth = 1
        for tag in reversed(list(re.finditer(f"</?m:{brace[2]}>", xml[: brace.start()]))):
            if not (depth := depth + (1 if "/" in tag[0] else -1)):
                break
        side = "bot" if brace[1] == "⏟" else "top"
        look = f'<m:groupChrPr><m:chr m:val="{brace[1]}"/><m:pos m:val="{side}"/></m:groupChrPr>'
        braced = xml[tag.end() : brace.start()]
        xml = f"{xml[: tag.start()]}<m:groupChr>{look}{braced}</m:groupChr>{xml[brace.end() :]}"
    return xml


def _drop_unused_pictures(parts: dict[str, bytes]) -> None:
    """Remove the pictures that pandoc copied from the style file, which may be an old key."""
    links = b"".join(content for name, content in parts.items() if name.endswith(".rels"))
    for name in list(parts):
        if name.startswith("word/media/") and name.removeprefix("word/").encode() not in links:
            del parts[name]
            _change(parts, "[Content_Types].xml", f'<Override [^>]*"/{re.escape(name)}"[^>]*>', "")


def _add_header(parts: dict[str, bytes], words: str) -> None:
    """Put the words in each header of the style file, and add a header if it has none for ordinary pages."""
    line = f'<w:p><w:pPr><w:jc w:val="right"/></w:pPr><w:r><w:t>{escape(words)}</w:t></w:r></w:p>'
    if not re.search(rb'<w:headerReference[^>]*"default"', parts[_DOCUMENT]):
        name, relation = "header-label.xml", f"{_OFFICE}/officeDocument/2006/relationships/header"
        parts[f"word/{name}"] = f'<w:hdr xmlns:w="{_OFFICE}/wordprocessingml/2006/main"></w:hdr>'.encode()
        kind = f'<Override PartName="/word/{name}" ContentType="{_HEADER_TYPE}"/>'
        _change(parts, "[Content_Types].xml", "(?=</Types>)", kind)
        link = f'<Relationship Id="label" Type="{relation}" Target="{name}"/>'
        _change(parts, "word/_rels/document.xml.rels", "(?=</Relationships>)", link)
        _change(
            parts, _DOCUMENT, r"(<w:sectPr[^>]*>)", r'\1<w:headerReference w:type="default" r:id="label"/>'
        )
    for name in parts:
        if name.startswith("word/header"):
            parts[name] = parts[name].replace(b"</w:hdr>", f"{line}</w:hdr>".encode())


def _change(parts: dict[str, bytes], name: str, pattern: str, replacement: str) -> None:
    parts[name] = re.sub(pattern, replacement, parts[name].decode(), count=1, flags=re.DOTALL).encode()
