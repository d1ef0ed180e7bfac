"""Builds an RDKit molecule from a `Drawing`."""
