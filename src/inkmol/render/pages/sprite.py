"""Rectangular page elements with their ground truth, and their concatenation."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.arrays import Ink
from inkmol.core.geometry import Box

BOND_LENGTH_PX = 24  # the default bond length on a composed page
INSTANCE_COUNT = 256


class Label(IntEnum):
    """The ground truth outside structures. Where sprites overlap, the higher value remains."""

    NONE = 0
    PROSE = 1
    FIGURE_TEXT = 2  # reaction conditions, table cells and headings within a figure
    ANNOTATION = 3  # text that belongs to a structure
    RULING_LINE = 4
    PLUS_SIGN = 5
    ARROW_SHAFT = 6
    ARROW_TAIL = 7
    ARROW_HEAD = 8


class Sprite(NamedTuple):
    """A page element. Sizes and positions are in pixels.

    `ground_truth` has 16 bits. On a structure it is the bond length in pixels times INSTANCE_COUNT, plus an
    instance ID that tells neighbours apart. Elsewhere it is a `Label`.
    """

    ink: Ink
    ground_truth: np.ndarray

    @classmethod
    def from_size(cls, width: float, height: float) -> "Sprite":
        """Return a blank sprite of `width` × `height` pixels, rounded and at least 1 × 1."""
        return cls.from_ink(np.zeros((max(1, round(height)), max(1, round(width))), np.uint8))

    @classmethod
    def from_ink(cls, ink: Ink, label: Label = Label.NONE) -> "Sprite":
        """Return a sprite of `ink` whose whole rectangle has `label`."""
        return cls(ink, np.full(ink.shape, label, np.uint16))

    @property
    def width(self) -> int:
        return self.ink.shape[1]

    @property
    def height(self) -> int:
        return self.ink.shape[0]

    @property
    def occupancy_mask(self) -> np.ndarray:
        return (self.ink > 32) | (self.ground_truth > 0)

    def trim_margins(self) -> "Sprite":
        """Return the sprite without its blank margins."""
        left, top, width, height = cv2.boundingRect(self.occupancy_mask.view(np.uint8))
        return Sprite(*(layer[top : top + max(height, 1), left : left + max(width, 1)] for layer in self))

    def add_margins(self, horizontal: float, vertical: float) -> "Sprite":
        """Return a copy with `horizontal` blank pixels at each side, and `vertical` ones above and below."""
        padded = Sprite.from_size(self.width + 2 * horizontal, self.height + 2 * vertical)
        padded.paste_sprite(self, horizontal, vertical)
        return padded

    def swap_axes(self) -> "Sprite":
        """Return the sprite mirrored about its diagonal."""
        return Sprite(*map(cv2.transpose, self))

    def flip_horizontally(self) -> "Sprite":
        """Return the sprite mirrored left to right."""
        return Sprite(*(cv2.flip(layer, 1) for layer in self))

    def scale_by(self, factor: float) -> "Sprite":
        """Return the sprite resized by `factor`, with the bond lengths in its ground truth scaled too."""
        size = max(1, round(self.width * factor)), max(1, round(self.height * factor))
        ground_truth = cv2.resize(self.ground_truth, size, interpolation=cv2.INTER_NEAREST_EXACT)
        if (is_structure := ground_truth >= INSTANCE_COUNT).any():
            lengths, instances = np.divmod(ground_truth[is_structure], INSTANCE_COUNT)
            ground_truth[is_structure] = (lengths * factor).round().clip(1, 255) * INSTANCE_COUNT + instances
        ink = cv2.resize(self.ink, size, interpolation=cv2.INTER_AREA if factor < 0.6 else cv2.INTER_LINEAR)
        return Sprite(ink, ground_truth)

    def paste_sprite(self, other: "Sprite", x: float, y: float) -> None:
        """Overlay `other` with its top left corner at `x`, `y`, clipped to this sprite."""
        x, y = round(x), round(y)
        window = Box(x, y, other.width, other.height).to_slices()
        for target, source in zip(self, other, strict=True):
            region = target[window]
            visible = source[max(-y, 0) :, max(-x, 0) :][: len(region), : region.shape[1]]
            np.maximum(region, visible, out=region)

    def is_blank(self, box: Box) -> bool:
        """Return whether `box` contains neither ink nor ground truth."""
        return not any(layer[box.to_slices()].any() for layer in self)


def overlay_sprites(placements: Sequence[tuple[Sprite, complex]]) -> Sprite:
    """Return the smallest sprite that holds each of `placements`: a sprite and its top left corner."""
    box = Box.from_union(Box(z.real, z.imag, sprite.width, sprite.height) for sprite, z in placements)
    result = Sprite.from_size(box.width, box.height)
    for sprite, corner in placements:
        result.paste_sprite(sprite, corner.real - box.x, corner.imag - box.y)
    return result


def join_row(sprites: Sequence[Sprite], gap: float, alignment: float = 0.5) -> Sprite:
    """Join `sprites` left to right, `gap` bond lengths apart. `alignment` is 0 for top and 1 for bottom."""
    xs = np.cumsum([0, *(sprite.width + gap * BOND_LENGTH_PX for sprite in sprites[:-1])]).tolist()
    return overlay_sprites([(s, complex(x, -s.height * alignment)) for s, x in zip(sprites, xs, strict=True)])


def join_column(sprites: Sequence[Sprite], gap: float, alignment: float = 0.5) -> Sprite:
    """Join `sprites` top to bottom, `gap` bond lengths apart. `alignment` is 0 for left and 1 for right."""
    ys = np.cumsum([0, *(sprite.height + gap * BOND_LENGTH_PX for sprite in sprites[:-1])]).tolist()
    return overlay_sprites([(s, complex(-s.width * alignment, y)) for s, y in zip(sprites, ys, strict=True)])


def pack_row(sprites: Sequence[Sprite], gap: float, alignment: float = 0.5) -> Sprite:
    """Like `join_row`, but `gap` lies between the outlines of `sprites`, so their rectangles can overlap."""
    height, gap_px = max(sprite.height for sprite in sprites), max(0, round(gap * BOND_LENGTH_PX))
    right_edges, placements, x = np.zeros((height, 1), np.float32), [], 0.0
    for sprite in sprites:
        mask, top = sprite.occupancy_mask, round((height - sprite.height) * min(max(alignment, 0), 1))
        is_occupied, rows = mask.any(1), slice(top, top + sprite.height)
        limits = cv2.dilate(right_edges, np.ones((2 * gap_px + 1, 1), np.uint8))[rows, 0]
        x = float((limits + gap_px - mask.argmax(1))[is_occupied].max(initial=x))
        ends = (x + sprite.width - mask[:, ::-1].argmax(1)) * is_occupied
        right_edges[rows, 0] = np.maximum(right_edges[rows, 0], ends)
        placements.append((sprite, complex(x, top)))
        x += sprite.width / 2
    return overlay_sprites(placements)


def pack_column(sprites: Sequence[Sprite], gap: float, alignment: float = 0.5) -> Sprite:
    """Like `join_column`, but `gap` lies between the outlines of `sprites`."""
    return pack_row([sprite.swap_axes() for sprite in sprites], gap, alignment).swap_axes()
