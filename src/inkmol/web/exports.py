"""Builds downloads in two steps, both in workers: `export_item` for each item, and then `join_parts`."""

import hashlib
import io
import zipfile
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from inkmol.chem import OK_CONFIDENCE, Abbreviations, Assembly
from inkmol.core.drawing import Drawing
from inkmol.core.issues import IssueCode
from inkmol.dataset.writer import DatasetWriter
from inkmol.imaging.encoding import encode_image
from inkmol.reader import Reader
from inkmol.web.editing.edits import find_unbonded_vertices, remove_points
from inkmol.web.images import load_image_url
from inkmol.web.neighbours import erase_neighbours
from inkmol.web.reactions import extract_stored_reactions
from inkmol.web.revisions import restore_displayed_structure, restore_structure
from inkmol.web.schema import ItemRequest, ReactionExportRequest
from inkmol.write import COLUMNS, FORMATS
from inkmol.write.ctfiles import format_location
from inkmol.write.formats import REACTION_FORMATS
from inkmol.write.record import REACTION_COLUMNS
from inkmol.write.reports.entries import make_entry
from inkmol.write.reports.subjects import REACTIONS
from inkmol.write.reports.workbook import build_workbook
from inkmol.write.writer import encode_text

ExportName = Literal["sdf", "csv", "xlsx", "training"]
ReactionExportName = Literal["rdf", "csv", "xlsx"]

