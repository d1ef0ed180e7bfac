"""Synthetic lines of text from tables, captions and reaction conditions."""
