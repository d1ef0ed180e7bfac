"""Compounds with their captions, and rows and grids of them."""

from collections.abc import Callable, Sequence
from random import Random

import cv2

from inkmol.core.geometry import Box
from inkmol.render import lexicon
from inkmol.render.pages import phrases
from inkmol.render.pages.molecules import MoleculeKind
from inkmol.render.pages.sprite import (
    BOND_LENGTH_PX,
    Label,
    Sprite,
    join_column,
    join_row,
    pack_column,
    pack_row,
)
from inkmol.render.pages.symbols import add_brackets, add_frame
from inkmol.render.pages.text import render_line, sample_font_style

CAPTION_POSITIONS = "below below below below above right corner inside none none".split()


class CompoundComposer:
    """Composes compounds with one random choice of font, spacing, colours and caption position.

    `sample_molecule` must return a random structure of the given kind. `is_journal` selects the conventions
    of journals rather than patents. A method's `width` is the available width in pixels, which its result
    may exceed. Gaps are in bond lengths.
    """

    def __init__(
        self, sample_molecule: Callable[[MoleculeKind], Sprite], rng: Random, *, is_journal: bool
    ) -> None:
        self.rng, self._sample_molecule, self.is_journal = rng, sample_molecule, is_journal
        self.font = sample_font_style(rng, rng.uniform(0.4 if is_journal else 0.3, 0.72), is_sans=is_journal)
        self._gap_scale, self._line_gap = rng.choice((0.1, 0.5, 1, 2)), rng.uniform(-0.04, 0.25)
        self._caption_position = rng.choice(CAPTION_POSITIONS + ["below"] * 20 * is_journal)
        self._result_probability = rng.choice((0.1, 0.9) if is_journal else (0.03, 0.2))
        self._is_coloured, self._is_packed = is_journal and rng.random() < 0.4, rng.random() < 0.5

    def sample_gap(self) -> float:
        """Return a random gap between neighbours, in bond lengths."""
        return 0.15 + self._gap_scale * self.rng.uniform(0, 1.3)

    def join_members(self, sprites: Sequence[Sprite], gap: float, alignment: float = 0.5) -> Sprite:
        """Join `sprites` left to right, with `gap` between their rectangles or else their outlines."""
        return (pack_row if self._is_packed else join_row)(sprites, gap, alignment)

    def render_lines(self, lines: Sequence[str], label: Label, alignment: float = 0.5) -> Sprite:
        """Render the markup `lines` with `label`. `alignment` is 0 for left and 0.5 for centred."""
        return join_column([render_line(line, self.font, label) for line in lines], self._line_gap, alignment)

    def compose_structure(self, kind: MoleculeKind | None = None) -> Sprite:
        """Return a structure of `kind`, or else a whole molecule, with an optional counterion or brackets."""
        rng, is_product = self.rng, self.rng.random() < (0.85 if self.is_journal else 0.15)
        structure = self._sample_molecule(kind or (MoleculeKind.PRODUCT if is_product else MoleculeKind.ANY))
        if self._is_coloured:  # a colour is lighter than black, in all or a part of the structure
            structure = structure._replace(ink=structure.ink.copy())
            part = structure.ink[:, rng.choice((0, rng.randrange(structure.width))) :]
            part[:] = cv2.convertScaleAbs(part, alpha=rng.uniform(0.4, 1))
        if rng.random() < 0.15:
            structure = structure.scale_by(rng.uniform(0.6, 1.4))
        if kind is None and rng.random() < (0.04 if self.is_journal else 0.15):
            font_style = sample_font_style(rng, rng.uniform(0.3, 0.55))
            counterion = render_line(lexicon.sample_counterion(rng), font_style, Label.ANNOTATION)
            join = rng.choice((join_row, join_row, join_column, pack_row))
            sprites = [structure, counterion][:: rng.choice((1, 1, 1, -1))]
            structure = join(sprites, rng.uniform(0.3, 2.5), rng.random())
        if kind is None and rng.random() < 0.04:
            suffix = render_line(rng.choice("2n+3 "), self.font._replace(cap_height=0.3), Label.ANNOTATION)
            structure = join_row([add_brackets(structure, rng), suffix], 0.05, rng.choice((0, 1)))
        return structure

    def compose_compound(self, width: float = 0, kind: MoleculeKind | None = None) -> Sprite:
        """Return a structure of `kind` with an optional caption or legend.

        A caption on the right can align with the margin of a column of `width` pixels.
        """
        rng, structure = self.rng, self.compose_structure(kind)
        if self._caption_position == "none" or rng.random() < 0.1:
            return structure
        if rng.random() < 0.1:
            lines = [line for _ in range(rng.randint(1, 2)) for line in lexicon.sample_legend(rng)]
            legend = self.render_lines(lines, Label.ANNOTATION, 0)
            return rng.choice((pack_row, pack_column))([structure, legend], rng.uniform(0.2, 1), rng.random())
        return self._add_caption(
            structure, self.render_lines(self._sample_caption(), Label.ANNOTATION), width
        )

    def compose_row(self, width: float) -> Sprite:
        """Return a row of compounds about `width` pixels wide, some separated by a conjunction."""
        rng, gap, sprites = self.rng, self.sample_gap(), [self.compose_compound()]
        while len(sprites) < 9:
            compound = self.compose_compound()
            if sum(sprite.width + gap * BOND_LENGTH_PX for sprite in sprites) + compound.width > width * 1.1:
                break
            if not self.is_journal and rng.random() < 0.1:
                sprites.append(self.render_lines([rng.choice((",", "and", "or", ";"))], Label.FIGURE_TEXT))
            sprites.append(compound)
        return self.add_optional_frame(self.join_members(sprites, gap, rng.choice((0.5, 1, 1))))

    def compose_cluster(self, width: float) -> Sprite:
        """Return structures that nearly touch, without captions, in a row about `width` pixels wide."""
        row = self.compose_structure()
        while row.width < 0.75 * width:
            join = self.rng.choice(
                (pack_row, pack_row, pack_column) if row.height < width / 4 else (pack_row,)
            )
            row = join([row, self.compose_structure()], self.rng.uniform(0.05, 0.6), self.rng.random())
        return row

    def compose_grid(self, width: float) -> Sprite:
        """Return several rows of compounds about `width` pixels wide, as in a scope figure."""
        compose_row = self.compose_row if self.rng.random() < 0.75 else self.compose_cluster
        rows = [compose_row(width) for _ in range(self.rng.randint(1, 3))]
        if self.rng.random() < 0.3:
            rows.insert(0, self.render_lines([phrases.sample_description(self.rng)], Label.FIGURE_TEXT))
        return (pack_column if self._is_packed else join_column)(
            rows, self.sample_gap(), self.rng.choice((0, 0.5))
        )

    def add_optional_frame(self, block: Sprite) -> Sprite:
        """Return `block`, occasionally within a frame."""
        return add_frame(block, self.rng) if self.rng.random() < 0.08 else block

    def _sample_caption(self) -> list[str]:
        rng, lines = self.rng, [lexicon.sample_compound_number(self.rng)]
        if self.is_journal and rng.random() < 0.3:
            name = rng.choice((phrases.sample_reagent, phrases.sample_result, lexicon.sample_caption))(rng)
            lines = [name]
        while len(lines) < 4 and rng.random() < self._result_probability * 0.9 ** len(
            ", ".join(lines).split()
        ):
            if len(lines[-1]) < 12 and rng.random() < 0.6:
                lines[-1] += rng.choice((", ", ", ", " ", ": ")) + phrases.sample_result(rng)
            else:
                lines.append(phrases.sample_result(rng))
        return lines + [phrases.sample_description(rng)] * (rng.random() < 0.1)

    def _add_caption(self, structure: Sprite, caption: Sprite, width: float) -> Sprite:
        """Add `caption` at the composer's position, or below if there is no space inside `structure`."""
        rng, position = self.rng, self._caption_position
        for _ in range(8 if position == "inside" else 0):
            x = rng.uniform(0, structure.width - caption.width)
            y = rng.uniform(0.5, 1) * (structure.height - caption.height)
            if min(x, y) >= 0 and structure.is_blank(Box(x, y, caption.width, caption.height).expand_by(6)):
                structure = structure.add_margins(0, 0)
                structure.paste_sprite(caption, x, y)
                return structure
        gap = max(rng.uniform(0.5, 3), ((width - structure.width) / 2 - caption.width) / BOND_LENGTH_PX)
        if position == "right":
            return join_row([structure, caption], gap, rng.choice((0.5, 1)))
        if position == "corner":
            padded_structure = join_row([structure, Sprite.from_size(caption.width, 1)], gap)
            return join_column([caption, padded_structure], rng.uniform(0, 0.8), 1)
        if position == "above":
            return join_column([caption, structure], rng.uniform(0.2, 1.5), rng.choice((0, 0.5)))
        join = pack_column if self._is_packed else join_column
        return join([structure, caption], rng.triangular(0.05, 1.3, 0.2), rng.gauss(0.5, 0.1))
