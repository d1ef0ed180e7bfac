"""Distinguishes bridged rings from rings that are only fused."""

from collections.abc import Sequence
from itertools import combinations

from inkmol.chem.assembly.molecular_graph import Ring


def find_bridged_rings(rings: Sequence[Ring], max_shared_count: int) -> set[Ring]:
    """Return the `rings` that share over `max_shared_count` members with another: 2 atoms, or 1 bond."""
    members = {ring: set(ring) for ring in rings}
    pairs = ((a, b) for a, b in combinations(rings, 2) if len(members[a] & members[b]) > max_shared_count)
    return {ring for pair in pairs for ring in pair}
