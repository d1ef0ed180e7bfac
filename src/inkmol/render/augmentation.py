"""Augmentation that makes rare notation frequent. The result is a plausible drawing of another molecule."""

from random import Random

from inkmol.core.drawing import BondKind
from inkmol.core.geometry import normalise_vector
from inkmol.render import lexicon
from inkmol.render.depiction import Depiction, Node, Repeat
from inkmol.render.geometric_augmentation import (
    add_bridge,
    add_short_branch,
    add_short_methyl,
    add_stereo_hydrogens,
    augment_geometry,
    shorten_methyl_bonds,
)
from inkmol.render.journal_text import sample_condensed_group, sample_toolkit_variable
from inkmol.render.metal_complexes import add_metal_centre
from inkmol.render.sampling import SamplingConfig, sample_bernoulli
from inkmol.render.style import Style
from inkmol.render.typeset import measure_label_width

STEREO_BOND_KINDS = (BondKind.SINGLE, BondKind.WEDGE, BondKind.HASH) * 2 + (BondKind.WAVY,)


def augment_depiction(depiction: Depiction, style: Style, rng: Random) -> None:
    """Change the geometry, labels and bonds of `depiction`, with the probabilities in `style.sampling`."""
    sampling = style.sampling
    if sample_bernoulli(sampling.irregular_geometry_probability, rng):
        augment_geometry(depiction, style, rng)
    if sample_bernoulli(sampling.imidic_acid_probability, rng):
        _tautomerise_amides(depiction)
    if sample_bernoulli(sampling.bridge_probability, rng):
        add_bridge(depiction, rng)
    if sample_bernoulli(sampling.stereo_hydrogen_probability, rng):
        add_stereo_hydrogens(depiction, rng)
    _add_substituents(depiction, rng, rate=rng.choice(sampling.substituent_rates))
    relabel_nodes(depiction, style, rng, rate=rng.choice(sampling.relabel_rates))
    if sample_bernoulli(sampling.metal_probability, rng):
        add_metal_centre(depiction, rng)
    _replace_bond_kinds(depiction, sampling, rng, rate=rng.choice(sampling.bond_kind_rates))
    for augment, probability in (
        (_add_rare_elements, sampling.rare_element_probability),
        (_label_double_bonds, sampling.labelled_double_bond_probability),
        (shorten_methyl_bonds, sampling.short_methyl_probability),
        (add_short_methyl, sampling.short_methyl_probability),
        (add_short_branch, sampling.short_branch_probability),
        (_add_toolkit_variables, sampling.toolkit_variable_probability),
        (_add_attachment_points, sampling.attachment_probability),
        (_add_ring_labels, sampling.ring_label_probability),
    ):
        if sample_bernoulli(probability, rng):
            augment(depiction, rng)
    if sample_bernoulli(sampling.repeat_probability, rng) and (repeat := sample_repeat(depiction, rng)):
        depiction.repeats.append(repeat)
        depiction.nodes[repeat.bonds[1][0]].is_oversampled = True
    _add_highlights(depiction, sampling.highlight_probability, rng)


def sample_repeat(depiction: Depiction, rng: Random) -> Repeat | None:
    """Choose a repeat unit of `depiction`: one atom of a chain or ring, or all between two bonds of a chain.

    Return None if no two single bonds are found that point away from each other.
    """
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    bonds = [(edge.start, edge.end) for edge in depiction.edges if edge.kind is BondKind.SINGLE]
    bonds = [bond for bond in bonds if all(nodes[index].circle_gap is None for index in bond)]
    bonds += [(end, start) for start, end in bonds]
    repeat_count, is_single_atom = rng.choice(lexicon.REPEAT_COUNTS), rng.random() < 0.6
    for inner, outer in rng.sample(bonds, min(len(bonds), 8)):
        if is_single_atom and (len(neighbours[inner]) > 2 or nodes[inner].parts):
            continue
        candidates = {inner} if is_single_atom else depiction.find_branch(outer, inner) or set()
        for bond in (bond for bond in bonds if bond[0] in candidates and bond != (inner, outer)):
            first, second = depiction.get_vector(inner, outer), depiction.get_vector(*bond)
            chord = nodes[bond[0]].position + second / 2 - nodes[inner].position - first / 2
            axis = normalise_vector(chord)
            is_aligned = abs(chord) > 0.5 and min((-first / axis).real, (second / axis).real) > 0.7
            if is_aligned and (is_single_atom or inner not in (depiction.find_branch(*bond) or {inner})):
                return Repeat(((inner, outer), bond), repeat_count)
    return None


