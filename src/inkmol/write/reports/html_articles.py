"""The HTML of one structure or reaction in a report."""

import math
from collections.abc import Mapping
from html import escape
from typing import Any

from inkmol.write.record import ROLES, format_participants, format_value
from inkmol.write.reports.entries import Entry, escape_unprintable
from inkmol.write.reports.images import EncodedImage
from inkmol.write.reports.subjects import STRUCTURES, Subject

type Fields = list[tuple[str, object]]


def escape_text(text: str) -> str:
    """Return `text` as HTML without markup or control characters."""
    return escape(escape_unprintable(text))


def render_article(entry: Entry, subject: Subject) -> str:
    """Return the heading, the two images and the fields of `entry`, in a report on `subject`."""
    record, noun = entry["record"], subject.noun
    label = (
        f"<b><bdi>{escape_text(record['label'])}</bdi></b> "
        if subject == STRUCTURES and record["label"]
        else ""
    )
    parent = f", enumerated from {noun} {escape_text(record['parent'])}" if record.get("parent") else ""
    message = record["message"] and f"<p>{escape_text(record['message'])}</p>\n"
    confidence = math.floor(round(record["confidence"] * 100, 2)) / 100  # rounded down, as in `to_record`
    crop = _render_figure(entry["crop"], "Crop")
    identifiers, fields = (_describe_structure if subject == STRUCTURES else _describe_reaction)(record)
    fields += [(name, value) for name, value in record.items() if name not in subject.columns]
    return f"""<article data-status="{record["status"]}">
<h2><span>{label}<bdi>{escape_text(record["file"])}</bdi>, page {record["page"]}, \
{noun} {record["index"]}{parent}</span> <em>{record["status"]} {confidence:.2f}</em></h2>
<div>{crop}{_render_figure(entry["redrawing"], "Redrawing")}</div>
{message}{identifiers}{_render_fields(fields)}</article>
"""


def _describe_structure(record: Mapping[str, Any]) -> tuple[str, Fields]:
    identifiers = f"<code>{escape_text(record['smiles'])}</code>\n"
    identifiers += f"<small>{escape_text(record['formula'])} &ensp;{record['inchikey']}</small>\n"
    caption = record.get("caption") if record.get("caption") != record["label"] else ""
    return identifiers, [*record.get("properties", {}).items(), ("caption", caption)]


def _describe_reaction(record: Mapping[str, Any]) -> tuple[str, Fields]:
    fields: Fields = [(name, record[name]) for name in ("conditions", "yield")]
    fields += [(role, format_participants(record[role])) for role in ROLES]
    return f"<code>{escape_text(record['reaction_smiles'])}</code>\n", fields


def _render_fields(fields: Fields) -> str:
    items = "".join(
        f"<dt><bdi>{escape_text(name)}</bdi></dt> <dd><bdi>{escape_text(format_value(value))}</bdi></dd>\n"
        for name, value in fields
        if value
    )
    return items and f"<dl>\n{items}</dl>\n"


def _render_figure(image: EncodedImage | None, alt_text: str) -> str:
    if image is None:
        return f'<figure data-missing="No {alt_text.lower()}"></figure>'
    return (
        f'<figure><img alt="{alt_text}" loading="lazy" width="{image["width"]}" height="{image["height"]}" '
        f'src="data:{image["media_type"]};base64,{image["base64"]}"></figure>'
    )
