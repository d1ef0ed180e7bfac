"""Labelled directories: reading, writing, and building them from SMILES files."""