def relabel_nodes(depiction: Depiction, style: Style, rng: Random, rate: float) -> None:
    """Replace labels of `depiction` at random, with the kinds of label that `style.sampling` allows.

    `rate` is the probability for a terminal atom; other changes scale with it.
    """
    nodes, edges, sampling = depiction.nodes, depiction.edges, style.sampling
    has_abbreviations, small_feature_rate = sampling.has_abbreviations, sampling.small_feature_probability
    is_markush = sample_bernoulli(sampling.markush_probability, rng)
    obstacles = [node.position for node in nodes]
    obstacles += [depiction.get_ring_centre([edge.start, edge.end]) for edge in edges]
    non_double_edges = [edge for edge in edges if edge.kind is not BondKind.DOUBLE]
    non_double_ends = {index for edge in non_double_edges for index in (edge.start, edge.end)}
    for index, (node, neighbours) in enumerate(zip(nodes, depiction.get_neighbours(), strict=True)):
        if node.span or not neighbours or (node.is_oversampled and not node.parts):
            continue
        is_monovalent, bond = index in non_double_ends, depiction.get_vector(index, neighbours[0])
        is_confusable = is_monovalent and sample_bernoulli(sampling.confusable_label_probability, rng)
        if len(neighbours) > 1:
            if rng.random() < rate * 0.08:
                node.parts = [lexicon.sample_variable(rng) if is_markush else lexicon.sample_inner_atom(rng)]
            elif len(neighbours) == 2 and has_abbreviations and rng.random() < rate * 0.025:
                node.parts = lexicon.parse_group(rng.choice(lexicon.STACKABLE_GROUPS))
            if node.parts and rng.random() < rate * 0.1:
                node.charge = rng.choice((1, 1, 1, 1, -1, -1, 2))
        elif node.parts[:1] in (["O"], ["N"], ["S"]) and is_monovalent and rng.random() < small_feature_rate:
            node.parts, node.charge = (["N", "H_3"], 1) if node.parts[0] == "N" else (node.parts[:1], -1)
        elif has_abbreviations and rng.random() < rate * 0.1:
            node.parts, node.attachment, node.is_oversampled = [], True, True
        elif is_monovalent and abs(bond.real) < 0.1 and rng.random() < small_feature_rate:
            # Only a gap distinguishes an I from its vertical bond.
            node.parts, node.charge, node.is_oversampled = ["I"], 0, True
        elif is_confusable or rng.random() < rate * (1 if is_monovalent else 0.15):
            parts = lexicon.sample_end_group(rng) if has_abbreviations else lexicon.sample_terminal_atom(rng)
            if sample_bernoulli(sampling.prefixed_group_probability, rng):
                parts = lexicon.sample_prefixed_group(rng)
            elif sample_bernoulli(sampling.condensed_group_probability, rng):
                parts = sample_condensed_group(rng)
            parts = [lexicon.sample_variable(rng)] if is_markush and rng.random() < 0.8 else parts
            parts = lexicon.parse_group(rng.choice(sampling.confusable_labels)) if is_confusable else parts
            width, side = measure_label_width(parts, style.font_style), -1 if bond.real > 0.15 else 1
            gaps = (obstacle - node.position for obstacle in obstacles)
            if not any(0.1 < gap.real * side < width + 0.3 and abs(gap.imag) < 0.55 for gap in gaps):
                node.parts, node.charge = parts, 0
                obstacles += [node.position + side * width * fraction for fraction in (0.3, 0.6, 0.9)]


