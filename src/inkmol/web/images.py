"""Encodes images as data URLs for the page, and decodes those that it sends back."""

import base64

from inkmol.core.arrays import Pixels
from inkmol.imaging.encoding import encode_image
from inkmol.load import Page, load_pages

MAX_LINE_ART_BYTES = 1_500_000  # a larger PNG is probably a photograph, so JPEG is tried too
MAX_JPEG_SIDE_PX = 65_000


def make_data_url(data: bytes, media_type: str) -> str:
    """Return a base64 `data:` URL that contains `data` and declares `media_type`."""
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def to_image_url(image: Pixels) -> str:
    """Return `image` as a data URL: PNG, or JPEG if the PNG is large and the JPEG smaller."""
    png = encode_image(image, ".png")
    should_try_jpeg = len(png) > MAX_LINE_ART_BYTES and max(image.shape) < MAX_JPEG_SIDE_PX
    if should_try_jpeg and len(jpeg := encode_image(image, ".jpg")) < len(png):
        return make_data_url(jpeg, "image/jpeg")
    return make_data_url(png, "image/png")


def load_image_url(url: str | None) -> Page:
    """Load the image in the data URL `url`. Raises ValueError if it is None or cannot be decoded."""
    if url is None:
        raise ValueError("this request needs the structure's image in the field `picture`")
    return next(load_pages(base64.b64decode(url.partition(",")[2])))
