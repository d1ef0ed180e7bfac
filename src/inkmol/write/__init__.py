"""Output of structures and reactions: records, text formats, reports and overlay images."""

from inkmol.write.formats import FORMATS, REACTION_FORMATS, SMILES_ONLY
from inkmol.write.kaggle import KaggleWriter
from inkmol.write.overlay import draw_overlay
from inkmol.write.record import COLUMNS, Record, to_record
from inkmol.write.reports import REACTION_REPORTS, REPORTS
from inkmol.write.writer import Writer

__all__ = [
    "COLUMNS",
    "FORMATS",
    "REACTION_WRITERS",
    "SMILES_ONLY",
    "WRITERS",
    "Record",
    "Writer",
    "draw_overlay",
    "to_record",
]

# By the value of --format.
WRITERS: dict[str, Writer] = {**FORMATS, "kaggle": KaggleWriter(), **REPORTS}
REACTION_WRITERS: dict[str, Writer] = {**REACTION_FORMATS, **REACTION_REPORTS}
