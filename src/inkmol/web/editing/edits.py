"""Applies each type of edit to a drawing. Whatever the user sets gets a confidence of 1.

An atom is the tuple of its point indices: the characters of a label, or a single keypoint.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import product

from inkmol.core.arrays import Ink
from inkmol.core.drawing import KEYPOINT_TYPES, Bond, Drawing, KeypointType, Point
from inkmol.core.geometry import cross_product
from inkmol.models.graph_spec import DIRECTED_LINKS
from inkmol.web import schema
from inkmol.web.editing.label_placement import Atom, lay_out_label

MAX_SPLIT_DISTANCE_BONDS = 0.12  # a new atom this close to a bond splits it


def apply_edit(drawing: Drawing, edit: schema.Edit, load_ink: Callable[[], Ink]) -> Drawing:
    """Return `drawing` after `edit`. `load_ink` is called only if typed characters need positions.

    Raises ValueError for a point index or bond index that is out of range, and TypeError for an unknown edit.
    """
    match edit:
        case schema.SetLabel(point_index=index, text=text):
            return _set_label(drawing, _get_atom(drawing, index), text, load_ink)
        case schema.AddAtom(position=position, text=text):
            drawing, index = _add_vertex(drawing, position)
            return _set_label(drawing, (index,), text, load_ink)
        case schema.DragAtom(action="move", point_index=index, target=schema.Position() as position):
            return _move_atom(drawing, index, position)
        case schema.DragAtom(action="move", point_index=index, target=int(target)):
            atom, target_atom = _get_atom(drawing, index), _get_atom(drawing, target)
            return drawing if atom == target_atom else _replace_atom(drawing, atom, target_atom)
        case schema.DragAtom(action="add-bond", point_index=index, target=end):
            atom = _get_atom(drawing, index)
            drawing, end_index = (drawing, end) if isinstance(end, int) else _add_vertex(drawing, end)
            return _add_bond(drawing, atom, _get_atom(drawing, end_index))
        case schema.RemoveAtom(point_index=index):
            atom = _get_atom(drawing, index)
            return _remove_bonds(drawing, _find_bonds(drawing, atom), atom)
        case schema.SetBond(bond_index=index, kind=kind):
            bond = _get_bond(drawing, index)
            ends = bond[1::-1] if bond.kind is kind and kind in DIRECTED_LINKS else bond[:2]
            return replace(drawing, bonds=tuple(Bond(*ends, kind) if b is bond else b for b in drawing.bonds))
        case schema.RemoveBond(bond_index=index):
            return _remove_bonds(drawing, [_get_bond(drawing, index)], ())
    raise TypeError(f"unknown edit: {edit!r}")


def remove_points(drawing: Drawing, indices: Collection[int]) -> Drawing:
    """Return `drawing` without the points `indices`, which must cover whole labels, and their bonds."""
    kept_indices = [index for index in range(len(drawing.points)) if index not in indices]
    index_map = {old: new for new, old in enumerate(kept_indices)}
    bonds = (bond for bond in drawing.bonds if bond.start in index_map and bond.end in index_map)
    return Drawing(
        tuple(drawing.points[index] for index in kept_indices),
        tuple(bond._replace(start=index_map[bond.start], end=index_map[bond.end]) for bond in bonds),
        tuple(tuple(index_map[i] for i in label) for label in drawing.labels if label[0] in index_map),
    )


def find_unbonded_vertices(drawing: Drawing) -> set[int]:
    """Return the indices of the vertices of `drawing` at which no bond ends."""
    vertices = {index for index, point in enumerate(drawing.points) if point.symbol == KeypointType.VERTEX}
    return vertices - drawing.get_bonded_points()


def _get_atom(drawing: Drawing, point_index: int) -> Atom:
    if point_index >= len(drawing.points):
        raise ValueError(f"the drawing has no point {point_index}")
    return next((label for label in drawing.labels if point_index in label), (point_index,))


def _get_bond(drawing: Drawing, bond_index: int) -> Bond:
    if bond_index >= len(drawing.bonds):
        raise ValueError(f"the drawing has no bond {bond_index}")
    return drawing.bonds[bond_index]


def _find_bonds(drawing: Drawing, atom: Atom) -> list[Bond]:
    return [bond for bond in drawing.bonds if bond.start in atom or bond.end in atom]


def _remove_bonds(drawing: Drawing, bonds: list[Bond], atom: Atom) -> Drawing:
    """Remove `bonds`, `atom` (which may be empty), and every vertex that loses its last bond."""
    result = replace(drawing, bonds=tuple(bond for bond in drawing.bonds if bond not in bonds))
    return remove_points(result, find_unbonded_vertices(result) - find_unbonded_vertices(drawing) | {*atom})


def _add_vertex(drawing: Drawing, position: schema.Position) -> tuple[Drawing, int]:
    """Return the drawing with a new vertex, and its index. A vertex on a bond splits that bond in two."""
    vertex, vertex_index, bonds = Point(position.x, position.y), len(drawing.points), list(drawing.bonds)
    max_distance = MAX_SPLIT_DISTANCE_BONDS * (drawing.compute_bond_length() or 0)
    for bond_index, bond in enumerate(bonds):
        to_start, to_end = (drawing.points[index].position - vertex.position for index in bond[:2])
        length = abs(to_end - to_start)
        is_between_ends = max(abs(to_start), abs(to_end)) < length
        if is_between_ends and abs(cross_product(to_start, to_end)) < max_distance * length:
            bonds[bond_index : bond_index + 1] = bond._replace(end=vertex_index), Bond(vertex_index, bond.end)
            break
    return Drawing((*drawing.points, vertex), tuple(bonds), drawing.labels), vertex_index


def _add_bond(drawing: Drawing, first: Atom, second: Atom) -> Drawing:
    """Join the nearest points of two atoms, unless the atoms are the same or already bonded."""
    if first == second or {*_find_bonds(drawing, first)} & {*_find_bonds(drawing, second)}:
        return drawing
    positions = [point.position for point in drawing.points]
    ends = min(product(first, second), key=lambda pair: abs(positions[pair[0]] - positions[pair[1]]))
    return replace(drawing, bonds=(*drawing.bonds, Bond(*ends)))


def _move_atom(drawing: Drawing, point_index: int, position: schema.Position) -> Drawing:
    atom, points = _get_atom(drawing, point_index), list(drawing.points)
    dx, dy = position.x - points[point_index].x, position.y - points[point_index].y
    for index in atom:
        points[index] = points[index]._replace(x=points[index].x + dx, y=points[index].y + dy)
    return replace(drawing, points=tuple(points))


def _set_label(drawing: Drawing, atom: Atom, text: str, load_ink: Callable[[], Ink]) -> Drawing:
    """Replace `atom` with the characters of `text`, or with a keypoint if `text` is blank or names a type."""
    is_keypoint = text in KEYPOINT_TYPES
    characters, covered = ([], set()) if is_keypoint else lay_out_label(drawing, atom, text, load_ink)
    anchor = drawing.points[next((i for bond in drawing.bonds for i in bond[:2] if i in atom), atom[0])]
    points = characters or [Point(anchor.x, anchor.y, text if is_keypoint else KeypointType.VERTEX)]
    new_atom = tuple(range(len(drawing.points), len(drawing.points) + len(points)))
    labels = (*drawing.labels, new_atom) if characters else drawing.labels
    return _replace_atom(Drawing((*drawing.points, *points), drawing.bonds, labels), atom, new_atom, covered)


def _replace_atom(drawing: Drawing, old: Atom, new: Atom, also_removed: Collection[int] = ()) -> Drawing:
    """Remove `old` and the points `also_removed`. Its bonds move to `new`, unless that duplicates a bond."""
    positions, bonds = [point.position for point in drawing.points], []
    neighbours = {end for bond in _find_bonds(drawing, new) for end in bond[:2]} | {*new}

    def find_new_end(old_end: int, far_end: int) -> int:
        """Return the point of `new` that a stroke from `far_end` towards `old_end` meets first."""
        if coincident := [index for index in new if positions[index] == positions[old_end]]:
            return coincident[0]
        direction = positions[old_end] - positions[far_end]
        # The real part of an offset lies along the stroke, and the imaginary part across it.
        offsets = {index: (positions[index] - positions[far_end]) * direction.conjugate() for index in new}
        return min(offsets, key=lambda index: abs(offsets[index].imag) + offsets[index].real / 2)

    for bond in drawing.bonds:
        if bond.start in old and neighbours.isdisjoint(_get_atom(drawing, bond.end)):
            bond = bond._replace(start=find_new_end(bond.start, bond.end))
        elif bond.end in old and neighbours.isdisjoint(_get_atom(drawing, bond.start)):
            bond = bond._replace(end=find_new_end(bond.end, bond.start))
        bonds.append(bond)
    return remove_points(replace(drawing, bonds=tuple(bonds)), {*old, *also_removed})
