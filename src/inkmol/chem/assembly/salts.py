"""Extracts counter-ions and solvates from the labels of a diagram."""

import re
from fractions import Fraction

from inkmol.chem.assembly.diagram import DiagramGraph, DiagramNode
from inkmol.chem.assembly.multipliers import apply_prefix_multiplier, find_preceding_label
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.labels.groups import Group, parse_group_smiles
from inkmol.chem.labels.salts import DOTS, Salt, parse_molecular_formula
from inkmol.core.issues import IssueCode

ION_CHARGES = (-1, 1, -2, 2)
_COUNTED_ION = re.compile(r"[·.]?(?:[(\[].+[)\]][2-9]|[2-9]?[(\[][A-Z].*[3-6][)\]])")
_HYDROGEN_HALIDES = ("HCl", "HBr", "HI", "ClH", "BrH")


def split_salt_labels(diagram: DiagramGraph) -> None:
    """Split the salt off each bonded label such as `NH2·HCl` or `COO-Na+`, and make it an annotation."""
    for node in diagram.nodes:
        if node.text[1:].endswith("·") and _is_followed_by_text(diagram, node):
            diagram.annotations.append(node.remove_characters(slice(-1, None)))
        if len(node.text) < 4 or not diagram.parse_node(node).issue:
            continue
        if node.text[0] == "·" and all(node.points[0] not in edge.points for edge in node.edges):
            diagram.annotations.append(node.remove_characters(slice(1)))  # as in `·HOOCCH=CHCOOH`
            continue
        points, text, scripts = node.points, node.text, node.scripts
        bonded_indices = [points.index(edge.points[edge.end is node]) for edge in node.edges]
        splits = [(slice(index), slice(index, None)) for index in range(max(bonded_indices) + 1, len(text))]
        splits += [(slice(index, None), slice(index)) for index in range(min(bonded_indices), 0, -1)]
        for kept, removed in splits:
            label = DiagramNode(points[removed], text[removed], scripts[removed])
            if salts := diagram.parse_salts(label, 0):
                node.points, node.text, node.scripts = points[kept], text[kept], scripts[kept]
                parsed = diagram.parse_node(node)
                is_separate = label.text.strip(DOTS) != label.text or label.text in _HYDROGEN_HALIDES
                if not parsed.issue and (is_separate or parsed.group.charge * salts[0].group.charge < 0):
                    diagram.annotations.append(label)
                    break
        else:
            node.points, node.text, node.scripts = points, text, scripts


def collect_salts(diagram: DiagramGraph) -> None:
    """Move the annotations that are complete molecules or ions to `diagram.salts`."""
    for label in list(diagram.annotations):
        salts = diagram.parse_salts(label, label.charge)
        if salts and _is_formula_caption(diagram, label):
            continue
        if salts and _is_compound_caption(diagram, label, salts[0].group):
            diagram.report_issue(IssueCode.COMPOUND_CAPTION, (), label.text)
            diagram.annotations.remove(label)
            continue
        if re.fullmatch("(?:CH){1,3}", label.text) and not label.charge:  # the l of `ClH` merges with the H
            diagram.report_issue(IssueCode.ASSUMED_HYDROGEN_CHLORIDE, label.points, label.text)
            salts = (Salt(parse_group_smiles("Cl"), Fraction(len(label.text), 2), 0, len(label.text)),)
        if any(_is_unstable(salt.group) for salt in salts):
            diagram.report_issue(IssueCode.UNKNOWN_SALT, label.points, label.text)
        elif salts:
            _add_salts(diagram, label, salts)


def collect_uncharged_ions(diagram: DiagramGraph) -> None:
    """Read an ion such as `(ClO4)2`, whose charge is not written, if it makes the structure neutral."""
    for label in [label for label in diagram.annotations if _COUNTED_ION.fullmatch(label.text)]:
        total_charge = diagram.compute_total_charge()
        for charge in ION_CHARGES:
            salts = diagram.parse_salts(label, charge)
            if len(salts) == 1 and salts[0].multiplier and salts[0].multiplier * charge == -total_charge:
                _add_salts(diagram, label, salts)
                break


def _add_salts(diagram: DiagramGraph, label: DiagramNode, salts: tuple[Salt, ...]) -> None:
    """Replace the annotation `label` by its parse, `salts`."""
    diagram.annotations.remove(label)
    for group, multiplier, start, stop in salts:
        node = DiagramNode(label.points[start:stop], multiplier=multiplier or 1, group=group)
        node.modifier_indices = label.modifier_indices
        diagram.salts.append(node)
        if multiplier is None:
            diagram.report_issue(IssueCode.MISSING_AMOUNT, label.points, label.text)
        if start == 0 and node.multiplier == 1 and label.text[0] not in DOTS:
            apply_prefix_multiplier(diagram, [node], diagram.get_position(label), THRESHOLDS.same_line_bonds)


def _is_followed_by_text(diagram: DiagramGraph, node: DiagramNode) -> bool:
    """Return whether the last character of `node` has no bond, and an annotation follows it on its line."""
    offsets = (
        diagram.get_position(label) - diagram.positions[node.points[-1]] for label in diagram.annotations
    )
    is_followed = any(
        0 < z.real < THRESHOLDS.word_gap_bonds and abs(z.imag) < THRESHOLDS.same_line_bonds for z in offsets
    )
    return is_followed and all(node.points[-1] not in edge.points for edge in node.edges)


def _is_formula_caption(diagram: DiagramGraph, label: DiagramNode) -> bool:
    """Detect a molecular formula, such as `C6H5Cl`, that has no charge, dot or multiplier."""
    if label.charge or label.text[-1] in "+-" or label.text in diagram.abbreviations:
        return False
    return bool(parse_molecular_formula(label.text)) and not find_preceding_label(
        diagram, diagram.get_position(label)
    )


def _is_unstable(group: Group) -> bool:
    """Detect an organic peroxide or an alkyne, as which half of `HOOCCH=CHCOOH` parses."""
    bonds = {(group.atoms[a].symbol + group.atoms[b].symbol, order) for a, b, order in group.bonds}
    return ("CC", 3) in bonds or (("OO", 1) in bonds and any(atom.symbol == "C" for atom in group.atoms))


def _is_compound_caption(diagram: DiagramGraph, label: DiagramNode, group: Group) -> bool:
    """Detect a name such as `BnOH` below the structure: `group` is no ion, acid or small solvent."""
    position, symbols = diagram.get_position(label), [atom.symbol for atom in group.atoms]
    return (
        symbols.count("C") >= THRESHOLDS.min_caption_carbon_count
        and not any(atom.charge for atom in group.atoms)
        and symbols.count("O") < 2
        and label.text[0] not in DOTS
        and all(diagram.get_position(node).imag < position.imag for node in diagram.nodes)
        and not find_preceding_label(diagram, position, gap_count=2)
    )
