"""Reaction schemes: compounds, plus signs, and arrows with their conditions."""

import cmath
from collections.abc import Sequence

from inkmol.render import lexicon
from inkmol.render.pages import phrases
from inkmol.render.pages.compounds import CompoundComposer
from inkmol.render.pages.molecules import MoleculeKind
from inkmol.render.pages.sprite import (
    BOND_LENGTH_PX,
    Label,
    Sprite,
    join_column,
    join_row,
    overlay_sprites,
    pack_column,
    pack_row,
)
from inkmol.render.pages.symbols import render_arrow, sample_arrow_style
from inkmol.render.pages.text import render_line


class SchemeComposer:
    """Composes schemes in the style of `compounds`. Widths are in pixels, and lengths in bond lengths."""

    def __init__(self, compounds: CompoundComposer) -> None:
        self._compounds, self._rng = compounds, compounds.rng
        self._arrow_style = sample_arrow_style(self._rng)
        font_style = compounds.font._replace(
            cap_height=compounds.font.cap_height * self._rng.uniform(0.9, 1.7)
        )
        self._plus_sign = render_line("+", font_style, Label.PLUS_SIGN)

    def compose_line(self, width: float, *, is_reversed: bool = False) -> Sprite:
        """Return one or more steps in a row about `width` wide. If `is_reversed`, they run to the left."""
        sprites = [self._compose_members(), self._compose_step(is_reversed)]
        while True:
            sprites.append(self._compose_members())
            if sum(sprite.width + BOND_LENGTH_PX for sprite in sprites) > width - 3 * BOND_LENGTH_PX:
                break
            sprites.append(self._compose_step(is_reversed))
            if sum(sprite.width + BOND_LENGTH_PX for sprite in sprites) > width - 6 * BOND_LENGTH_PX:
                break  # the product is on the next line
        gap, alignment = self._compounds.sample_gap() * 0.7, self._rng.gauss(0.48, 0.04)
        return self._compounds.join_members(sprites[:: -1 if is_reversed else 1], gap, alignment)

    def compose_scheme(self, width: float) -> Sprite:
        """Return up to three lines about `width` wide, wrapped or joined by vertical or bent arrows."""
        rng, blocks = self._rng, [self.compose_line(width)]
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            if rng.random() < 0.65:
                connector = rng.choice((self._compose_vertical_step, self._compose_irregular_step))()
                offset = Sprite.from_size(rng.random() * max(0, blocks[-1].width - connector.width), 1)
                blocks.append(join_row([offset, connector], 0))
            blocks.append(self.compose_line(width, is_reversed=rng.random() < 0.25))
        scheme = rng.choice((join_column, pack_column))(blocks, self._compounds.sample_gap(), 0)
        return self._compounds.add_optional_frame(scheme)

    def _compose_members(self) -> Sprite:
        """Return the drawn or typed compounds on one side of an arrow, with plus signs between them."""
        rng, compounds, sprites = self._rng, self._compounds, []
        for _ in range(count := rng.choice((1, 1, 1, 2, 2, 3))):
            if rng.random() < 0.06 * count:
                markup = rng.choice((phrases.sample_reagent(rng), lexicon.sample_compound_number(rng)))
                sprites += [compounds.render_lines([markup], Label.FIGURE_TEXT), self._plus_sign]
            else:
                kind = MoleculeKind.REACTANT if rng.random() < 0.3 * count else None
                sprites += [compounds.compose_compound(0, kind), self._plus_sign]
        if count == 2 and rng.random() < 0.15:
            return pack_column(sprites[:-1], compounds.sample_gap() * 0.6)
        return compounds.join_members(sprites[:-1], compounds.sample_gap() * 0.8, rng.gauss(0.47, 0.06))

    def _compose_conditions(self, is_above: bool = True) -> Sprite:
        """Return nothing, or lines of conditions with an optional drawn reagent on the outer side."""
        rng, compounds = self._rng, self._compounds
        lines = [phrases.sample_conditions(rng) for _ in range(rng.choice((0, 1, 1, 1, 2, 2, 3, 4)))]
        blocks = (
            [compounds.render_lines(lines, Label.FIGURE_TEXT, rng.choice((0, 0.5, 0.5)))] if lines else []
        )
        if rng.random() < 0.15:
            blocks.append(compounds.compose_compound(0, MoleculeKind.REACTANT))
        return pack_column(
            blocks[:: -1 if is_above else 1] or [Sprite.from_size(1, 1)], rng.uniform(0.1, 0.5)
        )

    def _render_arrow(self, *paths: Sequence[complex]) -> Sprite:
        style = self._arrow_style._replace(is_dashed=self._rng.random() < 0.08)
        is_reversible = len(paths) == 1 and len(paths[0]) == 2 and self._rng.random() < 0.08
        return render_arrow(paths, style, is_reversible=is_reversible)

    def _compose_step(self, is_reversed: bool) -> Sprite:
        """Return a horizontal arrow at the sprite's middle height, with conditions above and below."""
        rng, above, below = self._rng, self._compose_conditions(), self._compose_conditions(False)
        text_length = max(above.width, below.width) / BOND_LENGTH_PX
        length = max(rng.uniform(0.9, 4), text_length * rng.uniform(0.75, 1.25))
        arrow = self._render_arrow((length, 0) if is_reversed else (0, length))
        gap_px = rng.triangular(1, 14, 4)
        height = max(above.height, below.height) + gap_px
        return overlay_sprites(
            [
                (Sprite.from_size(1, 2 * height), -1j * height),
                (arrow, -complex(arrow.width, arrow.height) / 2),
                (above, complex(-above.width / 2, -above.height - gap_px)),
                (below, complex(-below.width / 2, gap_px)),
            ]
        )

    def _compose_vertical_step(self) -> Sprite:
        rng, left, right = self._rng, self._compose_conditions(), self._compose_conditions()
        length = 1j * max(rng.uniform(1.1, 4), right.height / BOND_LENGTH_PX)
        arrow = self._render_arrow((0, length) if rng.random() < 0.75 else (length, 0))
        return join_row([left, arrow, right][rng.choice((0, 1)) :], rng.uniform(-0.1, 0.3))

    def _compose_irregular_step(self) -> Sprite:
        """Return a slanted, bent, curved, branching or merging arrow, between conditions and a compound."""
        rng = self._rng
        x, y, stem = rng.uniform(1.5, 9), 1j * rng.uniform(1.2, 5), rng.uniform(1, 4)
        shapes: list[list[list[complex]]] = [
            *[[[0, cmath.rect(rng.uniform(2, 6), rng.uniform(0.25, 1.3))]]] * 3,
            *[[[0, y, x + y]]] * 2,
            [[0, rng.choice((stem, x)), x, x + y]],
            [[0, stem, stem + y, stem + y + rng.choice((x, -x))]],
            [[-stem, 0, side * y / 2, side * y / 2 + x] for side in (-1, 1)],
            [[0, y, y + x], [0, 2 * y, 2 * y + x]],
            [[side * y / 2 - stem, side * y / 2, 0, x] for side in (-1, 1)],
            [[cmath.rect(stem + 1, angle * 0.2) for angle in range(rng.randint(6, 14))]],
        ]
        rotation, is_mirrored = rng.choice((1, 1, 1j, 1j, -1, -1j)), rng.random() < 0.5
        paths = (
            [rotation * (z.conjugate() if is_mirrored else z) for z in path] for path in rng.choice(shapes)
        )
        step = pack_column([self._compose_conditions(), self._render_arrow(*paths)], rng.uniform(0.05, 0.3))
        return pack_row(
            [step, self._compounds.compose_compound()], self._compounds.sample_gap(), rng.random()
        )
