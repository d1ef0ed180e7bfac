"""Synthetic structure images in the styles of patents, journals and drawing programs, with ground truth.

A `Layout` (atom coordinates) becomes a `Depiction` (labelled nodes and edges), which is painted on a
`Canvas` in a `Style` and then degraded; `picture` has the entry points. Positions and vectors are complex
numbers, x + yj, with y pointing down. Output depends only on the state of the `rng` argument.

Only the generation of layouts needs RDKit, so a machine without it can render from a layouts file.
"""
