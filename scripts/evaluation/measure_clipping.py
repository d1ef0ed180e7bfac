#!/usr/bin/env python3
"""Cut one side off the images of a directory, and count the predictions that change and are still `ok`."""

import argparse
from collections import Counter
from pathlib import Path
from random import Random

from PIL import Image

import inkmol
from inkmol.core.issues import IssueCode
from inkmol.extract.clipping import SIDES


def cut_side(image: Image.Image, side: str, fraction: float) -> Image.Image:
    """Return `image` without the `fraction` of its width or height at `side`."""
    top, right, bottom, left = (fraction * (side == other) for other in SIDES)
    width, height = image.size
    return image.crop(
        (int(left * width), int(top * height), int((1 - right) * width), int((1 - bottom) * height))
    )


def is_clipped(structure: inkmol.Structure) -> bool:
    return any(issue.code is IssueCode.CLIPPED for issue in structure.issues)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a directory of images with one whole structure each")
    parser.add_argument("--sample", type=int, default=100, help="the number of images to use (default: 100)")
    parser.add_argument("--seed", type=int, default=0, help="selects the sample (default: 0)")
    parser.add_argument("--side", choices=SIDES, default="right", help="the side to cut (default: right)")
    parser.add_argument("--fraction", type=float, default=0.2, help="how much to cut off (default: 0.2)")
    parser.add_argument("--model", help="as for `inkmol read`")
    arguments = parser.parse_args()
    reader, paths = inkmol.Reader(arguments.model), sorted(arguments.images.iterdir())
    paths, counts = Random(arguments.seed).sample(paths, min(arguments.sample, len(paths))), Counter[str]()
    for path in paths:
        image = Image.open(path).convert("L")
        whole, cut = reader.read(image), reader.read(cut_side(image, arguments.side, arguments.fraction))
        wrong = {s.smiles for s in cut if s.status is inkmol.Status.OK} - {s.smiles for s in whole}
        counts["cut, changed and ok"] += bool(wrong)
        counts["cut and reported as cut off"] += any(map(is_clipped, cut))
        counts["whole but reported as cut off"] += any(map(is_clipped, whole))
        if wrong:
            print(path.name, *wrong)
    for name, count in counts.items():
        print(f"{name}: {count} of {len(paths)}")


if __name__ == "__main__":
    main()
