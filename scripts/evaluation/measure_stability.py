#!/usr/bin/env python3
"""Count the predictions that change when the images of a directory are rescaled, padded or saved as JPEG."""

import argparse
import io
from collections import Counter
from pathlib import Path
from random import Random

from PIL import Image, ImageOps

import inkmol


def compress_jpeg(image: Image.Image) -> Image.Image:
    image.save(buffer := io.BytesIO(), "JPEG", quality=75)
    return Image.open(buffer)


PERTURBATIONS = {
    "rescaled by 0.7": lambda image: ImageOps.scale(image, 0.7, Image.Resampling.LANCZOS),
    "rescaled by 1.5": lambda image: ImageOps.scale(image, 1.5, Image.Resampling.LANCZOS),
    "padded": lambda image: ImageOps.expand(image, (37, 61, 150, 90), "white"),
    "JPEG": compress_jpeg,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a directory of images")
    parser.add_argument("--sample", type=int, default=500, help="the number of images to use (default: 500)")
    parser.add_argument("--model", help="as for `inkmol read`")
    arguments = parser.parse_args()
    reader, paths = inkmol.Reader(arguments.model), sorted(arguments.images.iterdir())
    paths, change_counts = Random(0).sample(paths, min(arguments.sample, len(paths))), Counter[str]()
    for path in paths:
        image = Image.open(path).convert("L")
        original = [structure.smiles for structure in reader.read(image)]
        for name, perturb_image in PERTURBATIONS.items():
            perturbed = [structure.smiles for structure in reader.read(perturb_image(image))]
            if perturbed != original:
                change_counts[name] += 1
                print(path.name, name, original, perturbed, sep="\t")
    for name in PERTURBATIONS:
        print(f"{name}: {100 * change_counts[name] / len(paths):.1f}% of {len(paths)} changed")


if __name__ == "__main__":
    main()
