"""Report entries: a record and its two images, serialised as one line of JSON."""

import json
import re
from typing import Any, TypedDict

from inkmol.chem import Status, Structure
from inkmol.chem.reaction import Reaction
from inkmol.write.record import to_full_record
from inkmol.write.reports.images import EncodedImage, render_entry_images

# Characters that are invalid in XML or invisible. Surrogates represent a file name's non-UTF-8 bytes.
UNPRINTABLE_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Entry(TypedDict):
    """The keys are stored in the `.rows` file of an unfinished report."""

    record: dict[str, Any]
    crop: EncodedImage | None
    redrawing: EncodedImage | None


def make_entry(result: Structure | Reaction) -> str:
    """Return the entry of `result` as one line of ASCII."""
    crop, redrawing = render_entry_images(result)
    return json.dumps(Entry(record=to_full_record(result), crop=crop, redrawing=redrawing)) + "\n"


def has_result(entry: Entry) -> bool:
    """Return whether `entry` is a structure or a reaction, valid or not, and no empty page or error."""
    return entry["record"]["status"] not in (Status.NO_STRUCTURE, Status.ERROR)


def escape_unprintable(text: str) -> str:
    r"""Replace each unprintable character of `text` with an escape sequence such as \x07."""
    return UNPRINTABLE_CHARACTER.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
