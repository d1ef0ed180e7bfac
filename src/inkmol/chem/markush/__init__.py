"""Variable groups of Markush structures."""
