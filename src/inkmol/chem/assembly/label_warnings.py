"""Warns of omitted labels that may be chemistry rather than captions, and of unknown acronyms."""

import math
import re
from string import ascii_uppercase

from inkmol.chem.assembly.aromatic import find_enclosing_ring
from inkmol.chem.assembly.chain_ends import ATOM_NUMBER
from inkmol.chem.assembly.diagram import DiagramGraph, DiagramNode
from inkmol.chem.assembly.multipliers import find_preceding_label
from inkmol.chem.assembly.salts import ION_CHARGES
from inkmol.chem.assembly.stereo_groups import parse_stereo_group_type, parse_stereo_mark
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.elements import ALKALI_METALS
from inkmol.chem.labels.salts import is_salt_text, is_substituent_text, parse_molecular_formula
from inkmol.core.drawing import BondKind
from inkmol.core.issues import IssueCode

MAX_MARK_LENGTH = 3
_DESCRIPTOR = re.compile(rf"{ATOM_NUMBER.pattern}|\([0-9]*[RSEZrs]\)")
_CAPTION = re.compile(r"[(\[](?:[IVX]+[a-z]?|[^*]|[0-9]+[a-z]*)[)\]]|[EZI,;]|cis|[A-Z]?[0-9]+[a-zA-Z%,:]*")
_CONDENSED_FORMULA = re.compile(r"(?:[CHO].*){3}")
_ACRONYM = re.compile(r"[ABDEGIJLMQTUVW]{2}(?![a-z])")
_COMPLEX_METALS = "Ti Zr Hf Cr Mo Mn Fe Ru Os Co Rh Ir Ni Pd Pt Cu Zn".split()
_REPEAT_NOTATION = re.compile(r"[(\[]|[)\]][0-9a-z]?|[mnpqxy]")


def report_unused_annotations(diagram: DiagramGraph) -> None:
    """Report each annotation of `diagram` that may be chemistry.

    An `H` that is implicit in an atom is attached to it.
    """
    ring_texts = _find_ring_texts(diagram)
    for label in list(diagram.annotations):
        text, points, is_repeat_notation = label.text, label.points, _REPEAT_NOTATION.fullmatch(label.text)
        if set(text) == {"·"} and diagram.is_near_structure(label, THRESHOLDS.radical_radius_bonds):
            diagram.report_issue(IssueCode.RADICAL_DOT, points)
        elif is_repeat_notation and diagram.is_near_structure(label, THRESHOLDS.repeat_radius_bonds):
            diagram.report_issue(IssueCode.REPEAT_WITHOUT_BRACKETS, points, text)
        elif text.lower() in ("or", "and") and len(diagram.find_fragments()) > 1:
            diagram.report_issue(IssueCode.MULTIPLE_MOLECULES, points)
        elif text in ALKALI_METALS and _has_anion(diagram):
            diagram.report_issue(IssueCode.UNCHARGED_COUNTERION, points, text)
        elif text in ("H", "H2", "H3") and (owner := _find_hydrogen_owner(diagram, label)):
            diagram.attach_modifier(label, [owner])
        elif label in ring_texts:
            if not ring_texts[label]:
                diagram.report_issue(IssueCode.TEXT_IN_RING, points, text)
        elif _is_unbonded_substituent(diagram, label):
            diagram.report_issue(IssueCode.UNBONDED_LABEL, points, text)
        elif parse_molecular_formula(text) and not _is_word_after_dot(diagram, label):
            diagram.report_issue(IssueCode.FORMULA_CAPTION_MISMATCH, points, text)
        elif _may_be_salt(diagram, label):
            diagram.report_issue(IssueCode.UNKNOWN_SALT, points, text)
        elif _is_uninterpreted_mark(diagram, label):
            diagram.report_issue(IssueCode.UNINTERPRETED_MARK, points, text)


def report_unknown_acronyms(diagram: DiagramGraph) -> None:
    """Report each label of `diagram`, such as `TIM`, that parses as a formula with a variable."""
    for node in (node for node in diagram.nodes if _ACRONYM.search(node.text)):
        group, issue, _ = diagram.parse_node(node)
        if not issue and len(group.atoms) > 1 and any(len(atom.name) == 1 for atom in group.atoms):
            diagram.report_issue(IssueCode.AMBIGUOUS_LABEL, node.points, node.text, "a formula")


def _may_be_salt(diagram: DiagramGraph, label: DiagramNode) -> bool:
    """A `label` whose characters are uncertain need only resemble a condensed formula."""
    probability = math.prod(diagram.drawing.points[index].confidence for index in label.points)
    is_uncertain = probability < THRESHOLDS.uncertain_word_probability
    return (
        any(is_salt(diagram, label) for is_salt in (_is_word_after_dot, _is_split_salt, _is_uncharged_ion))
        or is_salt_text(label.text, is_uncertain)
        or ((is_uncertain or label.text[0] == "·") and bool(_CONDENSED_FORMULA.search(label.text)))
    )


