"""Groups the nodes of a scheme into steps: the reactants, annotations and products of each arrow."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inkmol.core.components import find_connected_components
from inkmol.detect.layout import Arrow
from inkmol.extract.reactions.annotations import Block, assign_annotations
from inkmol.extract.reactions.neighbours import find_neighbour
from inkmol.extract.reactions.scheme import Node, Scheme, compute_arrow_box, get_end_rays, group_lines
from inkmol.extract.reactions.sides import Side, SideFinder
from inkmol.extract.reactions.thresholds import THRESHOLDS


class Step(NamedTuple):
    arrow: Arrow
    reactants: Side
    products: Side
    blocks: tuple[Block, ...] = ()

    @property
    def members(self) -> tuple[Node, ...]:
        return self.reactants.nodes + self.products.nodes

    @property
    def annotations(self) -> tuple[Node, ...]:
        return tuple(node for block in self.blocks for node in block)

    @property
    def lines(self) -> tuple[str, ...]:
        """The text of the annotations, in reading order."""
        blocks = (group_lines(node for node in block if node.span) for block in self.blocks)
        return tuple(" ".join(node.text for node in line) for block in blocks for line in block)


def find_steps(scheme: Scheme) -> list[Step]:
    """Return one step in reading order for each arrow of `scheme`, or for several of one reaction."""
    boxes = {
        Node(compute_arrow_box(arrow).expand_by(THRESHOLDS.max_arrow_gap_bonds)): arrow
        for arrow in _join_series(scheme)
    }
    arrows = [boxes[node] for line in group_lines(boxes) for node in line]
    stacked = {
        node for blocks in assign_annotations(arrows, scheme.nodes) for block in blocks for node in block
    }
    finder = SideFinder(scheme, stacked)
    steps = [Step(arrow, *finder.find_sides(arrow)) for arrow in arrows]
    members = {node for step in steps for node in step.members}
    remaining = [node for node in scheme.nodes if node not in members and node.owner not in members]
    annotations = assign_annotations(arrows, remaining)
    return _merge_steps(
        step._replace(blocks=tuple(blocks)) for step, blocks in zip(steps, annotations, strict=True)
    )


def _join_series(scheme: Scheme) -> list[Arrow]:
    """Join the arrows of `scheme` that follow each other without a compound between them."""
    compounds = [node for node in scheme.nodes if node.structure or (node.is_term and not node.owner)]

    def iter_successors(arrow: Arrow) -> Iterator[Arrow]:
        ray = get_end_rays(arrow)[1]
        nearby = (a for a in scheme.arrows if abs(a.tail - arrow.head) < 2 * THRESHOLDS.max_anchor_gap_bonds)
        for other in sorted(nearby, key=lambda other: abs(other.tail - arrow.head)):
            gap, tolerance = ray.project_point(other.tail), THRESHOLDS.max_axis_offset_bonds
            is_ahead = -tolerance < gap.real < THRESHOLDS.max_anchor_gap_bonds and abs(gap.imag) < tolerance
            cosine = -(get_end_rays(other)[0].direction / ray.direction).real
            is_collinear = other != arrow and is_ahead and cosine > THRESHOLDS.min_series_cosine
            if is_collinear and not find_neighbour(ray, compounds, (), gap.real):
                yield other

    successors = {arrow: next(iter_successors(arrow), None) for arrow in scheme.arrows}
    joined = []
    for first in (arrow for arrow in successors if arrow not in successors.values()):
        (series,) = find_connected_components([first], lambda arrow: filter(None, [successors[arrow]]))
        tail, *bends, head = (point for arrow in series for point in (arrow.tail, *arrow.bends, arrow.head))
        joined.append(Arrow(tail, head, tuple(bends), all(arrow.is_reversible for arrow in series)))
    return joined


def _merge_steps(steps: Iterable[Step]) -> list[Step]:
    """Merge `steps` that converge in one head, fork under one set of conditions, or join the same nodes."""
    merged: list[Step] = []
    for step in steps:
        index = next((index for index, other in enumerate(merged) if _is_same_reaction(step, other)), None)
        if index is None:
            merged.append(step)
            continue
        arrow, reactants, products, blocks = merged[index]
        new_blocks = (block for block in step.blocks if set(block).isdisjoint(merged[index].annotations))
        sides = reactants.add_nodes(step.reactants.nodes), products.add_nodes(step.products.nodes)
        merged[index] = Step(arrow, *sides, (*blocks, *new_blocks))
    return merged


def _is_same_reaction(first: Step, second: Step) -> bool:
    shares_tail = abs(first.arrow.tail - second.arrow.tail) < THRESHOLDS.shared_segment_bonds
    shares_head = abs(first.arrow.head - second.arrow.head) < THRESHOLDS.shared_segment_bonds
    is_fork = shares_tail and set(first.annotations) == set(second.annotations)
    return shares_head or is_fork or (bool(first.members) and first.members == second.members)
