"""Separates the foreground of a page from its background."""
