"""The two thumbnails of a report entry, a crop and a redrawing, with matching size and orientation."""

import base64
import io
from collections.abc import Callable
from typing import Any, TypedDict

from PIL import Image
from rdkit import rdBase

from inkmol.chem import OK_CONFIDENCE, Structure
from inkmol.chem.reaction import Reaction
from inkmol.write.reports.subjects import REACTIONS, STRUCTURES

MIN_REDRAWING_SIZE_PX = 240, 160
MAX_UPSCALE_FACTOR = 2
PALETTE_SIZE = 32
JPEG_THRESHOLD_BYTES = 24_000  # a larger PNG is seldom line art, so JPEG is tried too
HIGHLIGHT_RGB = (1.0, 0.78, 0.42)  # orange, as in overlays


class EncodedImage(TypedDict):
    media_type: str
    base64: str
    width: int
    height: int


def render_entry_images(result: Structure | Reaction) -> tuple[EncodedImage | None, EncodedImage | None]:
    """Return the crop of `result`, and its redrawing; each is None if it is unavailable."""
    max_size = (REACTIONS if isinstance(result, Reaction) else STRUCTURES).max_image_size_px
    crop = (source := result.crop) and _make_thumbnail(source, max_size)
    if isinstance(result, Reaction):
        redrawing = _draw_reaction(result, max_size)
    else:  # an enumerated compound is larger than the scaffold in its crop
        redrawing = _draw_molecule(result, max_size if crop is None or result.parent else crop.size)
    return _encode_image(crop), _encode_image(redrawing)


def _make_thumbnail(image: Image.Image, max_size: tuple[int, int]) -> Image.Image:
    scale = min(max_size[0] / image.width, max_size[1] / image.height, MAX_UPSCALE_FACTOR)
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.HAMMING, reducing_gap=3)


def _draw_molecule(structure: Structure, size: tuple[int, int]) -> Image.Image | None:
    uncertain_atoms, uncertain_bonds = (
        [index for index, confidence in enumerate(confidences) if confidence < OK_CONFIDENCE]
        for confidences in (structure.atom_confidence, structure.bond_confidence)
    )

    def draw_on(canvas: Any) -> None:
        from rdkit.Chem.Draw import rdMolDraw2D

        canvas.drawOptions().prepareMolsBeforeDrawing = False
        mol = rdMolDraw2D.PrepareMolForDrawing(structure.mol, addChiralHs=False)
        canvas.DrawMolecule(mol, highlightAtoms=uncertain_atoms, highlightBonds=uncertain_bonds)

    return None if structure.mol is None else _render_drawing(draw_on, size)


def _draw_reaction(reaction: Reaction, size: tuple[int, int]) -> Image.Image | None:
    rxn = reaction.rxn
    return None if rxn is None else _render_drawing(lambda canvas: canvas.DrawReaction(rxn), size)


def _render_drawing(draw_on: Callable[[Any], None], size: tuple[int, int]) -> Image.Image | None:
    """Return a canvas of `size` pixels after `draw_on` it, or None if RDKit fails."""
    from rdkit.Chem.Draw import rdMolDraw2D

    canvas = rdMolDraw2D.MolDraw2DCairo(*map(max, size, MIN_REDRAWING_SIZE_PX))
    options = canvas.drawOptions()
    options.includeMetadata = False
    options.useBWAtomPalette()  # colour is reserved for low confidence
    options.setHighlightColour(HIGHLIGHT_RGB)
    options.highlightRadius = 0.4
    options.fixedBondLength = 60  # an upper bound, which only small molecules attain
    options.minFontSize = 9
    try:
        with rdBase.BlockLogs():
            draw_on(canvas)
    except (ValueError, RuntimeError):  # the row is still written, without a redrawing
        return None
    canvas.FinishDrawing()
    return Image.open(io.BytesIO(canvas.GetDrawingText()))


def _encode_image(image: Image.Image | None) -> EncodedImage | None:
    if image is None:
        return None
    image = image.convert("RGB")
    buffers = {"image/png": io.BytesIO()}
    image.quantize(PALETTE_SIZE, Image.Quantize.FASTOCTREE).save(buffers["image/png"], "PNG")
    if buffers["image/png"].tell() > JPEG_THRESHOLD_BYTES:
        image.save(buffers.setdefault("image/jpeg", io.BytesIO()), "JPEG", quality=70)
    media_type = min(buffers, key=lambda candidate: buffers[candidate].tell())
    data = base64.b64encode(buffers[media_type].getvalue()).decode()
    return EncodedImage(media_type=media_type, base64=data, width=image.width, height=image.height)
