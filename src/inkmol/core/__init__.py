"""Value types and parsers that every package may import."""
