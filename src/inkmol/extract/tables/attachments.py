"""Restores the attachment of a substituent whose short wavy line was read as an iodine or as methyls."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rdkit import Chem

from inkmol.chem import OK_CONFIDENCE, Status, Structure
from inkmol.core.issues import Issue, IssueCode
from inkmol.extract.tables.elements import count_attachments
from inkmol.extract.tables.thresholds import THRESHOLDS

_MISREAD_MARK_QUERY = Chem.MolFromSmarts("[$([I;D1]),$([CH]([CH3])[CH3])]")


def find_max_attachment_count(structures: Iterable[Structure | None]) -> int:
    """Return the most attachments that a legible one of `structures` has."""
    legible = (s for s in structures if s and s.uncapped_confidence > THRESHOLDS.min_legible_confidence)
    return max(map(count_attachments, legible), default=0)


def can_hide_attachment(structure: Structure) -> bool:
    """Return whether `structure` is as small as a substituent, and has an iodine or an isopropyl."""
    if not structure.smiles:
        return False
    mol = Chem.Mol(structure.packed_mol)
    return mol.GetNumAtoms() <= THRESHOLDS.max_substituent_atom_count and mol.HasSubstructMatch(
        _MISREAD_MARK_QUERY
    )


def select_alternative(
    structure: Structure, alternatives: Sequence[Structure], max_count: int
) -> Structure | None:
    """Return the probable one of `alternatives` with the most attachments, up to `max_count`.

    `alternatives` are for the ink of `structure`, most probable first. Return None unless it has fewer.
    """
    for count in range(max_count, count_attachments(structure), -1):
        matches = [a for a in alternatives if count_attachments(a) == count and "." not in a.smiles]
        if (
            matches
            and (probability := matches[0].uncapped_confidence) > THRESHOLDS.min_alternative_probability
        ):
            # Either of the two predictions is right about all but the mark, and the other matches compete.
            fraction = probability / sum(match.uncapped_confidence for match in matches)
            return set_confidence(matches[0], fraction * min(1, structure.uncapped_confidence + probability))
    return None


def set_confidence(structure: Structure, confidence: float) -> Structure:
    """Return `structure` with `confidence` and the status that follows, unless it has another issue."""
    if any(issue.code is not IssueCode.LOW_CONFIDENCE for issue in structure.issues):
        return structure
    structure = replace(structure, confidence=confidence, uncapped_confidence=confidence)
    if confidence >= OK_CONFIDENCE:
        return structure.replace_issues(Status.OK)
    return structure.replace_issues(Status.UNCERTAIN, Issue(IssueCode.LOW_CONFIDENCE, (OK_CONFIDENCE,)))
