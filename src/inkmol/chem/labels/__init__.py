"""Parses atom labels: abbreviations, condensed formulas and salts."""
