"""Corrects the sides of steps by chemistry, where the arrows and plus signs do not determine them."""

import re
from collections.abc import Iterable, Sequence

from inkmol.chem.conservation import compute_shared_fraction, count_carbons
from inkmol.core.geometry import Box
from inkmol.extract.reactions.scheme import Node, Scheme, compute_axis_offset, group_lines
from inkmol.extract.reactions.sides import Side
from inkmol.extract.reactions.steps import Step
from inkmol.extract.reactions.thresholds import THRESHOLDS


def correct_sides(steps: Sequence[Step], scheme: Scheme, next_page: Sequence[Node]) -> list[Step]:
    """Return `steps` with the drawings that no symbol joins to them, and without later steps' reactants.

    Those drawings are in `scheme`, or among the nodes of the `next_page`.
    """
    assigned = {node for step in steps for node in step.members + step.annotations}
    unassigned = [node for node in scheme.nodes if node.structure and node not in assigned]
    corrected = []
    for step in steps:
        if not step.products.nodes:
            step = _find_distant_product(step, scheme, next_page)
        step = _add_unlinked_nodes(step, [node for node in unassigned if not _is_named(node, step.lines)])
        for following in (other for other in steps if set(other.reactants.nodes) == set(step.products.nodes)):
            step = step._replace(products=_remove_coreactants(step.products, following))
        corrected.append(_flag_unrelated_wrap(step))
    return corrected


def _compute_fraction(node: Node, sources: Iterable[Node]) -> float:
    source_smiles = [source.structure.smiles for source in sources if source.structure]
    return compute_shared_fraction(node.structure.smiles, source_smiles) if node.structure else 0.0


def _is_related(first: Node, second: Node) -> bool:
    fractions = _compute_fraction(first, [second]), _compute_fraction(second, [first])
    return max(fractions) >= THRESHOLDS.min_wrapped_shared_fraction


def _list_carbon_counts(nodes: Iterable[Node]) -> list[int]:
    return [count_carbons(node.structure.smiles) if node.structure else 0 for node in nodes] or [0]


def _is_named(node: Node, lines: Sequence[str]) -> bool:
    """Return whether the condition `lines` mention the label of `node`, as they do that of a catalyst."""
    label = node.structure.label if node.structure else ""
    pattern = rf"(?<![\w.]){re.escape(label)}(?![\w.)]| ?(?:%|eq|mol|h\b|M\b))"
    return bool(label) and any(re.search(pattern, line) for line in lines)


def _find_distant_product(step: Step, scheme: Scheme, next_page: Sequence[Node]) -> Step:
    """Take a drawing under the arrow of `step`, or one at the top of the next column or `next_page`."""
    head = step.arrow.head
    below = [node for node in step.annotations if node.structure and node.box.y > head.imag]
    next_column = [node for node in scheme.nodes if node.structure and node.box.x > head.real]
    next_column = [node for node in next_column if node.box.bottom < head.imag]
    left_column = [node for node in next_page if node.box.x < min(other.box.right for other in next_page)]
    top_lines = (line for nodes in (next_column, next_page, left_column) for line in group_lines(nodes)[:1])
    fractions = {
        node: max((_compute_fraction(reactant, [node]) for reactant in step.reactants.nodes), default=0)
        for node in (*below[-1:], *(node for line in top_lines for node in (line[0], line[-1])))
    }
    product = max(fractions, key=fractions.__getitem__, default=None)
    if product is None or fractions[product] < THRESHOLDS.min_wrapped_shared_fraction:
        return step
    blocks = tuple(
        tuple(node for node in block if product not in (node, node.owner)) for block in step.blocks
    )
    return step._replace(
        products=Side(step.products.ray, (product,), is_wrapped=True, ambiguous=(product,)), blocks=blocks
    )


def _add_unlinked_nodes(step: Step, candidates: Sequence[Node]) -> Step:
    """Add `candidates` to both sides of `step`. One reactant is certain if a product needs its carbons."""
    min_fraction, opposite = THRESHOLDS.min_reactant_shared_fraction, step.products.nodes
    reactants = _extend_side(step.reactants, candidates, opposite, min_fraction)
    source_count = sum(_list_carbon_counts(step.reactants.nodes + step.annotations))
    if len(reactants.ambiguous) == 1 and max(_list_carbon_counts(opposite)) > source_count:
        reactants = reactants._replace(ambiguous=())
    min_fraction, opposite = THRESHOLDS.min_product_shared_fraction, reactants.nodes + step.annotations
    return step._replace(
        reactants=reactants, products=_extend_side(step.products, candidates, opposite, min_fraction)
    )


def _extend_side(
    side: Side, candidates: Sequence[Node], opposite: Sequence[Node], min_fraction: float
) -> Side:
    """Add the `candidates` that adjoin `side`, and share at least `min_fraction` with the `opposite` nodes.

    Each lies on the arrow's axis, or centres the side on that axis, unlike a row of examples below it.
    """
    for node in sorted(candidates, key=lambda node: abs(node.box.centre - side.ray.origin)):
        gaps = (node.box.compute_distance(other.box) for other in side.nodes)
        if side.is_wrapped or not any(gap < THRESHOLDS.max_unlinked_gap_bonds for gap in gaps):
            continue
        projected = side.ray.project_box(node.box)
        extent = Box.from_union(side.ray.project_box(other.box) for other in side.nodes)
        is_centring = abs(Box.from_union([extent, projected]).centre.imag) <= abs(extent.centre.imag)
        is_aligned = projected.centre.real > 0 and (is_centring or not compute_axis_offset(projected))
        if is_aligned and _compute_fraction(node, opposite) >= min_fraction:
            side = side.add_nodes([node])._replace(ambiguous=(*side.ambiguous, node))
    return side


def _remove_coreactants(products: Side, following: Step) -> Side:
    """In `A → B + C → D`, C is no product of A if the `following` step gives a D larger than B and C."""
    if max(_list_carbon_counts(following.products.nodes)) > max(_list_carbon_counts(products.nodes)):
        return products._replace(nodes=products.nodes[:1], ambiguous=())
    return products._replace(ambiguous=products.nodes[1:])


def _flag_unrelated_wrap(step: Step) -> Step:
    """A side on another line is ambiguous unless it resembles the other side of `step`."""
    if any(_is_related(first, second) for first in step.reactants.nodes for second in step.products.nodes):
        return step
    sides = step.reactants, step.products
    reactants, products = (side._replace(ambiguous=side.nodes) if side.is_wrapped else side for side in sides)
    return step._replace(reactants=reactants, products=products)
