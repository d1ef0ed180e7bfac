"""Joins the ions of salts, and flags the notation that lies outside a CDX fragment."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from rdkit import Chem

from inkmol.chem import Assembly, Structure
from inkmol.chem.labels.salts import is_salt_text
from inkmol.core.geometry import Box, intersects_segment
from inkmol.core.issues import Issue, IssueCode
from inkmol.core.text import TextSpan
from inkmol.load.chemdraw.fragments import Fragment
from inkmol.load.chemdraw.graphics import find_brackets, find_oval_centres
from inkmol.load.chemdraw.objects import CdxObject

MAX_COUNTERION_BONDS = 3
MAX_SALT_TEXT_BONDS = 1.5
MAX_LOOSE_LABEL_BONDS = 0.25


def build_structures(
    fragments: Sequence[Fragment], spans: Sequence[TextSpan], objects: Sequence[CdxObject], bond_length: float
) -> list[Structure]:
    """Return a structure for each substance in `fragments`, uncertain if `spans` or `objects` may alter it.

    Boxes and `bond_length` are in points.
    """
    substances, structures = _join_ions(fragments, MAX_COUNTERION_BONDS * bond_length), []
    salt_spans = [span for span in spans if is_salt_text(span.text)]
    brackets, oval_centres = find_brackets(objects), np.array(find_oval_centres(objects), complex)
    words = [span for span in spans if not span.text[0].isdigit() and span.text != "+"]
    for substance in substances:
        mol, box, issues = substance.mol, substance.box, list(substance.issues)
        if _get_charge(substance):
            issues.append(Issue(IssueCode.MISSING_COUNTERION))
        if any(box.compute_distance(bracket) == 0 for bracket in brackets):
            issues.append(Issue(IssueCode.UNINTERPRETED_MARK, ("[ ]",)))
        if mol and not mol.GetAromaticAtoms() and box.contains_points(oval_centres).any():
            issues.append(Issue(IssueCode.UNINTERPRETED_MARK, ("○",)))
        atoms = np.array(substance.segments, complex)
        issues += (
            Issue(IssueCode.UNINTERPRETED_MARK, (span.text,))
            for span in words  # text that is typed beside an atom, and is not its label
            if span.box.expand_by(MAX_LOOSE_LABEL_BONDS * bond_length).contains_points(atoms).any()
        )
        if any(_has_crossing_bond(substance, other) for other in substances if other is not substance):
            issues.append(Issue(IssueCode.ADJACENT_MOLECULE))
        near = (s for s in salt_spans if box.compute_distance(s.box) < MAX_SALT_TEXT_BONDS * bond_length)
        issues += (Issue(IssueCode.UNKNOWN_SALT, (span.text,)) for span in near)
        atom_count, bond_count = (mol.GetNumAtoms(), mol.GetNumBonds()) if mol else (0, 0)
        assembly = Assembly(mol, tuple(issues), (), (1.0,) * atom_count, (1.0,) * bond_count)
        structures.append(Structure.from_assembly(assembly, None, 1.0, box))
    return structures


def _join_ions(fragments: Sequence[Fragment], max_distance: float) -> list[Fragment]:
    """Merge oppositely charged `fragments` within `max_distance`, the nearest pair first."""
    substances = list(fragments)
    while True:
        charges = [_get_charge(substance) for substance in substances]
        cations, anions = ([i for i, charge in enumerate(charges) if sign * charge > 0] for sign in (1, -1))
        pairs = [
            (substances[i].box.compute_distance(substances[j].box), i, j) for i in cations for j in anions
        ]
        if not pairs or min(pairs)[0] > max_distance:
            return substances
        first_index, second_index = sorted(min(pairs)[1:])
        first, second = substances[first_index], substances.pop(second_index)
        Chem.SanitizeMol(mol := Chem.CombineMols(first.mol, second.mol), Chem.SANITIZE_SYMMRINGS)
        mol.RemoveAllConformers()
        box = Box.from_union([first.box, second.box])
        substances[first_index] = Fragment(
            mol, first.issues + second.issues, box, first.segments + second.segments
        )


def _get_charge(fragment: Fragment) -> int:
    return Chem.GetFormalCharge(fragment.mol) if fragment.mol else 0


def _has_crossing_bond(first: Fragment, second: Fragment) -> bool:
    """A bond into a ring, and a wavy line across a bond, are separate fragments."""
    pairs = product(first.segments, second.segments) if first.box.compute_distance(second.box) == 0 else ()
    return any(intersects_segment(*a, *b) for a, b in pairs)