def _find_ring_texts(diagram: DiagramGraph) -> dict[DiagramNode, bool]:
    """Map each annotation in a ring, other than locants and descriptors, to whether it only names the ring.

    Letters name rings if they run from A and the structure has no variable; otherwise they are variables.
    """
    labels = [label for label in diagram.annotations if any(map(str.isalpha, label.text))]
    labels = [label for label in labels if not _is_descriptor(diagram, label)]
    labels = [label for label in labels if diagram.is_near_structure(label, THRESHOLDS.residual_radius_bonds)]
    labels = [label for label in labels if find_enclosing_ring(diagram, label.points[len(label.points) // 2])]
    letters = "".join(sorted(label.text for label in labels))
    is_lettered = len(labels) >= THRESHOLDS.min_lettered_ring_count and ascii_uppercase.startswith(letters)
    groups = (diagram.parse_node(node).group for node in diagram.nodes if node.text)
    is_lettered = is_lettered and not any(atom.name for group in groups for atom in group.atoms)
    return {label: is_lettered or label.text in ("I", "II", "III", "IV") for label in labels}


def _is_descriptor(diagram: DiagramGraph, label: DiagramNode) -> bool:
    """Detect an atom or compound number, a CIP descriptor, or a mark that a stereo group reads."""
    if label.text in ("R", "S"):
        return any(edge.kind in (BondKind.WEDGE, BondKind.HASH) for edge in diagram.edges)
    return bool(
        _DESCRIPTOR.fullmatch(label.text) or parse_stereo_group_type(label.text) or parse_stereo_mark(label)
    )


def _is_uninterpreted_mark(diagram: DiagramGraph, label: DiagramNode) -> bool:
    """Detect short text at an atom. An asterisk counts from further away, because it may have lost a bond."""
    radius = THRESHOLDS.residual_radius_bonds if label.text == "*" else THRESHOLDS.mark_radius_bonds
    is_mark = len(label.text) <= MAX_MARK_LENGTH and not _CAPTION.fullmatch(label.text)
    return is_mark and not _is_descriptor(diagram, label) and diagram.is_near_structure(label, radius)


def _is_uncharged_ion(diagram: DiagramGraph, label: DiagramNode) -> bool:
    """Detect a formula that lacks only a charge, if it has a count or the structure needs a counter-ion."""
    if len(label.text) < 3 or _CAPTION.fullmatch(label.text):
        return False
    is_expected = re.search(r"[A-Z].*[)\]][2-9]$", label.text) or diagram.compute_total_charge()
    return bool(is_expected) and any(diagram.parse_salts(label, charge) for charge in ION_CHARGES)


def _has_anion(diagram: DiagramGraph) -> bool:
    return any(node.text and diagram.parse_node(node).group.charge < 0 for node in diagram.nodes)


def _is_unbonded_substituent(diagram: DiagramGraph, label: DiagramNode) -> bool:
    if not diagram.is_near_structure(label, THRESHOLDS.residual_radius_bonds):
        return False
    if label.text == "R":  # in a drawing with wedges it is a CIP descriptor
        return not _is_descriptor(diagram, label)
    is_metal = label.text in _COMPLEX_METALS
    return is_metal or is_substituent_text(label.text, label.scripts, diagram.abbreviations)


def _is_split_salt(diagram: DiagramGraph, label: DiagramNode) -> bool:
    """Detect the second half of a salt: `ClH` splits into `C` and `H` if the thin `l` is not detected."""
    previous = find_preceding_label(diagram, diagram.get_position(label)) if len(label.text) < 3 else None
    return previous is not None and len(previous.text) < 3 and is_salt_text(previous.text + label.text)


def _is_word_after_dot(diagram: DiagramGraph, label: DiagramNode) -> bool:
    is_word = len(label.text) >= 4 and label.text.isalnum() and not label.text.isdigit()
    dot = find_preceding_label(diagram, diagram.get_position(label), gap_count=2) if is_word else None
    return dot is not None and dot.text in "·*"


def _find_hydrogen_owner(diagram: DiagramGraph, hydrogen: DiagramNode) -> DiagramNode | None:
    """Return a nearby atom whose implicit hydrogens already account for the detached `hydrogen`."""
    position = diagram.compute_centre(hydrogen)
    for node in (node for node in diagram.nodes if node.text.strip("+⊕") in ("N", "O", "S", "C")):
        has_free_valence = node.valence < {"N": 3, "C": 4}.get(node.text, 2)
        is_near = diagram.compute_distance(node, position) < THRESHOLDS.charge_radius_bonds
        if is_near and (has_free_valence or len(node.text) > 1 or node.charge > 0):
            return node
    return None
