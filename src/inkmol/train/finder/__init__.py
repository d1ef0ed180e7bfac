"""The training task of the page finder."""
