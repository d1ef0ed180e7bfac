"""Merges the occurrences of each compound in one document."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from inkmol.chem import Status, Structure
from inkmol.core.issues import Issue

VALUE_SEPARATOR = "; "


class _Occurrence(NamedTuple):
    """The fields of a structure that are merged; it omits the molecule, the drawing and the crop."""

    page: int
    label: str
    label_confidence: float | None
    caption: str
    properties: dict[str, str]
    is_ok: bool
    issues: tuple[Issue, ...]

    @property
    def values(self) -> set[tuple[str | None, str]]:
        """The non-blank properties, and the label under the name None."""
        return {(name, value) for name, value in [(None, self.label), *self.properties.items()] if value}


def merge_duplicates(structures: Iterable[Structure]) -> list[Structure]:
    """Return one of `structures` for each InChIKey, in order of first occurrence, and all that have none.

    It is the most reliable occurrence, with the `pages`, labels, captions and properties of all.
    """
    best: dict[str | int, Structure] = {}
    occurrences = defaultdict(list)
    for index, s in enumerate(structures):
        key = index if s.status is Status.ERROR else s.inchikey or index
        best[key] = max(best.get(key, s), s, key=_get_rank)
        is_ok = s.status is Status.OK
        occurrences[key].append(
            _Occurrence(s.page, s.label, s.label_confidence, s.caption, s.properties, is_ok, s.issues)
        )
    return [_merge_occurrences(structure, occurrences[key]) for key, structure in best.items()]


def _get_rank(structure: Structure) -> tuple[bool, bool, float]:
    return structure.status is Status.OK, not structure.parent, structure.confidence


def _merge_occurrences(best: Structure, occurrences: list[_Occurrence]) -> Structure:
    names = dict.fromkeys(name for item in occurrences for name in item.properties)
    label_confidences = (item.label_confidence for item in occurrences if item.label_confidence is not None)
    merged = replace(
        best,
        pages=tuple(sorted({item.page for item in occurrences})),
        label=_join_distinct(item.label for item in occurrences),
        label_confidence=min(label_confidences, default=None),
        caption=_join_distinct(item.caption for item in occurrences),
        properties={
            name: _join_distinct(item.properties.get(name, "") for item in occurrences) for name in names
        },
    )
    # An uncertain occurrence may be another compound, misread, so its values must not become `ok`.
    ok_values = {value for item in occurrences if item.is_ok for value in item.values}
    issues = [issue for item in occurrences if not item.values <= ok_values for issue in item.issues]
    for issue in reversed(issues if best.status is Status.OK else []):
        merged = merged.mark_uncertain(issue.code, *issue.arguments)
    return merged


def _join_distinct(texts: Iterable[str]) -> str:
    return VALUE_SEPARATOR.join(dict.fromkeys(filter(None, texts)))
