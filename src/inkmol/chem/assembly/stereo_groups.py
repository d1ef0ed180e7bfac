"""Converts annotations that declare racemic or relative stereo to enhanced stereo groups."""

import math
import re
from collections import defaultdict

from rdkit import Chem

from inkmol.chem.assembly.diagram import DiagramGraph, DiagramNode
from inkmol.chem.assembly.stereo import find_potential_centres
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.cxsmiles_features import RACEMIC, RELATIVE, add_stereo_groups, find_stereocentres
from inkmol.core.issues import IssueCode

# Labels contain no spaces. In a sans-serif font 1, l and I are homoglyphs.
_STEREO_MARK = re.compile(r"(&|and|[oO0]r)([1-9lI])|abs")
# `*S` is one configuration of unknown sense, and `S*` is relative to other such marks. The star often splits.
_STARRED_DESCRIPTOR = re.compile(r"\(?(?:(\*.?)[RSs]|[RS]\*)\)?")
_DESCRIPTOR = re.compile(r"\(\d*[RS]\)")
_RACEMIC_TEXT = re.compile(
    r"(?i:racemi|racemate|(?:and(?:its)?|mixtureof)enant|(?<![a-z])(?:rac|dl)(?![a-z]))"
    r"|(?<![\d.])(?:±|\+/-)|\(\+-\)|[(,]\d*(?:RS|SR)[),]"
)
_RELATIVE_TEXT = re.compile(r"(?i:(?<![a-z])re[lI1](?:ative|(?![a-z]))|or(?:its)?enant)|\d[RS]\*")

type GroupKey = tuple[Chem.StereoGroupType, str]


def parse_stereo_group_type(caption: str) -> Chem.StereoGroupType | None:
    """Return RACEMIC or RELATIVE if `caption` declares either, as `rac-12` does, and otherwise None."""
    text = caption.replace(" ", "")
    return RACEMIC if _RACEMIC_TEXT.search(text) else RELATIVE if _RELATIVE_TEXT.search(text) else None


def add_annotated_stereo_groups(mol: Chem.Mol, diagram: DiagramGraph, positions: list[complex]) -> Chem.Mol:
    """Return `mol`, whose atoms are at `positions`, with the stereo groups that `diagram` declares.

    A mark such as `&1` applies to the nearest stereocentre, and a word such as `rac` to all unmarked ones.
    """
    marks = [(label, key) for label in diagram.annotations if (key := parse_stereo_mark(label))]
    caption_types = list(filter(None, (parse_stereo_group_type(label.text) for label in diagram.annotations)))
    descriptors = [label for label in diagram.annotations if _DESCRIPTOR.fullmatch(label.text)]
    if not marks and not caption_types and not descriptors:
        return mol
    centres, radius = find_stereocentres(mol), THRESHOLDS.stereo_mark_radius_bonds

    def find_centre(label: DiagramNode, atoms: set[int]) -> int | None:
        distances = ((diagram.compute_distance(label, positions[atom]), atom) for atom in atoms)
        distance, centre = min(distances, default=(math.inf, None))
        return centre if distance <= radius else None

    marked_centres: dict[GroupKey, set[int]] = defaultdict(set)
    for label, key in marks:
        if (centre := find_centre(label, centres)) is not None:
            marked_centres[key].add(centre)
        elif centres or diagram.is_near_structure(label, radius):
            diagram.report_issue(IssueCode.MISPLACED_STEREO_MARK, label.points, label.text)
    for label in descriptors:  # one at a centre without a wedge says more than the molecule does
        if find_centre(label, find_potential_centres(mol)) not in (None, *centres):
            diagram.report_issue(IssueCode.UNINTERPRETED_MARK, (), label.text)
    groups = [(group_type, atoms) for (group_type, _), atoms in marked_centres.items()]
    return add_stereo_groups(mol, groups + [(group_type, centres) for group_type in caption_types])


def parse_stereo_mark(label: DiagramNode) -> GroupKey | None:
    """Return the stereo group that `label` assigns to the nearest stereocentre, or None if it is no mark."""
    if match := _STARRED_DESCRIPTOR.fullmatch(label.text):
        return RELATIVE, f"*{label.points[0]}" if match[1] else "*"
    if not (match := _STEREO_MARK.fullmatch(label.text)):
        return None
    if not match[1]:
        return Chem.StereoGroupType.STEREO_ABSOLUTE, ""
    return RACEMIC if match[1] in ("&", "and") else RELATIVE, match[2] if match[2].isdigit() else "1"
