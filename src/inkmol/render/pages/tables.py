"""Tables of conditions, substituents and activities."""

from collections.abc import Callable

import numpy as np

from inkmol.core.geometry import Box
from inkmol.render import lexicon
from inkmol.render.pages import phrases
from inkmol.render.pages.compounds import CompoundComposer
from inkmol.render.pages.molecules import MoleculeKind
from inkmol.render.pages.sprite import BOND_LENGTH_PX, Label, Sprite, join_column
from inkmol.render.pages.symbols import MASK_RADIUS_PX, draw_ruling_line
from inkmol.render.pages.text import render_line
from inkmol.render.typeset import FontStyle


class TableComposer:
    """Composes tables with structures from `compounds` and text in `font_style`."""

    def __init__(self, compounds: CompoundComposer, font_style: FontStyle) -> None:
        self._compounds, self._rng, self._font_style = compounds, compounds.rng, font_style
        self._substituent_scale = self._rng.choice((1, self._rng.uniform(0.55, 1)))

    def compose_table(self, width: float, *, has_drawings: bool) -> Sprite:
        """Return a table about `width` pixels wide, with a column of structures if it `has_drawings`."""
        rng = self._rng
        samplers = phrases.sample_value, phrases.sample_substituent, phrases.sample_conditions
        drawn_column = rng.choice(
            (self._compose_substituent, self._compose_substituent, self._compose_molecule)
        )
        cell_composers: list[Callable[[], Sprite]] = [
            lambda: self._render_text(
                lexicon.sample_compound_number(rng),
                label=Label.ANNOTATION if has_drawings else Label.FIGURE_TEXT,
            ),
            *[drawn_column] * (has_drawings * rng.choice((1, 1, 2))),
            *(
                lambda sampler=sampler: self._render_text(sampler(rng))  # type: ignore[misc]
                for sampler in rng.choices(
                    (*samplers, phrases.sample_description), (6, 3, 2, 1), k=rng.randint(1, 7)
                )
            ),
        ]
        row_count = rng.randint(2, 6) if has_drawings else rng.randint(3, 10)
        columns: list[list[Sprite]] = []
        for compose_cell in cell_composers:
            header = self._render_text(*phrases.sample_column_header(rng))
            columns.append([header, *(compose_cell() for _ in range(row_count))])
            if len(columns) > 1 and sum(max(cell.width for cell in cells) for cells in columns) > 0.7 * width:
                break
        return self._arrange_cells(columns, width)

    def _render_text(self, *lines: str, label: Label = Label.FIGURE_TEXT) -> Sprite:
        return join_column([render_line(line, self._font_style, label) for line in lines], 0.1)

    def _compose_substituent(self) -> Sprite:
        if self._rng.random() < 0.25:
            return self._render_text(phrases.sample_substituent(self._rng))
        return self._compounds.compose_structure(MoleculeKind.SUBSTITUENT).scale_by(self._substituent_scale)

    def _compose_molecule(self) -> Sprite:
        return self._compounds.compose_structure()

    def _arrange_cells(self, columns: list[list[Sprite]], width: float) -> Sprite:
        """Return a table of `columns`, whose first cells are headers, with an optional merged header."""
        rng, widths = self._rng, [max(cell.width for cell in cells) for cells in columns]
        padding = (
            rng.choice((rng.uniform(0, 0.3), rng.uniform(0.1, 0.6), rng.uniform(0.3, 1.6))) * BOND_LENGTH_PX
        )
        gap = max(0.5 * BOND_LENGTH_PX, rng.choice((0.3, 1, 1)) * (width - sum(widths)) / len(widths))
        merged_header = self._render_text(phrases.sample_description(rng)[:16])
        has_merged_header = len(columns) > 3 and rng.random() < 0.3
        top = MASK_RADIUS_PX + has_merged_header * (merged_header.height + padding + 6)
        xs = np.cumsum([MASK_RADIUS_PX, *(cell_width + gap for cell_width in widths)]).round()
        ys = np.cumsum(
            [top, *(max(c.height for c in row) + padding + 2 for row in zip(*columns, strict=True))]
        )
        table = Sprite.from_size(xs[-1] + MASK_RADIUS_PX, ys[-1] + MASK_RADIUS_PX)
        x_alignment, y_alignment = rng.choice((0.5, 0.5, 0)), rng.choice((0.5, 0.5, 0.05))
        for cells, left, cell_width in zip(columns, xs, widths, strict=False):
            for cell, y, bottom in zip(cells, ys, ys[1:], strict=False):
                x = left + gap / 2 + (cell_width - cell.width) * x_alignment
                table.paste_sprite(cell, x, y + 2 + (bottom - y - cell.height - 2) * y_alignment)
        if has_merged_header:
            table.paste_sprite(merged_header, (xs[-3] + xs[-1] - merged_header.width) / 2, MASK_RADIUS_PX + 3)
            draw_ruling_line(table, Box(xs[-3], round(top), xs[-1] - xs[-3], 1))
        self._draw_grid(table, xs, np.array([MASK_RADIUS_PX, *ys[1:]]).round())
        return table

    def _draw_grid(self, table: Sprite, xs: np.ndarray, ys: np.ndarray) -> None:
        """Rule all, some or none of the column edges `xs` and row edges `ys`, and shade some rows."""
        rng = self._rng
        selector, thickness, level = (
            rng.random(),
            rng.choice((1, 1, 2)),
            rng.choice((255, rng.randint(70, 255))),
        )
        if self._compounds.is_journal and rng.random() < 0.4:
            for index in range(0, len(ys) - 1, rng.choice((2, 99))):
                band = table.ink[int(ys[index]) : int(ys[index + 1])]
                np.maximum(band, rng.randint(8, 45), out=band)
        for y in ys if selector < 0.45 else ys[[0, 1, -1]] if selector < 0.85 else ():
            draw_ruling_line(table, Box(xs[0], y, xs[-1] - xs[0], thickness), level)
        for x in xs if selector < 0.33 else ():
            draw_ruling_line(table, Box(x, ys[0], thickness, ys[-1] - ys[0]), level)
