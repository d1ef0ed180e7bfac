"""Marks on and beside atoms. Positions are in canvas pixels.

A disc that is centred on a vertex only marks that vertex, and adds nothing to the ground truth. A radical's
dot never touches other foreground, and is an unbonded label, as atom numbers and stereodescriptors are.
"""

import cmath
import math
from collections import defaultdict
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from inkmol.core.drawing import BondKind, KeypointType, Script
from inkmol.core.geometry import find_largest_angular_gap
from inkmol.render import lexicon
from inkmol.render.canvas import Canvas
from inkmol.render.sampling import sample_bernoulli
from inkmol.render.style import DegradationType, Style
from inkmol.render.typeset import BOND_PX, Glyph, typeset_line

MAX_ATOM_NUMBERS = 10
# Where a smaller dot would vanish or resemble speckle, these apply in place of the default.
MIN_DOT_RADII_BONDS = {DegradationType.SCAN: 0.04, DegradationType.FAX: 0.05, DegradationType.THUMBNAIL: 0.06}
DEFAULT_MIN_DOT_RADIUS_BONDS = 0.02


class AtomSite(NamedTuple):
    """A bonded point on the canvas, with the vectors and kinds of its bonds."""

    position: complex
    symbol: str
    bond_vectors: list[complex]
    bond_kinds: list[BondKind]

    @property
    def is_vertex(self) -> bool:
        return self.symbol == KeypointType.VERTEX

    def sample_free_direction(self, sigma: float, rng: Random) -> complex:
        """Return a unit vector away from the bonds, with a standard deviation of `sigma` radians."""
        return find_largest_angular_gap(self.bond_vectors)[0] * cmath.rect(1, rng.gauss(0, sigma))


def find_atom_sites(canvas: Canvas) -> list[AtomSite]:
    """Return the bonded points that lie within `canvas`."""
    points = canvas.points
    bonds_by_point: dict[int, list[tuple[int, BondKind]]] = defaultdict(list)
    for start, end, kind, _ in canvas.bonds:
        bonds_by_point[start].append((end, kind))
        bonds_by_point[end].append((start, kind))
    sites = []
    for index, bonds in bonds_by_point.items():
        if canvas.contains_position(position := points[index].position):
            vectors = [points[neighbour].position - position for neighbour, _ in bonds]
            sites.append(AtomSite(position, points[index].symbol, vectors, [kind for _, kind in bonds]))
    return sites


def draw_atom_marks(canvas: Canvas, sites: list[AtomSite], style: Style, rng: Random) -> None:
    """Draw random marks in `style` at the `sites` of `canvas`.

    Discs come first, so that the other marks avoid them.
    """
    for draw, probability in (
        (_draw_marker_discs, style.sampling.marker_disc_probability),
        (_draw_radicals, style.sampling.radical_probability),
        (_draw_atom_numbers, 0.08),
        (_draw_descriptors, 0.09),
        (_draw_stars, style.sampling.star_probability),
    ):
        if sample_bernoulli(probability, rng):
            draw(canvas, sites, style, rng)


def draw_electron_marks(canvas: Canvas, style: Style, rng: Random) -> None:
    """Draw the central dots of allenes, and sometimes lone pairs. Neither adds to the ground truth."""
    has_lone_pairs = sample_bernoulli(style.sampling.lone_pair_probability, rng)
    has_bars = has_lone_pairs and rng.random() < 0.6
    for site in find_atom_sites(canvas):
        if site.is_vertex and site.bond_kinds == [BondKind.DOUBLE] * 2 and rng.random() < 0.7:
            radius = rng.uniform(0.6 * style.line_width + 0.01, 0.13)
            _draw_disc(canvas, site.position, max(radius, 0.09) + rng.uniform(0.02, 0.2), level=0)
            _draw_disc(canvas, site.position, radius, level=255)
        elif has_lone_pairs and site.symbol in "OSNF":
            _draw_lone_pairs(canvas, site, has_bars, style, rng)


def _draw_lone_pairs(canvas: Canvas, site: AtomSite, has_bars: bool, style: Style, rng: Random) -> None:
    """Draw a bar or two dots on the blank sides of the letter at `site`."""
    cap_height, width = style.font_style.cap_height * BOND_PX, style.line_width * BOND_PX
    sides = [
        side for side in (-1j, 1j, -1, 1) if all((v / side).real < 0.6 * abs(v) for v in site.bond_vectors)
    ]
    for side in sides[: {"N": 1, "F": 3}.get(site.symbol, 2)]:
        centre = site.position + side * (cap_height * rng.uniform(0.68, 0.85) + width)
        extent = side * 1j * cap_height * (rng.uniform(0.35, 0.5) if has_bars else rng.uniform(0.17, 0.25))
        if not canvas.is_blank(centre, complex(abs(extent.real) + width, abs(extent.imag) + width)):
            continue
        if has_bars:
            canvas.draw_line(centre - extent, centre + extent, width)
        else:
            for position in (centre - extent, centre + extent):
                _draw_disc(canvas, position, max(0.03, 0.6 * style.line_width), 255)


