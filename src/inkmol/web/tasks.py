"""Tasks for the worker processes. Each takes the worker's reader, and raises ValueError for bad input."""

from dataclasses import replace

import cv2

from inkmol.chem import Status
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import AffineTransform, Box
from inkmol.imaging.pyramid import rotate_sample
from inkmol.load import count_pages
from inkmol.reader import Reader
from inkmol.recognise.protocol import SupportsAlternatives
from inkmol.web import schema
from inkmol.web.editing.edits import apply_edit
from inkmol.web.images import load_image_url, to_image_url
from inkmol.web.neighbours import erase_neighbours
from inkmol.web.review_items import make_review_item
from inkmol.web.revisions import apply_details, confirm_revision, make_edited_revision, parse_drawing
from inkmol.write import to_record

MAX_ALTERNATIVES = 4


def count_file_pages(_: Reader, data: bytes, password: str | None) -> int | None:
    """Return the page count of the file `data`, or None for a single-page format.

    `password` opens an encrypted PDF. Raises LoadError if the file cannot be opened.
    """
    return count_pages(data, password)


def read_box(reader: Reader, request: schema.BoxRequest) -> schema.ReviewItem:
    """Read everything in the box of `request` as one structure, with the recogniser of `reader`.

    Raises ValueError if the box is blank or recognition fails.
    """
    page, (rows, columns) = load_image_url(request.picture), Box.from_corners(*request.corners).to_slices()
    ink, image = page.ink[rows, columns], page.image[rows, columns]
    if not ink.any():
        raise ValueError("the box is blank")
    structure = reader.recogniser.recognise(ink)
    if structure.status is Status.ERROR:
        raise ValueError(structure.message)
    item = make_review_item(replace(structure, box=None), image, AffineTransform(), reader.abbreviations)
    # The record's box is in the page's own units, which are points for a PDF.
    crop_to_pixels = AffineTransform(complex(columns.start, rows.start))
    box = crop_to_pixels.transform_box(structure.box or Box(0, 0, *ink.shape[::-1]))
    box = AffineTransform.from_scale(*request.scale).inverse.transform_box(box)
    structure = replace(structure, box=Box(*(round(side, 2) for side in box)), model=reader.name)
    structure = replace(structure, file=request.file, page=request.page, index=request.index)
    item.revision.record = to_record(structure)
    return item


def correct_item(reader: Reader, request: schema.EditRequest) -> schema.Revision:
    """Return the revision that results from the edit or confirmation in `request`.

    `reader` supplies the abbreviations. Raises ValueError if there is no drawing to edit, the edit's index is
    out of range, or there is no valid molecule to confirm.
    """
    if isinstance(request.edit, schema.Confirm):
        return confirm_revision(request.revision, reader.abbreviations)
    if isinstance(request.edit, schema.SetDetails):
        return apply_details(request.revision, request.edit, reader.abbreviations)
    if (drawing := parse_drawing(request.revision)) is None:
        raise ValueError("this structure has no drawing to correct")
    drawing = apply_edit(drawing, request.edit, lambda: load_image_url(request.picture).ink)
    return make_edited_revision(drawing, request.revision.record, reader.abbreviations)


def predict_alternatives(reader: Reader, item: schema.ItemRequest) -> list[schema.RenderedRevision]:
    """Return the most probable molecules for the image of `item`, except its own, as edited revisions.

    The list is empty if the recogniser of `reader` does not support alternatives.
    """
    if not isinstance(reader.recogniser, SupportsAlternatives):
        return []
    ink, record = load_image_url(item.picture).ink, item.revision.record
    ink = erase_neighbours(ink, parse_drawing(item.revision) or Drawing(), is_complete=False)
    structures = reader.recogniser.predict_alternatives(ink, MAX_ALTERNATIVES + 1, is_upright=True)
    drawings = [s.drawing for s in structures if s.drawing and s.cxsmiles != record["cxsmiles"]]
    return [make_edited_revision(d, record, reader.abbreviations) for d in drawings[:MAX_ALTERNATIVES]]


def rotate_item(reader: Reader, item: schema.ItemRequest) -> schema.ReviewItem:
    """Rotate `item` by 90° clockwise and recognise it with `reader`, without the search for a rotation.

    That search can take the characters of an unfamiliar font for upside down.
    """
    page, recogniser = load_image_url(item.picture), reader.recogniser
    ink, drawing = rotate_sample(page.ink, parse_drawing(item.revision) or Drawing(), -1)
    if isinstance(recogniser, SupportsAlternatives):
        ink = erase_neighbours(ink, drawing, is_complete=False)
        drawing = recogniser.recognise(ink, is_upright=True).drawing or Drawing()
    url = to_image_url(cv2.rotate(page.image, cv2.ROTATE_90_CLOCKWISE))
    revision = make_edited_revision(drawing, item.revision.record, reader.abbreviations)
    return schema.ReviewItem(picture=url, width=ink.shape[1], height=ink.shape[0], revision=revision)
