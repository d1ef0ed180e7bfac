"""Synthetic pages, with ground truth that marks each structure and the text that belongs to it."""
