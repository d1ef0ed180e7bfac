"""Locates the issues that name a part of a drawing in words, and carry no point indices."""

import re
from collections.abc import Iterator, Sequence

from rdkit import Chem

from inkmol.chem import Assembly
from inkmol.chem.assembly.molecular_graph import BOND_LENGTH_ANGSTROMS
from inkmol.core.drawing import BondKind, Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.recognise.graph.confidence.plausibility import measure_rarity

MARGIN_BONDS = 0.5
BOND_KINDS_BY_ISSUE = {
    IssueCode.UNUSED_STEREO_BOND: {BondKind.WEDGE, BondKind.HASH, BondKind.DASHED},
    IssueCode.AMBIGUOUS_BOLD_BOND: {BondKind.BOLD},
}
# The argument with which the recogniser names a ninth of the structure's box.
_POSITION = re.compile(r"at the (top|bottom)? ?(left|right|centre)? ?of the structure")


def find_named_points(drawing: Drawing, issues: Sequence[Issue]) -> set[int]:
    """Return the points of the labels of `drawing` that `issues` name, where they give no other location."""
    names = {argument for issue in issues if not issue.point_indices for argument in issue.arguments}
    return {index for label in drawing.labels if drawing.get_label_text(label) in names for index in label}


def find_named_bond_kinds(issues: Sequence[Issue]) -> set[BondKind]:
    """Return the kinds of bond that `issues` are about."""
    return {kind for issue in issues for kind in BOND_KINDS_BY_ISSUE.get(issue.code, ())}


def iter_named_regions(
    drawing: Drawing, assembly: Assembly, issues: Sequence[Issue], bond_length: float
) -> Iterator[Box]:
    """Yield the regions of `drawing` that `issues` name. `bond_length` is in pixels."""
    if not (indices := drawing.get_bonded_points()):
        return
    box = Box.from_points(drawing.points[index][:2] for index in indices)
    for issue in issues:
        for region in _locate_issue(issue, box, assembly, bond_length):
            yield region.expand_by(MARGIN_BONDS * bond_length)


def _locate_issue(issue: Issue, box: Box, assembly: Assembly, bond_length: float) -> Iterator[Box]:
    for argument in issue.arguments:
        if match := _POSITION.fullmatch(str(argument)):
            row, column = {"top": 0, "bottom": 2}.get(match[1], 1), {"left": 0, "right": 2}.get(match[2], 1)
            width, height = box.width / 3, box.height / 3
            yield Box(box.x + column * width, box.y + row * height, width, height)
    if assembly.mol is None:
        return
    if issue.code is IssueCode.IMPLAUSIBLE_GROUP:
        atom_indices = (measure_rarity(assembly.mol)[1],)
    elif issue.code is IssueCode.UNCERTAIN_ELEMENT and not _POSITION.fullmatch(str(issue.arguments[-1])):
        atom_indices = min(Chem.GetMolFrags(assembly.mol), key=len)  # a fragment beside the structure
    else:
        return
    # The conformer's origin is the bottom left of the atoms, and its y axis points up.
    positions = assembly.mol.GetConformer().GetPositions()[list(atom_indices)]
    positions = positions * bond_length / BOND_LENGTH_ANGSTROMS
    yield Box.from_points((box.x + x, box.bottom - y) for x, y, _ in positions)
