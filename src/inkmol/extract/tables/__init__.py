"""Finds the tables of a page, and the compounds that they list."""
