"""Converts between a `Structure` and the `Revision` that the page stores."""

from dataclasses import replace

from inkmol.chem import Abbreviations, Assembly, Status, Structure, assemble, export
from inkmol.chem.assembly.stereo_groups import parse_stereo_group_type
from inkmol.chem.markush.placeholders import parse_placeholder_smiles
from inkmol.core.drawing import Drawing
from inkmol.core.geometry import Box
from inkmol.core.issues import Issue, IssueCode
from inkmol.web.images import make_data_url
from inkmol.web.overlay import build_overlay
from inkmol.web.schema import RenderedRevision, ReviewState, Revision, SetDetails
from inkmol.write import Record, to_record


def render_revision(structure: Structure, assembly: Assembly | None, state: ReviewState) -> RenderedRevision:
    """Return `structure` as the page displays it in the review `state`.

    `assembly` is that of its drawing, if it has one.
    """
    drawing, svg = structure.drawing, structure.mol and export.to_svg(structure.mol, in_colour=False)
    return RenderedRevision(
        record=to_record(structure),
        drawing=drawing.to_dict() if drawing else None,
        state=state,
        molfile=structure.molfile,
        depiction=svg and make_data_url(svg.encode(), "image/svg+xml"),
        sketch=build_overlay(drawing, assembly, state, structure.issues) if drawing and assembly else None,
    )


def parse_drawing(revision: Revision) -> Drawing | None:
    """Return the drawing of `revision`, if it has one. Raises ValueError if it is invalid."""
    return None if revision.drawing is None else Drawing.from_dict(revision.drawing)


def make_edited_revision(drawing: Drawing, record: Record, abbreviations: Abbreviations) -> RenderedRevision:
    """Assemble `drawing` with `abbreviations`, and copy the metadata of `record`.

    The edit may be partial, so the status is never `ok`.
    """
    assembly = assemble(drawing, abbreviations)
    structure = copy_metadata(record, Structure.from_assembly(assembly, drawing, 1.0, None))
    return render_revision(structure.mark_uncertain(IssueCode.UNCONFIRMED_EDIT), assembly, "edited")


def confirm_revision(revision: Revision, abbreviations: Abbreviations) -> RenderedRevision:
    """Give `revision` full confidence, unless its assembly with `abbreviations` has issues.

    Raises ValueError if it has no valid molecule.
    """
    structure, assembly = restore_structure(revision, abbreviations, Issue(IssueCode.CONFIRMED))
    if not structure.smiles:
        raise ValueError("there is no valid molecule to confirm")
    return render_revision(structure, assembly, "confirmed").model_copy(
        update={"enumeration": revision.enumeration}
    )


def apply_details(revision: Revision, details: SetDetails, abbreviations: Abbreviations) -> Revision:
    """Return `revision` with `details`, and without rendered fields, since the page's copies stay valid.

    A label that changes the stereo group, as `rac-` does, gives a `RenderedRevision` from `abbreviations`.
    """
    record, label = revision.record.copy(), details.label.strip()
    old_label = record["label"]
    record.update({"label": label, "caption": details.caption.strip(), "properties": details.properties})
    if label != old_label:
        record["label_confidence"] = 1.0 if label else None
    if parse_stereo_group_type(label) == parse_stereo_group_type(old_label) or "@" not in record["smiles"]:
        return revision.model_copy(update={"record": record})
    if drawing := parse_drawing(revision):
        return make_edited_revision(drawing, record, abbreviations)
    if parse_stereo_group_type(old_label):
        record["cxsmiles"] = record["smiles"]
    structure, _ = restore_structure(revision.model_copy(update={"record": record}), abbreviations)
    rendered = render_revision(structure.mark_uncertain(IssueCode.UNCONFIRMED_EDIT), None, "edited")
    return rendered.model_copy(update={"enumeration": revision.enumeration})


def restore_displayed_structure(revision: Revision, abbreviations: Abbreviations) -> Structure:
    """Return `restore_structure` of the arguments, with the status that the user was shown."""
    record, (structure, _) = revision.record, restore_structure(revision, abbreviations)
    status, confidence = Status(record["status"]), record["confidence"]
    return replace(
        structure,
        status=status,
        confidence=confidence,
        uncapped_confidence=confidence,
        message=record["message"],
    )


def restore_structure(
    revision: Revision, abbreviations: Abbreviations, hint: Issue | None = None
) -> tuple[Structure, Assembly]:
    """Return the molecule that `revision` displayed, with a confidence of 1 and `hint`, and its assembly.

    If the drawing no longer gives that molecule, as when the server has other `abbreviations`, the molecule
    is parsed from the record's CXSMILES and has no drawing. Raises ValueError if that is invalid.
    """
    record, drawing = revision.record, parse_drawing(revision)
    assembly = assemble(drawing, abbreviations) if drawing else Assembly()
    structure = copy_metadata(record, Structure.from_assembly(assembly, drawing, 1.0, None, hint))
    if structure.cxsmiles != record["cxsmiles"]:
        assembly = Assembly(parse_placeholder_smiles(record["cxsmiles"]))
        if assembly.mol is None and record["cxsmiles"]:
            raise ValueError(f"{record['cxsmiles']!r} is not a valid SMILES")
        structure = copy_metadata(record, Structure.from_assembly(assembly, None, 1.0, None, hint))
    return structure, assembly


def copy_metadata(record: Record, structure: Structure) -> Structure:
    """Return `structure` with the label, caption, properties, location, parent and model name of `record`."""
    sides = [s for s in (record["x"], record["y"], record["width"], record["height"]) if s is not None]
    structure = replace(structure.apply_label(record["label"]), box=Box(*sides) if len(sides) == 4 else None)
    return replace(
        structure,
        file=record["file"],
        page=record["page"],
        index=record["index"],
        model=record["model"],
        parent=record.get("parent", ""),
        label_confidence=record.get("label_confidence"),
        caption=record.get("caption", ""),
        properties=record.get("properties", {}),
    )
