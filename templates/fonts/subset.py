"""Make the math fonts from Latin Modern Math: `python subset.py latinmodern-math.otf`.

Needs fonttools and brotli. The font is in Debian's fonts-lmodern and in TeX Live's lm-math.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fontTools import subset
from fontTools.otlLib.builder import buildCoverage
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables import otTables

FOLDER = Path(__file__).parent
# The GUST licence asks that a changed font take another name.
NAME = "Handout Math"
CHARACTERS = ",".join(
    [
        "20-7E,A0-FF,131,237",  # Latin
        "2C6-2DD,300-33F,20D0-20EF",  # accents
        "391-3F5",  # Greek
        "2010-2064,2100-214F",  # punctuation and letter-like symbols
        "2190-2199,21A6,21A9-21AA,21C0,21CC,21CF-21D5,21DD,27F5-27FC",  # arrows
        "2200-222D,2234-22A5,22BA,22C0-22C6,22EE-22F1,2A00-2A02,2A7D-2A7E,2AAF-2AB0,2AEB,27C2",  # operators
        "2308-230B,239B-23AD,23B4-23B7,23DC-23DF,27E6-27E9",  # fences
        "25A0-25A1,25B3,25CB,25EF,25FB,2605,2713",  # shapes
        "1D400-1D4B5,1D538-1D56B,1D5A0-1D5D3",  # bold, italic, both, script capitals, blackboard, sans
        "1D6A4-1D755,1D7CE-1D7E1",  # bold and italic Greek; bold and blackboard digits
    ]
)
# Enough for most pages of statistics, in less than half the bytes.
COMMON = ",".join(
    [
        "20-7E,A0-FF,131,237,2C6,2D9,2DC",  # Latin, hats and tildes
        "391-3C9,3D5,3F5",  # Greek
        "2013,2016,2019,2026,2032-2033,203E,2061-2064,210E,2113,211D,2192,21D2,23DF",
        "2202,2208,220F,2211-2212,2217,221A,221D-221E,2223,223C,2248,2260,2264-2265,22A4-22A5,22C5,22EE-22F1",
        "1D400-1D467,1D6A4-1D6A5,1D6BA,1D6FC-1D71B,1D736-1D755,1D7CE-1D7CF",  # bold and italic
    ]
)
ACCENTS = "ˆ˜ˇ¯˙¨˘´`˚"
ACCENT_GAP = 70  # between an accent and what is under it, in thousandths of an em
# Chromium reads no more than 20 sizes of a glyph. These reach 17 em, nearly a line of a phone.
WIDTHS = [round(800 * 1.175**step) for step in range(20)]


def adapt_to_browsers(font: TTFont) -> None:
    """Get from a browser's simpler rules what TeX gets from its own."""
    # A prime is always set as a superscript, so it needs the large, low glyph made for that.
    for table in font["cmap"].tables:
        for code in range(0x2032, 0x2035):
            if code in table.cmap:
                table.cmap[code] = table.cmap[code].removesuffix(".st") + ".st"
    # TeX hangs scripts from the edges of a large base only; browsers do so for every letter.
    constants = font["MATH"].table.MathConstants
    constants.SubscriptBaselineDropMin.Value = 0
    constants.SuperscriptBaselineDropMax.Value = 390
    # At screen sizes the bar of a root otherwise touches what is under it.
    constants.RadicalVerticalGap.Value = 110


def lower_accents(font: TTFont) -> None:
    """WebKit stands an accent's baseline on top of the letter, so the blank under the accent has to go."""
    for name in map(font.getBestCmap().get, map(ord, ACCENTS)):
        left, _, right, _ = bounds(font, name)
        copy_glyph(font, name, name, left, right, font["hmtx"][name][0], ACCENT_GAP)


def widen_accents(font: TTFont) -> None:
    """Let hats, tildes and bars span a phrase. The font's own stop at 2 em, and Chromium misplaces them."""
    hats, tildes = {}, {}
    for step, width in enumerate(WIDTHS):
        hats[draw_hat(font, width, rise=130 + 13 * step)] = width
        model = f"tildecomb.h{min(step + 2, 7)}"
        tildes[copy_glyph(font, model, f"tilde.w{width}", 40, width - 40, width, ACCENT_GAP)] = width
    let_stretch(font, "circumflex", hats)
    let_stretch(font, "tilde", tildes)
    copy_glyph(font, "underscore", "overline", 0, 333, 333, ACCENT_GAP + 40)
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord("‾")] = "overline"
    for name in ("overline", "underscore"):
        bottom = round(bounds(font, name)[1])
        short = {copy_glyph(font, name, f"{name}.w{w}", 0, w, w, bottom): w for w in range(400, 1000, 70)}
        let_stretch(font, name, short).GlyphAssembly = repeating(name, 333)


