"""Finds the variables that only the rest of the page reveals: a framed word, or an element's letter."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from rdkit import Chem

from inkmol.chem import Abbreviations, Structure, assemble
from inkmol.chem.markush.drawings import rotate_upright
from inkmol.chem.markush.variables import NAME_PROPERTY, find_dummy_atoms
from inkmol.core.drawing import Bond, BondKind, Drawing, Point
from inkmol.core.geometry import AffineTransform, Box
from inkmol.core.issues import IssueCode
from inkmol.extract.compounds.thresholds import THRESHOLDS
from inkmol.extract.content import PageContent
from inkmol.extract.tables.elements import has_attachment

_FRAMED_WORD = re.compile("linker|spacer", re.IGNORECASE)
_LETTER_DEFINITION = re.compile(r"^([BCDKP]) ?=$|(?<![\w=-])([BCDKP])(?= = [A-Z])")
_LETTER_HEADER = re.compile(r"(?:[Rr]ing )?[A-Z](?: ?[-/,] ?[A-Z])*(?:[ -][Rr]ing)?")
_PLACEHOLDERS = "JQGME"  # letters that are always variables, and stand in for a name during assembly
_MOLECULE_FIELDS = (
    "status confidence message issues drawing packed_mol atom_confidence bond_confidence".split()
)


def expose_variables(content: PageContent, abbreviations: Abbreviations) -> tuple[Structure, ...]:
    """Return the structures of `content`, with those reassembled whose variables were not read as such.

    A framed word joins the structures at its sides. The first becomes the whole, and the second uncertain.
    """
    letters = sorted(set(_iter_letters(content)))
    structures = [_expose_letters(structure, letters, abbreviations) for structure in content.structures]
    for span in (span for span in content.spans if _FRAMED_WORD.fullmatch(span.text)):
        parts = [structure for structure in structures if _is_beside(structure, span.box)]
        word = span.box.rotate_upright(content.quarter_turns)
        if parts and (drawing := _replace_frame(list(map(rotate_upright, parts)), word)):
            whole = replace(parts[0], box=Box.from_union(part.box for part in parts if part.box))
            whole = _reassemble_structure(whole, drawing, {_PLACEHOLDERS[0]: span.text}, abbreviations)
            # A word that only annotates a molecule from nearby would close a ring.
            is_chain = whole.mol and not any(
                atom.IsInRing()
                for atom in find_dummy_atoms(whole.mol)
                if atom.HasProp(NAME_PROPERTY) and atom.GetProp(NAME_PROPERTY) == span.text
            )
            for part in parts if is_chain and "." not in whole.smiles else ():
                updated = whole if part is parts[0] else part
                structures[structures.index(part)] = updated.mark_uncertain(IssueCode.TOUCHING_INK)
    return tuple(structures)


def _iter_letters(content: PageContent) -> Iterator[str]:
    """Yield each element's letter that a definition, or the header of a column without numbers, names."""
    for span in content.spans:
        yield from (match[1] or match[2] for match in _LETTER_DEFINITION.finditer(span.text))
    for table in content.tables:
        for header, *cells in zip(table.headers, *table.rows, strict=True):
            has_groups = any(cell.structure_index or re.search("[A-Z]", cell.text) for cell in cells)
            has_numbers = any(re.fullmatch(r"[<>]?[\d. ±]+", cell.text) for cell in cells)
            if has_groups and not has_numbers and _LETTER_HEADER.fullmatch(header):
                yield from re.findall(r"\b[BCDKP]\b", header)


def _expose_letters(structure: Structure, letters: Sequence[str], abbreviations: Abbreviations) -> Structure:
    if not letters or (drawing := structure.drawing) is None:
        return structure
    bonded, texts = (
        drawing.get_bonded_points(),
        {label: drawing.get_label_text(label) for label in drawing.labels},
    )
    indices = [label[0] for label, text in texts.items() if text in letters and label[0] in bonded]
    free = [letter for letter in _PLACEHOLDERS if letter not in texts.values()]
    names = dict(zip(free, sorted({texts[index,] for index in indices}), strict=False))
    if not names:
        return structure
    placeholders, upright = {name: letter for letter, name in names.items()}, rotate_upright(structure)
    points = (
        point._replace(symbol=placeholders.get(point.symbol, point.symbol)) if index in indices else point
        for index, point in enumerate(upright.points)
    )
    exposed = _reassemble_structure(structure, replace(upright, points=tuple(points)), names, abbreviations)
    return replace(exposed, drawing=drawing)


