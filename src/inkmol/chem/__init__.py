"""Chemistry: converts a `Drawing` to an RDKit molecule and a `Structure`."""

from inkmol.chem.assembly.pipeline import assemble
from inkmol.chem.assembly.result import Assembly
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.structure import OK_CONFIDENCE, Status, Structure

__all__ = ["OK_CONFIDENCE", "Abbreviations", "Assembly", "Status", "Structure", "assemble"]