def bounds(font: TTFont, name: str) -> tuple[float, float, float, float]:
    pen = BoundsPen(None)
    font.getGlyphSet()[name].draw(pen)
    return pen.bounds


def copy_glyph(
    font: TTFont, model: str, name: str, left: float, right: float, width: int, bottom: int
) -> str:
    """Make `name` from `model`, stretched and moved so that its ink has these three edges."""
    old_left, old_bottom, old_right, _ = bounds(font, model)
    scale = (right - left) / (old_right - old_left)
    matrix = (scale, 0, 0, 1, left - scale * old_left, bottom - old_bottom)
    with drawing(font, name, width, left) as pen:
        font.getGlyphSet()[model].draw(TransformPen(pen, matrix))
    return name


def draw_hat(font: TTFont, width: int, rise: int) -> str:
    """A longer hat rises higher, or it would pass for a bar, which means something else."""
    name, left, middle, right = f"circumflex.w{width}", 40, width // 2, width - 40
    with drawing(font, name, width, left) as pen:
        pen.moveTo((left, ACCENT_GAP))
        for x, y in [(middle, rise), (right, 0), (right, 28), (middle, rise + 58), (left, 28)]:
            pen.lineTo((x, ACCENT_GAP + y))
        pen.closePath()
    return name


@contextmanager
def drawing(font: TTFont, name: str, width: int, left: float) -> Iterator[T2CharStringPen]:
    """What the pen draws becomes the glyph `name`."""
    top = font["CFF "].cff[0]
    pen = T2CharStringPen(width - top.Private.nominalWidthX, None)
    yield pen
    if name not in top.CharStrings:
        top.CharStrings.charStrings[name] = len(top.CharStrings.charStringsIndex)
        top.CharStrings.charStringsIndex.append(None)
        top.charset = [*top.charset, name]
        font.setGlyphOrder(top.charset)
    top.CharStrings[name] = pen.getCharString(top.Private, top.GlobalSubrs)
    font["hmtx"][name] = (width, round(left))


def let_stretch(font: TTFont, name: str, sizes: dict[str, int]) -> otTables.MathGlyphConstruction:
    table = font["MATH"].table.MathVariants
    by_glyph = dict(zip(table.HorizGlyphCoverage.glyphs, table.HorizGlyphConstruction, strict=True))
    variants = [
        record("MathGlyphVariantRecord", VariantGlyph=g, AdvanceMeasurement=w) for g, w in sizes.items()
    ]
    by_glyph[name] = record("MathGlyphConstruction", MathGlyphVariantRecord=variants, GlyphAssembly=None)
    table.HorizGlyphCoverage = buildCoverage(by_glyph, font.getReverseGlyphMap())
    table.HorizGlyphConstruction = [by_glyph[glyph] for glyph in table.HorizGlyphCoverage.glyphs]
    return by_glyph[name]


def repeating(name: str, width: int) -> otTables.GlyphAssembly:
    """A line of any length: a start, a middle that repeats and an end, all the same glyph."""
    lengths = {"StartConnectorLength": width, "EndConnectorLength": width, "FullAdvance": width}
    parts = [record("GlyphPartRecord", glyph=name, PartFlags=repeats, **lengths) for repeats in (0, 1, 0)]
    no_correction = record("MathValueRecord", Value=0, DeviceTable=None)
    return record("GlyphAssembly", ItalicsCorrection=no_correction, PartRecords=parts)


def record(kind: str, **fields: object) -> otTables.BaseTable:
    made = getattr(otTables, kind)()
    vars(made).update(fields)
    return made


def save_part(font: TTFont, characters: str, file: Path) -> None:
    subsetter = subset.Subsetter(subset.Options(layout_features=["dtls"], hinting=False, desubroutinize=True))
    subsetter.populate(unicodes=subset.parse_unicodes(characters))
    subsetter.subset(font)
    font.save(file)


def main(source: str) -> None:
    font = TTFont(source, recalcTimestamp=False)
    font.ensureDecompiled()  # before any glyph is added
    adapt_to_browsers(font)
    lower_accents(font)
    widen_accents(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):
            record.string = NAME.replace(" ", "") if record.nameID == 6 else NAME
    font["CFF "].cff.fontNames = [NAME.replace(" ", "")]
    font.flavor = "woff2"
    save_part(font, CHARACTERS, FOLDER / "math.woff2")
    common = TTFont(FOLDER / "math.woff2", recalcTimestamp=False)
    save_part(common, COMMON, FOLDER / "common.woff2")
    (FOLDER / "common.txt").write_text("".join(map(chr, sorted(common.getBestCmap()))) + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
