"""The `.pictures` file: a run's real images with their drawings, for training on a machine without RDKit.

It is a safetensors file with one PNG per image, keyed by index. The metadata entry "truths" is a JSON list of
each image's drawing and bond length.
"""

import io
import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from inkmol.core.drawing import Drawing
from inkmol.nets.tensors import read_tensors, write_tensors
from inkmol.render.picture import RenderedImage

ARCHIVE_SUFFIX = ".pictures"


def save_image_archive(images: Sequence[RenderedImage], path: Path) -> None:
    """Write `images` to `path`, atomically."""
    pngs = (cv2.imencode(".png", image.ink, (cv2.IMWRITE_PNG_COMPRESSION, 6))[1] for image in images)
    tensors = {str(index): torch.from_numpy(png) for index, png in enumerate(pngs)}
    ground_truths = [(image.drawing.to_dict(), image.bond_length) for image in images]
    write_tensors(tensors, path, truths=json.dumps(ground_truths))


def load_image_archive(path: Path) -> list[RenderedImage]:
    """Return the images in `path`. Raise ValueError if the file is missing or corrupt."""
    images = []
    try:
        pngs, metadata = read_tensors(path)
        for index, (drawing, bond_length) in enumerate(json.loads(metadata["truths"])):
            ink = np.array(Image.open(io.BytesIO(pngs[str(index)].numpy().tobytes())))
            images.append(RenderedImage(ink, Drawing.from_dict(drawing), bond_length))
    except (ValueError, KeyError, OSError) as error:
        raise ValueError(f"cannot read the images in {path}: {error.__cause__ or error}") from error
    return images