def _add_substituents(depiction: Depiction, rng: Random, rate: float) -> None:
    """Add hydrogens, methyls and fluorines, mostly on stereo bonds at ring junctions; `rate` scales all."""
    multiple_bonds = [edge for edge in depiction.edges if edge.kind in (BondKind.DOUBLE, BondKind.TRIPLE)]
    unsaturated_nodes = {index for edge in multiple_bonds for index in (edge.start, edge.end)}
    for index, neighbours in enumerate(depiction.get_neighbours()):
        node, degree, is_saturated = depiction.nodes[index], len(neighbours), index not in unsaturated_nodes
        weight = 3 if is_saturated and degree == 3 else 0.4 * (is_saturated or degree == 2)
        if len(node.parts) > 1 or node.span or degree not in (2, 3) or rng.random() > rate * weight:
            continue
        position = node.position + depiction.find_free_direction(index, neighbours) * rng.uniform(0.65, 1.05)
        if all(abs(other.position - position) > 0.62 for other in depiction.nodes):
            substituent = Node(position, rng.choice((["H"], ["H"], ["H"], [], [], ["F"])))
            kind = rng.choice(STEREO_BOND_KINDS if is_saturated else (BondKind.SINGLE,))
            depiction.add_node(substituent, index, kind)


def _add_rare_elements(depiction: Depiction, rng: Random) -> None:
    """Relabel up to three atoms: a terminal one as a star or iodine, any other as a rare element."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    candidates = [index for index, node in enumerate(nodes) if not node.span and not node.is_oversampled]
    for index in rng.sample(candidates, min(len(candidates), 1 + len(candidates) // 12, 3)):
        is_inner = len(neighbours[index]) > 1
        symbol = rng.choice(lexicon.RARE_INNER_ELEMENTS if is_inner else ("*", "*", "I"))
        charge = (
            rng.choice((0, 1, 1, 1, -1)) if is_inner and rng.random() < (0.7 if symbol == "I" else 0.1) else 0
        )
        nodes[index] = Node(nodes[index].position, [symbol], charge, is_oversampled=True)
        position = nodes[index].position + depiction.find_free_direction(index, neighbours[index])
        if is_inner and rng.random() < 0.5 and all(abs(node.position - position) > 0.9 for node in nodes):
            depiction.add_node(Node(position, rng.choice(([], [], ["Cl"], ["O"]))), index)


def _add_toolkit_variables(depiction: Depiction, rng: Random) -> None:
    """Replace up to four atoms, terminal or inner, by variables that are not adjacent."""
    positions: list[complex] = []
    for node in rng.sample(depiction.nodes, min(len(depiction.nodes), 4)):
        if not (node.span or node.is_oversampled) and all(abs(node.position - z) > 1.5 for z in positions):
            node.parts, node.charge, node.is_oversampled = [sample_toolkit_variable(rng)], 0, True
            positions.append(node.position)


def _add_attachment_points(depiction: Depiction, rng: Random) -> None:
    """Open up to two terminal single bonds: most get a mark, and the others are wavy, dashed or plain."""
    nodes, neighbours = depiction.nodes, depiction.get_neighbours()
    edges = [edge for edge in depiction.edges if edge.kind is BondKind.SINGLE]
    edges = [edge for edge in edges if len(neighbours[edge.end]) == 1 and not nodes[edge.end].is_oversampled]
    for edge in rng.sample(edges, min(len(edges), rng.randint(1, 2))):
        parent, node = nodes[edge.start], nodes[edge.end]
        if parent.attachment or parent.span or parent.circle_gap is not None:
            continue
        node.parts, node.charge, node.is_oversampled = [], 0, True
        if rng.random() < 0.75:
            length = rng.uniform(0.75, 1.1) if parent.parts else rng.uniform(0.4, 1.0)
            node.position = parent.position + normalise_vector(node.position - parent.position) * length
            node.attachment = True
        else:
            edge.kind = rng.choice((BondKind.WAVY, BondKind.DASHED, BondKind.DASHED, BondKind.SINGLE))


def _tautomerise_amides(depiction: Depiction) -> None:
    """Redraw each amide that has an N-H bond as an imidic acid, which is the tautomer that InChI restores."""
    nodes, edges = depiction.nodes, depiction.edges
    for carbonyl in (edge for edge in edges if edge.kind is BondKind.DOUBLE):
        carbon, oxygen = sorted((carbonyl.start, carbonyl.end), key=lambda index: nodes[index].parts)
        if nodes[carbon].parts or nodes[oxygen].parts != ["O"]:
            continue
        for edge in (edge for edge in edges if carbon in (edge.start, edge.end)):
            nitrogen = nodes[edge.start + edge.end - carbon]
            if nitrogen.parts in (["N", "H"], ["N", "H_2"]) and edge.kind is BondKind.SINGLE:
                nitrogen.parts, nodes[oxygen].parts = ["N", "H"][: 1 + ("H_2" in nitrogen.parts)], ["O", "H"]
                carbonyl.kind, edge.kind = BondKind.SINGLE, BondKind.DOUBLE
                break


def _label_double_bonds(depiction: Depiction, rng: Random) -> None:
    """Label both atoms of up to two double bonds, which leaves only short strokes between the letters."""
    edges = [edge for edge in depiction.edges if edge.kind is BondKind.DOUBLE]
    for edge in rng.sample(edges, min(len(edges), 2)):
        for node in depiction.nodes[edge.start], depiction.nodes[edge.end]:
            node.parts, node.is_oversampled = node.parts or [rng.choice("NNNNNCPS")], True
            node.attachment = False


def _add_ring_labels(depiction: Depiction, rng: Random) -> None:
    rings = [ring for ring in depiction.rings if len(ring) > 4 and ring not in depiction.circled_rings]
    for ring in rng.sample(rings, min(len(rings), 2)):
        depiction.ring_labels.append((ring, rng.choice(lexicon.RING_LABELS)))
        depiction.nodes[ring[0]].is_oversampled = True


def _replace_bond_kinds(depiction: Depiction, sampling: SamplingConfig, rng: Random, rate: float) -> None:
    """Give single bonds, with probability `rate`, and double bonds, less often, a rarer kind."""
    kinds, weights = zip(*sampling.single_bond_weights, strict=True)
    for edge in depiction.edges:
        if edge.kind is BondKind.SINGLE and rng.random() < rate:
            edge.kind = rng.choices(kinds, weights)[0]
            if rng.random() < 0.3:
                edge.start, edge.end = edge.end, edge.start
        elif edge.kind is BondKind.DOUBLE and rng.random() < rate * 0.6:
            edge.kind = rng.choice(sampling.double_bond_kinds)


def _add_highlights(depiction: Depiction, probability: float, rng: Random) -> None:
    """Tint rings, make one region bold and shade another, each with `probability`, as journals do."""
    rings = depiction.rings
    if rings and sample_bernoulli(probability, rng):
        depiction.tinted_rings = rng.sample(rings, rng.randint(1, len(rings)))
    if sample_bernoulli(probability, rng):
        depiction.bold_nodes = _sample_region(depiction, rng)
    if sample_bernoulli(probability, rng):
        depiction.shaded_nodes = _sample_region(depiction, rng)


def _sample_region(depiction: Depiction, rng: Random) -> set[int]:
    """Return the indices of the nodes near a random node."""
    centre, radius = rng.choice(depiction.nodes).position, rng.uniform(1.1, 3)
    return {index for index, node in enumerate(depiction.nodes) if abs(node.position - centre) < radius}
