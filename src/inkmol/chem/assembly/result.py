"""The result of assembling a drawing."""

from dataclasses import dataclass

from rdkit import Chem

from inkmol.core.drawing import Drawing
from inkmol.core.issues import Issue


@dataclass(frozen=True)
class Assembly:
    """A molecule and the issues found while building it.

    Attributes:
        mol: None if an issue is fatal or the drawing has no bond. Its conformer is in ångströms with y up.
            Implied atoms lie on their label until `Structure.mol` lays them out, because that is slow.
        point_indices: The drawing's points that belong to the structure.
        atom_confidence, bond_confidence: In the atom and bond order of `mol`.
        restored_drawing: The drawing with its missing strokes added, or None if none were.
    """

    mol: Chem.Mol | None = None
    issues: tuple[Issue, ...] = ()
    point_indices: tuple[int, ...] = ()
    atom_confidence: tuple[float, ...] = ()
    bond_confidence: tuple[float, ...] = ()
    restored_drawing: Drawing | None = None
