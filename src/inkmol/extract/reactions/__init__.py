"""Builds reactions from the arrows, plus signs, structures and text of a document's pages."""

from inkmol.extract.reactions.pipeline import extract_reactions

__all__ = ["extract_reactions"]
