"""Finds the boxes near another box without comparing all pairs, which takes long on a large figure."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from inkmol.core.geometry import Box


class BoxIndex:
    """Sorts `boxes` by their top. `max_height` is that of the tallest."""

    def __init__(self, boxes: Iterable[Box]) -> None:
        self._entries = sorted((box.y, box.bottom, box.x, box.right, i) for i, box in enumerate(boxes))
        self._tops = [entry[0] for entry in self._entries]
        self.max_height = max((bottom - top for top, bottom, *_ in self._entries), default=0)

    def find_near(self, box: Box, max_gap_x: float, max_gap_y: float) -> list[int]:
        """Return the sorted indices of the boxes with gaps to `box` up to `max_gap_x` and `max_gap_y`."""
        min_x, max_x, min_y = box.x - max_gap_x, box.right + max_gap_x, box.y - max_gap_y
        first = bisect_left(self._tops, min_y - self.max_height)
        level = self._entries[first : bisect_right(self._tops, box.bottom + max_gap_y)]
        return sorted(
            i for _, bottom, x, right, i in level if bottom >= min_y and x <= max_x and right >= min_x
        )