def _is_beside(structure: Structure, word: Box) -> bool:
    bond_length = structure.drawing.compute_bond_length() if structure.drawing else None
    if not (bond_length and structure.box) or has_attachment(structure):
        return False
    gap_x, gap_y = structure.box.rotate_upright(structure.turn).compute_gaps(
        word.rotate_upright(structure.turn)
    )
    return gap_x < THRESHOLDS.max_frame_margin_bonds * bond_length and gap_y < 0


def _replace_frame(parts: Sequence[Drawing], word: Box) -> Drawing | None:
    """Join `parts` by a label in place of the frame around `word`; None unless two bonds enter it."""
    points, bonds, labels = list[Point](), list[Bond](), list[tuple[int, ...]]()
    for part in parts:
        offset = len(points)
        points += part.points
        bonds += [bond._replace(start=bond.start + offset, end=bond.end + offset) for bond in part.bonds]
        labels += [tuple(index + offset for index in label) for label in part.labels]
    bond_length = max(part.compute_bond_length() or 0 for part in parts)
    offsets = (np.array([point.position for point in points]) - word.centre) / bond_length
    is_level = abs(offsets.imag) < THRESHOLDS.frame_half_height_bonds
    is_outside = is_level & (abs(offsets.real) > word.width / 2 / bond_length)
    # The frame's sides were read as bonds. It is symmetrical, and a piece of its top can reach inwards.
    sides = [abs(offsets.real[is_outside & (offsets.real * sign > 0)]) for sign in (-1, 1)]
    if not all(map(len, sides)):
        return None
    half_width = max(side.min() for side in sides) + THRESHOLDS.frame_tolerance_bonds
    inside = set(np.flatnonzero(is_level & (abs(offsets.real) < half_width)).tolist())
    labels = [label for label in labels if inside.isdisjoint(label)]
    kept = sorted(
        {i for i, point in enumerate(points) if len(point.symbol) > 1} - inside | set().union(*labels)
    )
    indices = dict.fromkeys(range(len(points)), len(kept)) | {old: new for new, old in enumerate(kept)}
    bonds = [bond._replace(start=indices[bond.start], end=indices[bond.end]) for bond in bonds]
    bonds = [bond for bond in bonds if bond.start != bond.end]
    if sum(len(kept) in bond[:2] for bond in bonds) != 2:
        return None
    return Drawing(
        (*(points[index] for index in kept), Point(word.centre.real, word.centre.imag, _PLACEHOLDERS[0])),
        tuple(bond._replace(kind=BondKind.SINGLE) if len(kept) in bond[:2] else bond for bond in bonds),
        (*(tuple(indices[index] for index in label) for label in labels), (len(kept),)),
    )


def _reassemble_structure(
    structure: Structure, upright: Drawing, names: Mapping[str, str], abbreviations: Abbreviations
) -> Structure:
    """Return `structure` with the molecule of `upright`, whose placeholders get their `names`."""
    assembly = assemble(upright, abbreviations)
    for atom in find_dummy_atoms(assembly.mol or Chem.Mol()):
        if atom.HasProp(NAME_PROPERTY) and (name := names.get(atom.GetProp(NAME_PROPERTY))):
            atom.SetProp(NAME_PROPERTY, name)
    drawing = upright.transform_points(AffineTransform(0, 1j**-structure.turn, 1j ** (1 - structure.turn)))
    new = Structure.from_assembly(assembly, drawing, structure.uncapped_confidence, structure.box)
    return replace(structure, **{field: getattr(new, field) for field in _MOLECULE_FIELDS})
