"""One decoder for each input format."""
