#!/usr/bin/env python3
"""Rebuild the renderer's fonts: small subsets of open fonts that Debian packages.

Requires fontTools, and `apt-get install` of the packages named in FONTS. The subsets are renamed, because
several of the licences reserve the original names.
"""

import argparse
import string
from collections import Counter
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

OUTPUT_DIRECTORY = Path(__file__).parents[2] / "src/inkmol/render/fonts"
LATIN_CHARACTERS = string.printable + "·½−–•′αβγδμ°×"
JAPANESE_CHARACTERS = "式化合物一般例示増感色素構造号第表中間体酸基製法実施比較及びのはをでると"
JAPANESE_CHARACTERS += "フェニルスホンテトラカボメチキシアミノ（）【】［］・－０１２３４５６７８９"

# Debian package: {font category: file names without their extension}
FONTS = {
    "fonts-liberation2": {
        "grotesque": "LiberationSans-Regular",
        "grotesque-bold": "LiberationSans-Bold",
        "roman": "LiberationSerif-Regular",
        "roman-bold": "LiberationSerif-Bold",
        "mono": "LiberationMono-Regular LiberationMono-Bold",
        "italic": "LiberationSans-Italic LiberationSerif-Italic",
    },
    "fonts-texgyre": {
        "grotesque": "texgyreheros-regular",
        "grotesque-bold": "texgyreheros-bold",
        "roman": "texgyretermes-regular",
        "roman-bold": "texgyretermes-bold",
        "sans": "texgyreheroscn-regular texgyreadventor-regular",
        "serif": "texgyrepagella-regular texgyreschola-regular texgyreschola-bold texgyrebonum-regular",
        "mono": "texgyrecursor-regular texgyrecursor-bold",
    },
    "fonts-dejavu-core": {
        "humanist": "DejaVuSans",
        "sans": "DejaVuSans-Bold",
        "serif": "DejaVuSerif",
        "mono": "DejaVuSansMono",
    },
    "fonts-dejavu-extra": {"humanist": "DejaVuSansCondensed", "sans": "DejaVuSans-ExtraLight"},
    "fonts-open-sans": {"humanist": "OpenSans-Regular", "sans": "OpenSans-Semibold"},
    "fonts-crosextra-carlito": {"sans": "Carlito-Regular Carlito-Bold"},
    "fonts-crosextra-caladea": {"serif": "Caladea-Regular"},
    "fonts-cmu": {"serif": "cmunrm", "sans": "cmunss", "mono": "cmuntt"},
    "fonts-stix": {"roman": "STIXGeneral-Regular"},
    "fonts-comic-neue": {"sans": "ComicNeue-Bold"},
    "fonts-mplus": {"japanese": "Mplus1-Regular Mplus2-Medium", "mono": "MplusCodeLatin50-Regular"},
}


def write_subset(source_path: Path, name: str, characters: str) -> None:
    """Write the `characters` of the font at `source_path` as the font `name`."""
    font = TTFont(source_path)
    subsetter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[0, 1, 4, 6, 13]))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 4, 6):  # the family, full and PostScript names
            record.string = f"inkmol-{name}"
    if "CFF " in font:
        cff = font["CFF "].cff
        cff.fontNames = [f"inkmol-{name}"]
        cff.topDictIndex[0].FullName = cff.topDictIndex[0].FamilyName = f"inkmol-{name}"
    font.save(OUTPUT_DIRECTORY / f"{name}{source_path.suffix}")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    font_paths = {path.stem: path for path in sorted(Path("/usr/share").glob("**/fonts/**/*.[ot]tf"))}
    (OUTPUT_DIRECTORY / "licences").mkdir(exist_ok=True)
    counts = Counter[str]()
    source_lines = ["Each font is a renamed subset of an open font. Its licence is in licences/.", ""]
    for package, categories in FONTS.items():
        licence = Path("/usr/share/doc", package, "copyright").read_text()
        if "common-licenses/Apache-2.0" in licence:
            licence += Path("/usr/share/common-licenses/Apache-2.0").read_text()
        (OUTPUT_DIRECTORY / "licences" / f"{package}.txt").write_text(licence)
        for category, stems in categories.items():
            for stem in stems.split():
                counts[category] += 1
                name = f"{category}_{counts[category]}"
                write_subset(
                    font_paths[stem], name, LATIN_CHARACTERS + JAPANESE_CHARACTERS * (category == "japanese")
                )
                source_lines.append(f"{name}: from {stem}, licences/{package}.txt")
    (OUTPUT_DIRECTORY / "SOURCES.txt").write_text("\n".join(source_lines) + "\n")


if __name__ == "__main__":
    main()
