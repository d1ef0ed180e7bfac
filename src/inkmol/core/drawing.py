"""The graphical elements of a structure diagram: the renderer's ground truth and the network's output."""

from __future__ import annotations

import json
import math
import operator
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

FORMAT_VERSION = 1
MAX_POINTS = 3000  # also limits the bonds and the labels
MAX_COORDINATE_PX = 1_000_000


class KeypointType(StrEnum):
    """The symbols of points that are not characters."""

    VERTEX = "vertex"  # a corner, junction or free end of bond lines
    CIRCLE = "circle"  # the centre of an aromatic circle
    ATTACHMENT = "attachment"  # where a squiggle or dashed line cuts a bond off
    OPEN = "open"  # either tip of a tall opening bracket
    CLOSE = "close"  # either tip of a tall closing bracket


KEYPOINT_TYPES = frozenset(KeypointType)
UNKNOWN_CHARACTER = "?"  # any character outside the network's classes
PLACEHOLDER = re.compile(r"[RXYZ](?:\d+[a-f]?)?")  # the names of variables in generated Markush structures


class Script(StrEnum):
    BASE = "base"
    SUB = "sub"
    SUPER = "super"


class BondKind(StrEnum):
    SINGLE = "single"
    DOUBLE = "double"
    TRIPLE = "triple"
    WEDGE = "wedge"  # narrow at the start
    HASH = "hash"  # narrow at the start
    WAVY = "wavy"
    BOLD = "bold"  # thick and of even width, so without a direction
    DASHED = "dashed"  # dashes, or hashes of even width, so without a direction
    CROSSED = "crossed"  # a double bond of unknown geometry
    AROMATIC = "aromatic"  # a solid line beside a dashed one
    DATIVE = "dative"  # an arrow from the start to the end


class Point(NamedTuple):
    """A keypoint or the centre of a character, in pixels from the image's top left corner."""

    x: float
    y: float
    symbol: str = KeypointType.VERTEX
    script: Script = Script.BASE
    confidence: float = 1.0

    @property
    def position(self) -> complex:
        return complex(self.x, self.y)


class Bond(NamedTuple):
    """A stroke between two point indices. At a label, the index is that of the nearest character."""

    start: int
    end: int
    kind: BondKind = BondKind.SINGLE
    confidence: float = 1.0


@dataclass(frozen=True)
class Drawing:
    """Points, the bonds between them, and the labels that the characters form.

    Each label lists its points from left to right, without spaces; hydrogens stacked above or below an
    atom follow it. Every character is in exactly one label, captions included.
    """

    points: tuple[Point, ...] = ()
    bonds: tuple[Bond, ...] = ()
    labels: tuple[tuple[int, ...], ...] = ()

    def get_label_text(self, label: tuple[int, ...]) -> str:
        """Return the characters at the point indices in `label`."""
        return "".join(self.points[index].symbol for index in label)

    def get_bonded_points(self) -> set[int]:
        """Return the indices of the points at which a bond ends."""
        return {end for bond in self.bonds for end in bond[:2]}

    def compute_bond_length(self) -> float | None:
        """Return the median bond length in pixels, or None without bonds."""
        return self._bond_length

    @cached_property
    def _bond_length(self) -> float | None:
        lengths = [math.dist(self.points[b.start][:2], self.points[b.end][:2]) for b in self.bonds]
        return statistics.median(lengths) if lengths else None

    def transform_points(self, transform: Callable[[float, float], tuple[float, float]]) -> Drawing:
        """Return a copy with `transform(x, y)` applied to every point."""
        positions = (transform(point.x, point.y) for point in self.points)
        points = tuple(Point(x, y, *point[2:]) for (x, y), point in zip(positions, self.points, strict=True))
        return Drawing(points, self.bonds, self.labels)

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, in which a confidence of 1 is omitted."""
        points = [_to_dict(point._replace(x=round(point.x, 2), y=round(point.y, 2))) for point in self.points]
        bonds = [_to_dict(bond) for bond in self.bonds]
        return {"format": FORMAT_VERSION, "points": points, "bonds": bonds, "labels": self.labels}

    @classmethod
    def from_json(cls, text: str | bytes) -> Drawing:
        """Parse the JSON `text`. Raises ValueError, naming the cause, if it is not a valid drawing."""
        try:
            return cls.from_dict(json.loads(text))
        except RecursionError as error:
            raise ValueError("not a drawing: it is nested too deeply") from error

    @classmethod
    def from_dict(cls, data: Any) -> Drawing:
        """Build a drawing from the parsed JSON `data`. Raises ValueError like `from_json`."""
        try:
            if data["format"] != FORMAT_VERSION:
                raise ValueError(f"drawing format {data['format']!r} is not supported")
            if max(len(data["points"]), len(data["bonds"]), len(data["labels"])) > MAX_POINTS:
                raise ValueError(
                    f"the drawing is too large: the limit is {MAX_POINTS:,} points, and as many bonds"
                )
            points, bonds = tuple(map(_parse_point, data["points"])), tuple(map(_parse_bond, data["bonds"]))
            labels = tuple(tuple(map(operator.index, label)) for label in data["labels"])
        except KeyError as error:
            raise ValueError(f"the drawing lacks the field {error}") from error
        except (TypeError, AttributeError, OverflowError) as error:
            raise ValueError(f"not a drawing: {error}") from error
        drawing = cls(points, bonds, labels)
        drawing._validate_elements()
        return drawing

    def _validate_elements(self) -> None:
        for index, point in enumerate(self.points):
            if not (abs(point.x) <= MAX_COORDINATE_PX and abs(point.y) <= MAX_COORDINATE_PX):
                raise ValueError(f"point {index} has no finite position within {MAX_COORDINATE_PX:,} pixels")
            if point.symbol not in KEYPOINT_TYPES and len(point.symbol) != 1:
                raise ValueError(f"point {index} is neither a keypoint nor one character: {point.symbol!r}")
        for bond in self.bonds:
            if bond.start == bond.end or not all(0 <= end < len(self.points) for end in bond[:2]):
                raise ValueError(f"the bond from {bond.start} to {bond.end} does not join two points")
        for confidence in [p.confidence for p in self.points] + [b.confidence for b in self.bonds]:
            if not 0 <= confidence <= 1:
                raise ValueError(f"a confidence must be from 0 to 1, not {confidence}")
        characters = [index for index, point in enumerate(self.points) if point.symbol not in KEYPOINT_TYPES]
        if not all(self.labels) or sorted(index for label in self.labels for index in label) != characters:
            raise ValueError("every character, and nothing else, must be in exactly one label")


def _to_dict(element: Point | Bond) -> dict[str, Any]:
    fields = element._asdict()
    confidence = fields.pop("confidence")
    return fields | ({"confidence": round(float(confidence), 4)} if confidence < 1 else {})


def _parse_point(data: Any) -> Point:
    script, confidence = Script(data.get("script", Script.BASE)), float(data.get("confidence", 1))
    return Point(float(data["x"]), float(data["y"]), str(data["symbol"]), script, confidence)


def _parse_bond(data: Any) -> Bond:
    start, end = operator.index(data["start"]), operator.index(data["end"])  # `int` would accept 1.5
    return Bond(start, end, BondKind(data["kind"]), float(data.get("confidence", 1)))
