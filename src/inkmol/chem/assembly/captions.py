"""Removes text that describes the structure but is not part of it: legends, bullet lists and formulas."""

import re
from collections import Counter

from inkmol.chem.assembly.aromatic import kekulise_rings
from inkmol.chem.assembly.diagram import DiagramGraph, DiagramNode
from inkmol.chem.assembly.molecular_graph import MolecularGraph
from inkmol.chem.assembly.stereo_groups import parse_stereo_group_type
from inkmol.chem.assembly.thresholds import THRESHOLDS
from inkmol.chem.labels.salts import DOTS, is_salt_text, parse_molecular_formula
from inkmol.core.components import find_connected_components

type Line = list[DiagramNode]  # words from left to right

_VARIABLE = r"""(?<![A-Z(])(Ar|Het|Hal|PG|[AELMQRW-Z])['"]*[0-9]{0,2}[a-z]?['"]*"""
_LEGEND_START = re.compile(rf"{_VARIABLE}(?:=|$)")
_DEFINITION = re.compile(rf"{_VARIABLE}(?: ?=| [^ ]+,)")  # a thin `=` is often not detected
_COUNTED_FORMULA = re.compile(r"[0-9./½xn]*(?:[A-Z][a-z]?|[-+()0-9])+")


def remove_text_lines(diagram: DiagramGraph) -> None:
    """Remove legends such as `R = H, Me` and bullet points from `diagram`.

    Any `=` or dash in them that became a bond is removed too.
    """
    text_nodes = _find_text_fragments(diagram)
    words = diagram.annotations + text_nodes
    if not any(word.text[0] in DOTS or _LEGEND_START.search(word.text) for word in words):
        return
    structure_text = " ".join(node.text for node in diagram.nodes if node not in text_nodes)
    lines, removed = _group_lines(diagram, words), list[DiagramNode]()
    unfinished: Line = []  # the last line of a legend, if that ends in a comma
    for line in lines:
        start = 0 if _is_next_line(diagram, unfinished, line) else _find_legend_start(line, structure_text)
        if start is not None:
            removed += [word for word in line[start:] if word.edges or word.text[0] not in DOTS]
            unfinished = line if line[-1].text[-1] in ",;" else []
    items = [line for line in lines if line[0].text[0] in DOTS and _is_prose(diagram, line)]
    for line in items:
        has_operator = any(re.search("[=%:]", word.text) for word in line)
        if has_operator or any(_are_aligned(diagram, line, other) for other in items if other is not line):
            removed += line

    for edge in [edge for edge in diagram.edges if edge.start in removed or edge.end in removed]:
        diagram.remove_edge(edge)
    omitted = {word for word in removed if not parse_stereo_group_type(word.text)}
    diagram.annotations = [label for label in diagram.annotations if label not in omitted]


def remove_formula_captions(diagram: DiagramGraph) -> None:
    """Remove each annotation of `diagram` that is its molecular formula, with or without its salts."""
    formulas = {label: parse_molecular_formula(label.text) for label in diagram.annotations}
    if not any(formulas.values()):
        return
    kekulise_rings(graph := MolecularGraph(diagram))
    (mol := graph.to_mol()).UpdatePropertyCache(strict=False)
    salt_points = {index for salt in diagram.salts for index in salt.points}
    total, drawn = Counter[str](), Counter[str]()
    for node, atom in zip(graph.nodes, mol.GetAtoms(), strict=True):
        for counts in (total,) if node.points[0] in salt_points else (total, drawn):
            counts.update([atom.GetSymbol()] + ["H"] * atom.GetTotalNumHs())
    for label, formula in formulas.items():
        # Subscripts are often misread. An error in the structure would change more than its carbon count.
        if formula and any({**formula, "C": 0} == {**counts, "C": 0} for counts in (total, drawn)):
            diagram.annotations.remove(label)


def _find_text_fragments(diagram: DiagramGraph) -> list[DiagramNode]:
    """Return the nodes of the fragments that are only labels on one line, unless there is nothing else."""
    if not any(edge.start.text and edge.end.text for edge in diagram.edges):
        return []
    nodes = []
    for fragment in diagram.find_fragments():
        heights = [diagram.get_position(node).imag for node in fragment]
        if all(node.text for node in fragment) and max(heights) - min(heights) < THRESHOLDS.same_line_bonds:
            nodes += fragment
    return nodes if len(nodes) < len(diagram.nodes) else []


def _group_lines(diagram: DiagramGraph, words: list[DiagramNode]) -> list[Line]:
    """Group `words` into lines, from top to bottom."""
    lefts = {word: diagram.get_position(word).real for word in words}
    rights = {word: diagram.positions[word.points[-1]].real for word in words}
    heights = {word: diagram.compute_centre(word).imag for word in words}

    def get_neighbours(word: DiagramNode) -> list[DiagramNode]:
        level = (other for other in words if abs(heights[other] - heights[word]) < THRESHOLDS.same_line_bonds)
        gaps = {other: max(lefts[other] - rights[word], lefts[word] - rights[other]) for other in level}
        bonded = [edge.get_neighbour(word) for edge in word.edges]
        return bonded + [other for other, gap in gaps.items() if gap < THRESHOLDS.legend_gap_bonds]

    lines = find_connected_components(sorted(words, key=heights.__getitem__), get_neighbours)
    return [sorted(line, key=lefts.__getitem__) for line in lines]


def _find_legend_start(line: Line, structure_text: str) -> int | None:
    """Return the index of the word that begins a definition in `line`, or None.

    A bond counts as `=` only after a variable of `structure_text`, so `X=C=O` can be a molecule.
    """
    for index, (word, following) in enumerate(zip(line, [*line[1:], None], strict=True)):
        if (variable := _LEGEND_START.search(word.text)) is None:
            continue
        if not word.edges:
            is_definition = bool(_DEFINITION.search(f"{word.text} {following.text if following else ''}"))
        else:
            is_double = [(edge.order, edge.get_neighbour(word)) for edge in word.edges] == [(2, following)]
            is_definition = variable[1] in structure_text and (is_double or "=" in variable[0])
        if is_definition:
            return min([index, *(i for i, earlier in enumerate(line) if _LEGEND_START.search(earlier.text))])
    return None


def _is_next_line(diagram: DiagramGraph, upper: Line, lower: Line) -> bool:
    if not upper:
        return False
    start, left = diagram.get_position(lower[0]), diagram.get_position(upper[0])
    right = diagram.positions[upper[-1].points[-1]]
    is_below = left.real - THRESHOLDS.word_gap_bonds < start.real < right.real
    return is_below and start.imag - left.imag < THRESHOLDS.line_pitch_bonds


def _is_prose(diagram: DiagramGraph, line: Line) -> bool:
    """Return whether `line`, which begins with a dot, does not start with a salt's formula or name."""
    text = "".join(word.text for word in line[: 2 + (line[0].text in DOTS)]).lstrip(DOTS)
    is_salt = is_salt_text(text) or any(diagram.parse_salts(word, 0) for word in line[:2])
    return bool(text) and not is_salt and not _COUNTED_FORMULA.fullmatch(text)


def _are_aligned(diagram: DiagramGraph, first: Line, second: Line) -> bool:
    offset = diagram.get_position(first[0]) - diagram.get_position(second[0])
    return abs(offset.real) < THRESHOLDS.same_line_bonds