def _draw_stars(canvas: Canvas, sites: list[AtomSite], style: Style, rng: Random) -> None:
    """Mark up to two inner atoms as stereocentres with a star, which resembles a plus sign."""
    inner_sites = [site for site in sites if len(site.bond_kinds) > 2]
    font_style = style.font_style._replace(cap_height=style.font_style.cap_height * rng.uniform(0.9, 1.4))
    for site in rng.sample(inner_sites, min(len(inner_sites), 2)):
        direction, margin = site.sample_free_direction(0.3, rng), rng.uniform(0.03, 0.12) * BOND_PX
        canvas.try_draw_beside(typeset_line("*", font_style), site.position, direction, margin)


def _draw_disc(canvas: Canvas, centre: complex, radius_bonds: float, level: int) -> None:
    cv2.circle(canvas.ink, (int(centre.real), int(centre.imag)), round(radius_bonds * BOND_PX), level, -1)


def _draw_marker_discs(canvas: Canvas, sites: list[AtomSite], style: Style, rng: Random) -> None:
    """Draw black, white or grey discs with an outline on some vertices."""
    radius, rate = rng.uniform(0.08, 0.22), rng.uniform(0.1, 0.4)
    level = rng.choice((255, 255, 0, rng.randint(40, 200)))
    for site in sites:
        if site.is_vertex and len(site.bond_kinds) > 1 and rng.random() < rate:
            _draw_disc(canvas, site.position, radius + 0.3 * style.line_width, 255)
            _draw_disc(canvas, site.position, radius - 0.3 * style.line_width, level)


def _draw_radicals(canvas: Canvas, sites: list[AtomSite], style: Style, rng: Random) -> None:
    """Draw a dot beside up to three atoms, favouring labels and the ends of chains."""
    min_radius = MIN_DOT_RADII_BONDS.get(style.degradation, DEFAULT_MIN_DOT_RADIUS_BONDS)
    min_radius = max(min_radius, 0.4 * style.line_width)
    radius = round(rng.triangular(min_radius, 0.09, min_radius) * BOND_PX)
    bitmap = cv2.circle(np.zeros((2 * radius + 1,) * 2, np.uint8), (radius, radius), radius, 255, -1)
    weights = [1 if site.is_vertex and len(site.bond_kinds) > 1 else 4 for site in sites]
    for index in dict.fromkeys(rng.choices(range(len(sites)), weights, k=3)):
        site = sites[index]
        direction = site.sample_free_direction(0.4, rng)
        if not site.is_vertex and rng.random() < 0.7:
            direction = cmath.rect(1, rng.choice((0, 0, -0.5, -0.8, -math.pi / 2, math.pi, 0.6 - math.pi)))
        origin = site.position + direction * (0.1 * BOND_PX if site.is_vertex else 0)
        margin = rng.uniform(0.04, 0.12) * BOND_PX
        canvas.try_draw_beside([Glyph("•", Script.BASE, 0, bitmap)], origin, direction, margin)


def _draw_atom_numbers(canvas: Canvas, sites: list[AtomSite], style: Style, rng: Random) -> None:
    """Number vertices at up to the size of labels. The end of a chain often has a 1, which resembles I."""
    cap_height = max(0.2, style.font_style.cap_height * rng.uniform(0.65, 1.0))
    font_style, margin = style.font_style._replace(cap_height=cap_height), rng.uniform(0.04, 0.16) * BOND_PX
    vertices = sorted((site for site in sites if site.is_vertex), key=lambda site: len(site.bond_kinds))
    for site in vertices[:MAX_ATOM_NUMBERS]:
        is_first = len(site.bond_kinds) == 1 and rng.random() < 0.6
        number = 1 if is_first else rng.randint(1, rng.choice((9, 9, 24)))
        direction = site.sample_free_direction(rng.choice((0.1, 0.7)), rng)
        canvas.try_draw_beside(typeset_line(str(number), font_style), site.position, direction, margin)


def _draw_descriptors(canvas: Canvas, sites: list[AtomSite], style: Style, rng: Random) -> None:
    """Write stereodescriptors, stereo group labels and locants in a small font, at any angle to the bonds."""
    cap_height = max(0.2, style.font_style.cap_height * rng.uniform(0.55, 0.85))
    font_style = style.font_style._replace(cap_height=cap_height)
    for site in rng.sample(sites, min(len(sites), 3)):
        glyphs = typeset_line(lexicon.sample_atom_annotation(rng), font_style)
        direction = site.sample_free_direction(rng.choice((0.2, 2)), rng)
        canvas.try_draw_beside(glyphs, site.position, direction, rng.uniform(0.04, 0.12) * BOND_PX)
