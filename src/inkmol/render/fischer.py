"""Fischer projections: a vertical chain whose stereocentres are crosses."""

from random import Random

from inkmol.core.drawing import BondKind
from inkmol.render import lexicon
from inkmol.render.depiction import Depiction, Node
from inkmol.render.style import Style

TOP_GROUPS = "C.H.O C.H.O C.O.O.H C.O2.H C.H2.OH C.H3 C.O.O^- C.O2.Me Ph R".split()
BOTTOM_GROUPS = "C.H2.OH C.H2.OH C.H2.OH C.H3 C.H3 C.O.O.H C.O2.H C2H5 C.H2.SH C.H2.Ph Ph R".split()
SIDE_GROUPS = "O.H O.H O.H O.H O.H N.H2 N.H2 N.H3^+ Cl Br C.H3 O.Me O.Ac H".split()


def sample_fischer_projection(style: Style, rng: Random) -> Depiction:
    """Return a projection in `style` with one to five centres, each of which is a node with its own bonds."""
    has_subscripts, has_carbon_labels, has_wedges = (rng.random() < limit for limit in (0.8, 0.15, 0.1))
    cap_height = style.font_style.cap_height
    min_length = (cap_height + 2 * style.label_margin + 0.3) if has_carbon_labels else 1.6 * cap_height
    row_height, arm_length = (max(rng.uniform(0.75, limit), min_length) for limit in (1.2, 1.35))

    def make_group(position: complex, group: str) -> Node:
        parts = lexicon.parse_group(group)
        return Node(position, parts if has_subscripts else [part.replace("_", "") for part in parts])

    depiction, centre_count = Depiction(), rng.choice((1, 1, 2, 3, 4, 4, 5))
    centres: list[int] = []
    for row in range(centre_count):
        node = Node(1j * row * row_height, ["C"] if has_carbon_labels else [], is_oversampled=True)
        centres.append(depiction.add_node(node, centres[-1] if centres else None))
        arm = arm_length * rng.choice((1, -1))
        if centre_count > 2 and row == 0 and rng.random() < 0.2:  # a ketose
            depiction.add_node(Node(node.position + arm, ["O"]), centres[-1], BondKind.DOUBLE)
            continue
        for offset, group in (arm, rng.choice(SIDE_GROUPS)), (-arm, rng.choice(("H",) * 8 + ("", "C.H3"))):
            kind = BondKind.WEDGE if has_wedges else BondKind.SINGLE
            depiction.add_node(make_group(node.position + offset, group), centres[-1], kind)
    for centre, direction, groups in (centres[0], -1j, TOP_GROUPS), (centres[-1], 1j, BOTTOM_GROUPS):
        position = depiction.nodes[centre].position + direction * row_height * rng.uniform(1, 1.2)
        kind = BondKind.HASH if has_wedges else BondKind.SINGLE
        depiction.add_node(make_group(position, rng.choice(groups)), centre, kind)
    return depiction
