"""The result of recognising one molecule."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any, Self

from rdkit import Chem

from inkmol.chem import export
from inkmol.chem.assembly.result import Assembly
from inkmol.chem.assembly.stereo_groups import parse_stereo_group_type
from inkmol.chem.cxsmiles_features import add_stereo_groups, describe_features
from inkmol.chem.layout import complete_layout
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.source_data import SourceData
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode, format_issues

OK_CONFIDENCE = 0.9
MAX_CONFIDENCE_WITH_WARNING = 0.5
# InChI is slow, and can only fail for an unusual element, an isotope, a multiple charge or a dative bond.
_INCHI_RISK_QUERY = Chem.MolFromSmarts("[!#0&!#6&!#7&!#8&!F&!#15&!#16&!Cl&!Br&!I,!0,!+0&!+&!-,$(*->*)]")


class Status(StrEnum):
    OK = "ok"
    UNCERTAIN = "uncertain"
    INVALID = "invalid"
    NO_STRUCTURE = "no_structure"
    ERROR = "error"


@dataclass(frozen=True, repr=False)
class Structure(SourceData):
    """A recognised molecule, with its location in the input and its confidence (0 to 1).

    Without a molecule the text formats are empty, and `mol` and `mol_weight` are None.

    Attributes:
        box, drawing: In the input's pixels, or in points for a PDF.
        atom_confidence, bond_confidence: In the atom and bond order of `mol`.
        packed_mol: The serialised molecule. Bytes keep a structure immutable, comparable and picklable.
        turn: The anticlockwise quarter turns by which the drawing is rotated from upright.
        issues: The reasons for `status`, from which `message` is formatted.
        uncapped_confidence: The model's confidence before any issue capped it.
        label_confidence: How certain `label` is, from 0 to 1 and not calibrated; None without a label.
        caption: All the text that belongs to the structure.
        properties: The values of its table row by column header, or those of its caption, as printed.
        parent: `PAGE.INDEX` of the scaffold that it was enumerated from.
        pages: Every page with this compound, if its duplicates were merged; otherwise empty.
        substituents: The values that were joined to that scaffold.
        reference_drawing: The default reader's drawing of the crop, if it verified a model that draws none.
    """

    status: Status
    confidence: float = 0.0
    message: str = ""
    box: Box | None = None
    drawing: Drawing | None = None
    atom_confidence: tuple[float, ...] = ()
    bond_confidence: tuple[float, ...] = ()
    file: str = ""
    page: int = 1
    index: int = 1
    label: str = ""
    model: str = ""
    packed_mol: bytes = b""
    turn: int = 0
    issues: tuple[Issue, ...] = ()
    uncapped_confidence: float = 0.0
    label_confidence: float | None = None
    caption: str = ""
    properties: dict[str, str] = field(default_factory=dict, hash=False)
    parent: str = ""
    pages: tuple[int, ...] = ()
    substituents: tuple[Substituent, ...] = ()
    reference_drawing: Drawing | None = field(default=None, compare=False)

    @classmethod
    def from_assembly(
        cls,
        assembly: Assembly,
        drawing: Drawing | None,
        confidence: float,
        box: Box | None,
        hint: Issue | None = None,
    ) -> Self:
        """Derive the status from the issues of `assembly` and from `confidence` (0 to 1).

        `drawing` and `box` are stored as given. `hint` is appended, and replaces the default explanation.
        """
        issues = sorted(assembly.issues, key=lambda issue: not issue.is_fatal)
        capped_confidence = confidence
        if issues and issues[0].is_fatal:
            status, capped_confidence = Status.INVALID, 0.0
        elif assembly.mol is None:
            status, capped_confidence, box = Status.NO_STRUCTURE, 0.0, None
            issues, hint = [], hint or Issue(IssueCode.NO_MOLECULE)
        elif issues:
            status, capped_confidence = Status.UNCERTAIN, min(confidence, MAX_CONFIDENCE_WITH_WARNING)
        elif confidence >= OK_CONFIDENCE:
            status = Status.OK
        else:
            status, hint = Status.UNCERTAIN, hint or Issue(IssueCode.LOW_CONFIDENCE, (OK_CONFIDENCE,))
        structure = cls(
            status,
            float(capped_confidence),
            box=box,
            drawing=drawing,
            atom_confidence=assembly.atom_confidence,
            bond_confidence=assembly.bond_confidence,
            packed_mol=b"" if assembly.mol is None else export.pack_mol(assembly.mol),
            uncapped_confidence=float(confidence),
        )
        structure = structure.replace_issues(status, *issues, *filter(None, [hint]))
        return structure._flag_features(assembly.mol)._flag_inchi_failure(assembly.mol)

    @classmethod
    def from_issue(cls, status: Status, code: IssueCode, *arguments: str | float) -> Self:
        """Return a result without a molecule, whose `status` is explained by `code` and its `arguments`."""
        return cls(status).replace_issues(status, Issue(code, arguments))

    def replace_issues(self, status: Status, *issues: Issue) -> Self:
        """Return a copy with `status`, `issues`, and the message that is formatted from them."""
        return replace(self, status=status, issues=issues, message=format_issues(issues))

    def mark_uncertain(self, code: IssueCode, *arguments: str | float) -> Self:
        """Return the molecule as `uncertain`, with `code` and its `arguments` as the first issue.

        A result without a molecule is returned unchanged.
        """
        if self.status not in (Status.OK, Status.UNCERTAIN):
            return self
        is_new = all((issue.code, issue.arguments) != (code, arguments) for issue in self.issues)
        issues = [Issue(code, arguments)] * is_new + list(self.issues)
        if self.message not in ("", format_issues(self.issues)):  # set by a user's own recogniser
            issues.append(Issue(IssueCode.CUSTOM_MESSAGE, (self.message,)))
        capped = replace(self, confidence=min(self.confidence, MAX_CONFIDENCE_WITH_WARNING))
        return capped.replace_issues(Status.UNCERTAIN, *issues)

    def apply_label(self, label: str) -> Self:
        """Return a copy with the compound number `label`. One such as `rac-12` also adds a stereo group."""
        structure, group_type = replace(self, label=label), parse_stereo_group_type(label)
        if not group_type or "@" not in self.smiles or self._has_cxsmiles_features:
            return structure
        mol = Chem.Mol(self.packed_mol)
        mol = add_stereo_groups(mol, [(group_type, range(mol.GetNumAtoms()))])
        return replace(structure, packed_mol=export.pack_mol(mol))._flag_features(mol)

    def _flag_features(self, mol: Chem.Mol | None) -> Self:
        """Mark as uncertain if `mol` needs CXSMILES, because `ok` guarantees a complete plain SMILES."""
        description = mol and describe_features(mol)
        return self.mark_uncertain(IssueCode.NEEDS_CXSMILES, description) if description else self

    def _flag_inchi_failure(self, mol: Chem.Mol | None) -> Self:
        """Mark as uncertain if `mol` has neither variables nor repeat units, and yet no InChI."""
        can_fail = mol and (
            mol.GetNumAtoms() > export.MAX_INCHI_ATOM_COUNT or mol.HasSubstructMatch(_INCHI_RISK_QUERY)
        )
        has_failed = can_fail and self._is_fully_specified and not self.inchi
        return self.mark_uncertain(IssueCode.INCHI_FAILED) if has_failed else self

    @cached_property
    def _has_cxsmiles_features(self) -> bool:
        return bool(self.packed_mol and describe_features(Chem.Mol(self.packed_mol)))

    @cached_property
    def _is_fully_specified(self) -> bool:
        return bool(self.smiles) and "*" not in self.smiles and "Sg:" not in self.cxsmiles

    @cached_property
    def mol(self) -> Chem.Mol | None:
        """The molecule with the drawing's layout and wedges. Mutating it does not affect other formats."""
        return Chem.Mol(self._packed_mol_with_layout) if self.packed_mol else None

    @cached_property
    def smiles(self) -> str:
        return _write_smiles(self.packed_mol) if self.packed_mol else ""

    @cached_property
    def cxsmiles(self) -> str:
        needs_extension = any(symbol in self.smiles for symbol in "*<>") or self._has_cxsmiles_features
        return export.to_cxsmiles(Chem.Mol(self.packed_mol)) if needs_extension else self.smiles

    @cached_property
    def inchi(self) -> str:
        """The standard InChI; empty for a molecule with variable groups or repeat units."""
        return export.to_inchi(self.smiles) if self._is_fully_specified else ""

    @cached_property
    def inchikey(self) -> str:
        return str(Chem.InchiToInchiKey(self.inchi)) if self.inchi else ""

    @cached_property
    def molfile(self) -> str:
        return export.to_molfile(Chem.Mol(self._packed_mol_with_layout)) if self.packed_mol else ""

    @cached_property
    def formula(self) -> str:
        from rdkit.Chem.rdMolDescriptors import CalcMolFormula

        return str(CalcMolFormula(Chem.Mol(self.packed_mol))) if self.packed_mol else ""

    @cached_property
    def mol_weight(self) -> float | None:
        """The molecular weight in g/mol; None for a molecule with variable groups or repeat units."""
        if not self._is_fully_specified:
            return None
        hydrogen_mass, mol = Chem.GetPeriodicTable().GetAtomicWeight(1), Chem.Mol(self.packed_mol)
        masses = (atom.GetMass() + hydrogen_mass * atom.GetTotalNumHs() for atom in mol.GetAtoms())
        return round(float(sum(masses)), 3)

    @cached_property
    def _packed_mol_with_layout(self) -> bytes:
        return export.pack_mol(complete_layout(Chem.Mol(self.packed_mol)))

    def _repr_svg_(self) -> str | None:
        return None if self.mol is None else export.to_svg(self.mol)

    def __repr__(self) -> str:
        return f"Structure({self.smiles or self.message!r}, {self.status}, confidence={self.confidence:.2f})"

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cached `mol`: pickling drops its properties, so the copy rebuilds it from bytes."""
        return {name: value for name, value in self.__dict__.items() if name != "mol"}


@lru_cache(maxsize=256)
def _write_smiles(packed_mol: bytes) -> str:
    """Each stage copies a structure with `replace`, which drops its cached properties."""
    return export.to_smiles(Chem.Mol(packed_mol))
