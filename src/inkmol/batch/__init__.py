"""Reads many inputs page by page, on many cores or machines, with ordered and resumable output."""

from inkmol.batch.listing import walk_directory
from inkmol.batch.progress import Progress
from inkmol.batch.run import Batch

__all__ = ["Batch", "Progress", "walk_directory"]
