#!/usr/bin/env python3
"""Crop the boxes that a table lists from PDFs, and write them as a labelled directory.

    python scripts/evaluation/make_crop_set.py pdfs benchmarks/journal-crops.csv journal
    inkmol evaluate journal

The images keep their colour. A label with variables gets no InChI.
"""

import argparse
import csv
import sys
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from inkmol.chem.export import to_inchi
from inkmol.core.table import stream_table

POINTS_PER_INCH = 72
BOX_COLUMNS = ("x", "y", "width", "height")


def render_crop(directory: Path, row: dict[str, str], dpi: int) -> Image.Image:
    """Render the box of `row`, which is in points from the top left corner of its page, at `dpi`."""
    x, y, width, height = (float(row[column]) for column in BOX_COLUMNS)
    with pdfium.PdfDocument(directory / row["file"]) as document:
        page = document[int(row["page"]) - 1]
        margins = x, page.get_height() - y - height, page.get_width() - x - width, y
        image: Image.Image = page.render(scale=dpi / POINTS_PER_INCH, crop=margins).to_pil()
        return image.convert("RGB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=Path, help="the directory of the PDFs")
    parser.add_argument("crops", type=Path, help="a table of file, page, x, y, width, height and smiles")
    parser.add_argument("output", type=Path, help="the labelled directory to create")
    parser.add_argument("--dpi", type=int, default=150, help="the resolution (default: 150)")
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} already exists")
    if arguments.dpi <= 0:
        parser.error(f"--dpi must be positive, not {arguments.dpi}")
    try:
        rows = [row for _, row in stream_table(arguments.crops, ("file", "page", *BOX_COLUMNS, "smiles"))]
    except ValueError as error:
        parser.error(str(error))
    pdf_names = sorted({row["file"] for row in rows})
    if missing := [name for name in pdf_names if not (arguments.directory / name).is_file()]:
        parser.error(f"{arguments.directory} lacks {', '.join(missing)}")

    (arguments.output / "images").mkdir(parents=True)
    with (arguments.output / "labels.csv").open("w", newline="", encoding="utf-8") as labels_file:
        writer = csv.writer(labels_file, lineterminator="\n")
        writer.writerow(("file", "smiles", "inchi"))
        for row_number, row in enumerate(rows, 1):
            file_name = f"images/{row_number:02}-{Path(row['file']).stem}-p{row['page']}.png"
            render_crop(arguments.directory, row, arguments.dpi).save(arguments.output / file_name)
            writer.writerow((file_name, row["smiles"], to_inchi(row["smiles"])))
    print(f"{arguments.output}: {len(rows)} images", file=sys.stderr)


if __name__ == "__main__":
    main()
