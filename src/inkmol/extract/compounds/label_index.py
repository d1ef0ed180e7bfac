"""Finds the compound that a label names anywhere in a document."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from inkmol.chem import Structure
from inkmol.core.issues import IssueCode
from inkmol.extract.content import PageContent

_DECORATION = re.compile(r"^(?i:compound|cpd|cmpd|intermediate|formula)\.?|[\s()\[\]]")


class LabelIndex:
    """Holds the labelled structures of `pages`, which are in page order, without their drawings and crops."""

    def __init__(self, pages: Iterable[PageContent]) -> None:
        self._structures: dict[str, dict[int, list[Structure]]] = defaultdict(lambda: defaultdict(list))
        for content in pages:
            for structure in content.structures:
                if structure.label and structure.packed_mol:
                    by_page = self._structures[_DECORATION.sub("", structure.label)]
                    by_page[content.number].append(replace(structure, drawing=None, crop_png=b""))
        self._page_numbers = {key: list(by_page) for key, by_page in self._structures.items()}
        self._has_conflict: dict[str, bool] = {}

    def find_structure(self, label: str, page_number: int) -> Structure | None:
        """Return the structure with `label` that is nearest to `page_number`; an earlier page wins a tie.

        It is uncertain if `label` also names another structure on that page or, for another page, anywhere.
        """
        if (numbers := self._page_numbers.get(key := _DECORATION.sub("", label))) is None:
            return None
        index = bisect_left(numbers, page_number)
        number = min(numbers[max(index - 1, 0) : index + 1], key=lambda number: abs(number - page_number))
        structures = self._structures[key][number]
        if key not in self._has_conflict:
            self._has_conflict[key] = _has_conflict(
                s for page in self._structures[key].values() for s in page
            )
        is_ambiguous = _has_conflict(structures) if number == page_number else self._has_conflict[key]
        structure = max(structures, key=lambda structure: ("*" not in structure.smiles, structure.confidence))
        return structure.mark_uncertain(IssueCode.CONFLICTING_LABEL, label) if is_ambiguous else structure


def _has_conflict(structures: Iterable[Structure]) -> bool:
    """Return whether `structures` differ. A scaffold does not conflict with a specific compound."""
    smiles = {structure.smiles for structure in structures}
    return len({text for text in smiles if "*" not in text} or smiles) > 1
