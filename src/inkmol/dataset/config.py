"""The parameters of a generated dataset."""

from dataclasses import dataclass

from inkmol.render.layout_generation import MAX_ATOMS
from inkmol.render.style import STYLES


@dataclass(frozen=True)
class DatasetConfig:
    """The options of `inkmol dataset`. `count` is the number of images, or None for no limit."""

    markush_fraction: float = 0.5
    max_atoms: int = MAX_ATOMS
    style: str = "toolkit"
    count: int | None = None
    max_cid: int | None = None
    split: bool = True
    drawings: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.markush_fraction <= 1:
            raise ValueError(f"the Markush fraction must be from 0 to 1, not {self.markush_fraction}")
        if self.style not in STYLES:
            raise ValueError(f"there is no style {self.style!r}; choose from {', '.join(STYLES)}")
        if self.count is not None and self.count < 1:
            raise ValueError(f"count must be at least 1, not {self.count}")

    def count_markush(self, molecule_count: int) -> int:
        """Return how many of the first `molecule_count` molecules become Markush structures."""
        return int(molecule_count * self.markush_fraction)

    def is_markush(self, index: int) -> bool:
        """Return whether the molecule at the 0-based `index` is Markush; those are evenly spaced."""
        return self.count_markush(index + 1) > self.count_markush(index)
