"""Builds the target text on which a sequence model is trained."""

from collections.abc import Sequence
from typing import NamedTuple

from inkmol.core.molecule_layout import Layout
from inkmol.recognise.sequence.notation.drawn_inchi import write_inchi
from inkmol.recognise.sequence.notation.drawn_smiles import write_smiles
from inkmol.recognise.sequence.notation.inline_inchi import write_inline_inchi
from inkmol.recognise.sequence.notation.tokens import Notation
from inkmol.recognise.sequence.notation.traversal import traverse_layout


class Target(NamedTuple):
    """`atoms` lists the molecule's atom indices in the order of `text`, and is empty if that is unknown."""

    text: str
    atoms: Sequence[int] = ()


def make_layout_target(
    layout: Layout,
    positions: Sequence[complex],
    notation: Notation,
    *,
    drawing_order: bool,
    has_circles: bool = False,
) -> Target | None:
    """Write `layout`, whose atoms are at `positions` in the image, in `notation`.

    `has_circles` is whether the image shows aromatic rings with circles.
    Returns None if the notation cannot express the molecule. Needs RDKit unless `drawing_order` is set.
    """
    traversal, inchi = traverse_layout(layout, positions), notation != "smiles"
    if notation == "inchi-inline":
        text = write_inline_inchi(layout, traversal)
        return Target(text, traversal.order) if text else None
    if inchi and drawing_order:
        text_and_atoms = write_inchi(layout, traversal)
        return text_and_atoms and Target(*text_and_atoms)
    if (smiles := write_smiles(layout, traversal, has_circles)) is None:
        return None
    if drawing_order:
        return Target(smiles, traversal.order)
    canonical = make_canonical_target(smiles, inchi=inchi)
    if canonical is None or any(atom.element == "H" for atom in layout.atoms):  # RDKit renumbers these
        return canonical and Target(canonical.text)
    return Target(canonical.text, [traversal.order[atom] for atom in canonical.atoms])


def make_canonical_target(smiles: str, *, inchi: bool) -> Target | None:
    """Convert `smiles` to canonical SMILES or, with `inchi`, to InChI. Return None if that fails.

    `smiles` may name its variables in brackets or as CXSMILES.
    """
    from inkmol.chem.export import to_numbered_inchi
    from inkmol.chem.markush.placeholders import parse_placeholder_smiles, to_placeholder_smiles

    if (mol := parse_placeholder_smiles(smiles)) is None:
        return None
    text, atoms = to_numbered_inchi(mol) if inchi else to_placeholder_smiles(mol)
    return Target(text, atoms) if text else None
