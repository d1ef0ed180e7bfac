"""The interfaces of a model: `Recogniser` is required, and the other protocols are optional."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

from inkmol.core.arrays import Ink
from inkmol.imaging.pyramid import ImagePyramid

if TYPE_CHECKING:
    from inkmol.chem import Structure


@runtime_checkable
class Recogniser(Protocol):
    name: str

    def recognise(self, ink: Ink) -> Structure:
        """Read the one structure in `ink` (height × width; 0 is background), at any scale or quarter turn."""
        ...


@runtime_checkable
class SupportsPyramid(Protocol):
    def recognise_pyramid(self, pyramid: ImagePyramid) -> Structure:
        """Return `recognise(pyramid.source)`, reusing the levels that other stages have computed."""
        ...


@runtime_checkable
class SupportsAlternatives(Recogniser, Protocol):
    def recognise(self, ink: Ink, *, is_upright: bool = False) -> Structure: ...

    def predict_alternatives(self, ink: Ink, count: int, *, is_upright: bool = False) -> list[Structure]:
        """Return up to `count` distinct molecules for `ink`, with their probabilities as confidences.

        `is_upright` disables the search for a rotation.
        """
        ...
