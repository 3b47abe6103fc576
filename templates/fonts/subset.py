"""Make math.woff2 from Latin Modern Math: `python subset.py latinmodern-math.otf`.

Needs fonttools and brotli. The font is in Debian's fonts-lmodern and in TeX Live's lm-math.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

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


def main(source: str) -> None:
    font = TTFont(source, recalcTimestamp=False)
    adapt_to_browsers(font)
    subsetter = subset.Subsetter(subset.Options(layout_features=["dtls"], hinting=False, desubroutinize=True))
    subsetter.populate(unicodes=subset.parse_unicodes(CHARACTERS))
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):
            record.string = NAME.replace(" ", "") if record.nameID == 6 else NAME
    font["CFF "].cff.fontNames = [NAME.replace(" ", "")]
    font.flavor = "woff2"
    font.save(Path(__file__).with_name("math.woff2"))


if __name__ == "__main__":
    main(sys.argv[1])
