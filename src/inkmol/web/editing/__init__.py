"""Applies a user's edits to a `Drawing`."""
