"""Encodes images with OpenCV's defaults, which are several times faster than Pillow's."""

import cv2

from inkmol.core.arrays import Pixels


def encode_image(image: Pixels, extension: str = ".png") -> bytes:
    """Encode the grey or RGB `image` in the format of `extension`."""
    return cv2.imencode(extension, image if image.ndim == 2 else image[..., ::-1])[1].tobytes()