OUTPUT_FILES: dict[ExportName, tuple[str, str]] = {  # the file name and the media type
    "sdf": ("structures.sdf", "chemical/x-mdl-sdfile"),
    "csv": ("structures.csv", "text/csv"),
    "xlsx": ("structures.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "training": ("my-drawings.zip", "application/zip"),
}
REACTION_MEDIA_TYPES = {"rdf": "chemical/x-mdl-rdfile"} | {
    name: OUTPUT_FILES[name][1] for name in ("csv", "xlsx")
}
UNKNOWN_LABEL_CODES = {IssueCode.UNKNOWN_LABEL, IssueCode.UNKNOWN_SALT, IssueCode.LABEL_VALENCE}
MAX_LISTED_NAMES, MAX_NAME_LENGTH = 3, 60
FINE_TUNING_CONFIG = """\
# `inkmol train tune.toml` fine-tunes the packaged model on this directory.
output = "model"

[data]
labelled = ["."]
"""


class TrainingExample(NamedTuple):
    png: bytes
    drawing_json: str
    smiles: str
    name: str


class OmittedItem(NamedTuple):
    """A structure called `name` that a training export leaves out for `reason`."""

    name: str
    reason: str


def export_item(reader: Reader, item: ItemRequest, name: ExportName) -> str | TrainingExample | OmittedItem:
    """Return the part of the export `name` for `item`. `reader` supplies the abbreviations."""
    if name == "training":
        return _make_training_example(item, reader.abbreviations)
    structure = restore_displayed_structure(item.revision, reader.abbreviations)
    if name == "xlsx":
        return make_entry(replace(structure, crop_png=encode_image(load_image_url(item.picture).image)))
    return FORMATS[name].serialise_result(structure)


def join_parts(_: Reader, parts: list[Any], name: ExportName) -> bytes:
    """Return the file of the export `name`, from the `parts` that `export_item` returned.

    Raises ValueError for a training export without examples.
    """
    if name == "training":
        return _build_training_archive(parts)
    if name == "xlsx":
        return build_workbook(parts)
    return (FORMATS[name].format_header(COLUMNS) + "".join(parts)).encode()


def export_reactions(reader: Reader, request: ReactionExportRequest, name: ReactionExportName) -> bytes:
    """Return the reactions of `request` in the format `name`. Raises ValueError if there is none."""
    reactions = [r for d in request.documents for r in extract_stored_reactions(d, reader.abbreviations)]
    if not reactions:
        raise ValueError(IssueCode.NO_REACTION.template)
    if name == "xlsx":
        return build_workbook(map(make_entry, reactions), REACTIONS)
    writer = REACTION_FORMATS[name]
    return encode_text(
        writer.format_header(REACTION_COLUMNS) + "".join(map(writer.serialise_result, reactions))
    )


def describe_omissions(parts: list[Any]) -> str:
    """Name the first omitted items among `parts` for each reason. The text is empty if there is none."""
    names_by_reason = defaultdict(list)
    for name, reason in _list_omissions(parts):
        names_by_reason[reason].append(name[-MAX_NAME_LENGTH:])
    return "; ".join(
        f"{len(names)} {reason} ({_join_names(names)})" for reason, names in names_by_reason.items()
    )


def _join_names(names: list[str]) -> str:
    return ", ".join(names[:MAX_LISTED_NAMES] + ["…"] * (len(names) > MAX_LISTED_NAMES))


def _list_omissions(parts: list[Any]) -> list[OmittedItem]:
    """Of several examples with one image, only the last is written."""
    last_examples = {part.png: part for part in parts if isinstance(part, TrainingExample)}
    return [
        part if isinstance(part, OmittedItem) else OmittedItem(part.name, "with the same image as another")
        for part in parts
        if isinstance(part, OmittedItem)
        or (isinstance(part, TrainingExample) and last_examples[part.png] is not part)
    ]


def _make_training_example(item: ItemRequest, abbreviations: Abbreviations) -> TrainingExample | OmittedItem:
    """Omit all but a confirmed drawing whose labels are understood, since no other is known to be correct."""
    structure, assembly = restore_structure(item.revision, abbreviations)
    name = " in ".join(filter(None, (structure.label, format_location(structure))))
    if not (structure.smiles and structure.drawing):
        return OmittedItem(name, "without a drawing of a molecule")
    if item.revision.state != "confirmed":
        return OmittedItem(name, "not confirmed")
    if any(issue.code in UNKNOWN_LABEL_CODES for issue in assembly.issues):
        return OmittedItem(name, "with a label that was not understood")
    ink, drawing = load_image_url(item.picture).ink, _remove_unverified_points(structure.drawing, assembly)
    height, width = ink.shape
    drawing = drawing.transform_points(lambda x, y: (min(max(x, 0), width), min(max(y, 0), height)))
    png = encode_image(255 - erase_neighbours(ink, drawing, is_complete=True), ".png")
    return TrainingExample(png, drawing.to_json(), structure.smiles, name)


def _remove_unverified_points(drawing: Drawing, assembly: Assembly) -> Drawing:
    """Remove low-confidence points outside the molecule: a user checks neither captions nor noise."""
    used = drawing.get_bonded_points().union(assembly.point_indices)
    uncertain = {i for i, point in enumerate(drawing.points) if point.confidence < OK_CONFIDENCE} - used
    captions = (label for label in drawing.labels if used.isdisjoint(label) and uncertain & {*label})
    keypoints = uncertain.difference(*drawing.labels) | find_unbonded_vertices(drawing)
    return remove_points(drawing, keypoints.union(*captions))


def _build_training_archive(parts: list[Any]) -> bytes:
    """Zip a labelled directory. File names are content hashes, so that several exports can be merged."""
    if not (examples := [part for part in parts if isinstance(part, TrainingExample)]):
        raise ValueError(f"no usable drawing has been confirmed yet: {describe_omissions(parts)}")
    by_hash = {hashlib.sha256(example.png).hexdigest()[:16]: example for example in examples}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        with closing(DatasetWriter(archive)) as writer:
            for stem, example in by_hash.items():
                writer.add_example(stem, example.png, (example.smiles, ""), drawing=example.drawing_json)
        archive.writestr("tune.toml", FINE_TUNING_CONFIG)
        if omissions := _list_omissions(parts):
            archive.writestr("left-out.txt", "".join(f"{name}: {reason}\n" for name, reason in omissions))
    return buffer.getvalue()
