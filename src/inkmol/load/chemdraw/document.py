"""Loads a CDX document as a page with exact content."""

import math
import re
import statistics
import struct
from collections.abc import Iterator
from dataclasses import replace

from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.text import TextSpan
from inkmol.load.chemdraw.fragments import list_bonds, read_fragment
from inkmol.load.chemdraw.graphics import find_arrows, find_plus_signs
from inkmol.load.chemdraw.objects import CdxObject, Tag, parse_cdx
from inkmol.load.chemdraw.preview import draw_preview
from inkmol.load.chemdraw.substances import build_structures
from inkmol.load.limits import MAX_CDX_FRAGMENTS, MAX_WORKING_PIXELS, LoadError, TooLargeError
from inkmol.load.page import ExactContent, Page

DEFAULT_BOND_LENGTH_POINTS = 14.4
BOND_LENGTH_PX = 48
NODE_MARGIN_BONDS = 0.15
LETTER_WIDTH_BONDS, LINE_HEIGHT_BONDS = 0.35, 0.7  # for text without a stored box


def load_cdx(data: bytes) -> Page:
    """Return the CDX document in `data` as a page whose units are points. Raises LoadError."""
    try:
        return _make_page(parse_cdx(data))
    except struct.error as error:
        raise LoadError("the ChemDraw object is broken or truncated") from error


def _make_page(document: CdxObject) -> Page:
    objects = list(document.iter_descendants(Tag.NODE, Tag.BOND, Tag.OBJECT_TAG))
    drawn = [item for item in objects if item.tag == Tag.FRAGMENT and item.get_children(Tag.NODE)]
    if len(drawn) > MAX_CDX_FRAGMENTS:
        raise TooLargeError(f"the ChemDraw object has over {MAX_CDX_FRAGMENTS:,} fragments")
    lengths = [abs(end - begin) for item in drawn for _, begin, end in list_bonds(item) if end != begin]
    bond_length = statistics.median(lengths or [DEFAULT_BOND_LENGTH_POINTS])
    texts = [item for item in objects if item.tag == Tag.TEXT]
    texts += (text for item in filter(_is_text, drawn) for text in _list_labels(item))
    drawn = [item for item in drawn if not _is_text(item)]
    fragments = [read_fragment(item, NODE_MARGIN_BONDS * bond_length) for item in drawn]
    spans = [span for text in texts for span in _split_lines(text, bond_length)]
    spans += (
        TextSpan("+", box.expand_by(LINE_HEIGHT_BONDS * bond_length / 2)) for box in find_plus_signs(objects)
    )
    structures = build_structures(fragments, spans, objects, bond_length)
    arrows = find_arrows(objects)

    boxes = [fragment.box for fragment in fragments] + [span.box for span in spans]
    boxes += (Box(end.real, end.imag, 0, 0) for arrow in arrows for end in arrow[:2])
    frame = Box.from_union(boxes or [Box(0, 0, 0, 0)]).expand_by(bond_length)
    scale = min(BOND_LENGTH_PX / bond_length, math.sqrt(MAX_WORKING_PIXELS) / max(frame[2:]))
    origin = complex(frame.x, frame.y)
    to_pixels = AffineTransform(-scale * origin, scale, scale * 1j)
    content = ExactContent(
        tuple(replace(s, box=s.box and to_pixels.transform_box(s.box)) for s in structures),
        tuple(span._replace(box=to_pixels.transform_box(span.box)) for span in spans),
        tuple((scale * (tail - origin), scale * (head - origin), flag) for tail, head, flag in arrows),
        scale * bond_length,
    )
    size = math.ceil(scale * frame.width), math.ceil(scale * frame.height)
    image = draw_preview(drawn, content, to_pixels, size)
    has_images = any(item.tag == Tag.EMBEDDED_OBJECT for item in objects)
    errors = ("an image within the ChemDraw object is not read",) * has_images
    return Page(1, 255 - image, image, 1.0, (scale, scale), True, exact_content=content, errors=errors)


def _is_text(fragment: CdxObject) -> bool:
    """A lone, uncharged label that ChemDraw has not expanded, such as `HCl`, is text."""
    node, *others = fragment.get_children(Tag.NODE)
    is_plain = not (others or node.get_children(Tag.FRAGMENT) or node.get_integer(Tag.CHARGE))
    return is_plain and bool(node.get_label())


def _list_labels(fragment: CdxObject) -> list[CdxObject]:
    return [text for node in fragment.get_children(Tag.NODE) for text in node.get_children(Tag.TEXT)]


def _split_lines(text: CdxObject, bond_length: float) -> Iterator[TextSpan]:
    """Yield each line of `text`, with an equal share of its height."""
    runs = [(re.sub(r"\r\n?", "\n", run), is_bold) for run, is_bold in text.get_text_runs()]
    lines = "".join(run for run, _ in runs).split("\n")
    bold_lines = "".join(run if is_bold else re.sub(".", " ", run) for run, is_bold in runs).split("\n")
    if (box := text.get_box()) is None:
        baseline, line_height = (text.get_points(Tag.POSITION) or [0j])[0], LINE_HEIGHT_BONDS * bond_length
        width = LETTER_WIDTH_BONDS * bond_length * max(map(len, lines))
        box = Box(baseline.real, baseline.imag - line_height, width, line_height * len(lines))
    for index, (line, bold_line) in enumerate(zip(lines, bold_lines, strict=True)):
        if line.strip():
            line_box = Box(box.x, box.y + index * box.height / len(lines), box.width, box.height / len(lines))
            yield TextSpan(" ".join(line.split()), line_box, 1.0, " ".join(bold_line.split()))
