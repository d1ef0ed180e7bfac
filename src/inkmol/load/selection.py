"""Parses page ranges."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from inkmol.load.limits import LoadError

_RANGE_PATTERN = re.compile(r"(\d*)\s*([-–]?)\s*(\d*)")


@dataclass(frozen=True)
class PageSelection:
    """The pages to read, as inclusive, 1-based `ranges`."""

    ranges: tuple[tuple[int, int], ...] = ((1, sys.maxsize),)

    @classmethod
    def parse(cls, pages: str | int | Iterable[int] | None) -> Self:
        """Parse `pages`: text such as "1,3-5,9-", page numbers, or None for all. Raises ValueError."""
        if pages is None:
            return cls()
        items = pages if isinstance(pages, Iterable) and not isinstance(pages, str) else [pages]
        ranges = set()
        for part in ",".join(map(str, items)).split(","):
            match = _RANGE_PATTERN.fullmatch(part.strip())
            first, dash, last = match.groups() if match else ("", "", "")
            start, end = int(first or 1), int(last or sys.maxsize) if dash else int(first or 0)
            is_range = bool(first or last) if dash else not last
            if not (is_range and 1 <= start <= end and (first or isinstance(pages, str))):
                raise ValueError(f"{part.strip()!r} names no pages; count from 1, as in 1,3-5,9-")
            ranges.add((start, end))
        return cls(tuple(sorted(ranges)))

    def select_pages(self, count: int | None) -> list[int]:
        """Return the distinct selected numbers up to the page `count`, in order; raise LoadError for none.

        A single-page format, whose `count` is None, is always read.
        """
        if count is None:
            return [1]
        numbers = {number for first, last in self.ranges for number in range(first, min(last, count) + 1)}
        if not numbers:
            raise LoadError(f"none of the chosen pages exists: the last is page {count}")
        return sorted(numbers)
