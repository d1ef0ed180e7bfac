"""Pseudo-labels for the graph model: structures in real documents whose predictions are consistent."""

import logging
from collections.abc import Sequence
from pathlib import Path

from inkmol.chem import Status, Structure
from inkmol.imaging.pyramid import rescale_ink, rotate_sample
from inkmol.load import Page
from inkmol.reader import Reader
from inkmol.render.picture import RenderedImage
from inkmol.train.graph.labelled import make_training_image
from inkmol.train.images import iter_input_files

SECOND_SCALE = 0.8
CROP_MARGIN_PX = 3

log = logging.getLogger(__name__)


def load_pseudo_labelled_images(sources: Sequence[Path], model: Path) -> list[RenderedImage]:
    """Return the structures in `sources` that `model` predicts as `ok`, identically in three passes.

    The passes are on the page, on the structure's crop, and on that crop at SECOND_SCALE. `sources` are
    images, PDFs or directories. Raises OSError if one is missing; an unreadable page is logged and skipped.
    """
    reader, candidates = Reader(model), []
    for path in iter_input_files(sources):
        for page, structures in reader.read_pages(path):
            if page is None:
                log.warning("Skipping page %d of %s: %s", structures[0].page, path, structures[0].message)
            else:
                confident = (s for s in structures if s.status is Status.OK and not s.parent)
                candidates += [_verify_structure(reader, page, structure) for structure in confident]
    images = list(filter(None, candidates))
    log.info("Pseudo-labelled %d of %d confident structures", len(images), len(candidates))
    return images


def _verify_structure(reader: Reader, page: Page, structure: Structure) -> RenderedImage | None:
    """Predict again from the crop alone, so that the drawing accounts for all of the crop's foreground."""
    assert structure.box
    scales = page.ink_scale * 2
    x, y, width, height = (round(value * scale) for value, scale in zip(structure.box, scales, strict=True))
    left, top = max(0, x - CROP_MARGIN_PX), max(0, y - CROP_MARGIN_PX)
    ink = page.ink[top : y + height + CROP_MARGIN_PX, left : x + width + CROP_MARGIN_PX].copy()
    first, second = map(reader.recogniser.recognise, (ink, rescale_ink(ink, SECOND_SCALE)))
    is_consistent = first.cxsmiles == second.cxsmiles == structure.cxsmiles
    if first.drawing and is_consistent and first.status is second.status is Status.OK:
        return make_training_image(*rotate_sample(ink, first.drawing, -first.turn))
    return None
