"""Page layout: figures and text arranged as in patents and journals."""

from collections.abc import Callable
from random import Random

from inkmol.render.pages import text
from inkmol.render.pages.compounds import CompoundComposer
from inkmol.render.pages.figures import sample_distractor
from inkmol.render.pages.molecules import MoleculeKind
from inkmol.render.pages.schemes import SchemeComposer
from inkmol.render.pages.sprite import BOND_LENGTH_PX, Label, Sprite, join_column
from inkmol.render.pages.symbols import render_separator
from inkmol.render.pages.tables import TableComposer
from inkmol.render.pages.text import render_line, sample_font_style

HEADINGS = "TABLE Table Scheme Step Figure FIG. Procedure".split()


class PageComposer:
    """Composes a patent's or a journal's content, with one random choice of fonts and spacing.

    `sample_molecule` must return a random structure of the given kind. A method's `width` is the available
    width in pixels, which its result may exceed.
    """

    def __init__(self, sample_molecule: Callable[[MoleculeKind], Sprite], rng: Random) -> None:
        self._rng, self._is_journal = rng, rng.random() < 0.6
        self._cap_height = rng.uniform(0.45, 1.15) if self._is_journal else rng.triangular(0.3, 1.0, 0.45)
        self._body_font = sample_font_style(rng, self._cap_height)
        self._compounds = CompoundComposer(sample_molecule, rng, is_journal=self._is_journal)
        self._schemes = SchemeComposer(self._compounds)
        self._tables = TableComposer(self._compounds, rng.choice((self._body_font, self._compounds.font)))

    def compose_crop(self) -> Sprite:
        """Return one compound, reaction, row of compounds or distractor, as if cropped from a page."""
        compounds = self._compounds
        composers = (
            compounds.compose_compound,
            self._schemes.compose_line,
            compounds.compose_row,
            compounds.compose_cluster,
            self._compose_distractor,
        )
        return self._rng.choices(composers, (6, 5, 1, 2, 1))[0](20 * BOND_LENGTH_PX)

    def compose_figure(self, width: float) -> Sprite:
        """Return a scheme, a scope figure, or a table below its reaction or scaffold, with its title."""
        rng, compounds = self._rng, self._compounds
        reaction, scaffold = self._schemes.compose_line, compounds.compose_compound
        bodies: list[list[Callable[[float], Sprite]]] = [
            [self._schemes.compose_scheme],
            [reaction, compounds.compose_grid],
            [reaction, self._compose_text_table],
            [scaffold, self._compose_drawn_table],
            [scaffold, self._compose_text_table],
        ]
        blocks = [self._compose_heading(width)] * (rng.random() < 0.7)
        for compose_block in rng.choices(bodies, (3, 4, 3, 3, 1))[0]:
            blocks += [render_separator(width, rng)] * (rng.random() < 0.25)
            blocks.append(_fit_block(compose_block(width), width))
        blocks += [self._compose_prose(width)] * (rng.random() < 0.6)
        return join_column(blocks, compounds.sample_gap() * 0.7)

    def compose_page(self) -> Sprite:
        """Return a page of one or two columns, filled with random blocks."""
        rng, compounds, column_count = self._rng, self._compounds, self._rng.choice((1, 2))
        column_width = rng.uniform(18, 32) * (1.4 if column_count == 1 else 1) * BOND_LENGTH_PX
        height, gutter = rng.uniform(30, 45) * BOND_LENGTH_PX, rng.uniform(1.2, 3) * BOND_LENGTH_PX
        page = Sprite.from_size((column_width + gutter) * column_count, height)
        max_weights: dict[Callable[[float], Sprite], float] = {
            self._compose_prose: 12,
            self._compose_heading: 4,
            compounds.compose_compound: 1 if self._is_journal else 4,
            compounds.compose_row: 1 if self._is_journal else 3,
            self._schemes.compose_scheme: 3,
            self._compose_text_table: 1,
            self._compose_drawn_table: 2,
            self.compose_figure: 3,
            self._compose_distractor: 4,
        }
        weights = [rng.random() * weight for weight in max_weights.values()]
        for column in range(column_count):
            left, y = gutter + column * (column_width + gutter), 0.0
            while y < height:
                block = _fit_block(rng.choices(list(max_weights), weights)[0](column_width), column_width)
                page.paste_sprite(block, left + (column_width - block.width) * rng.choice((0, 0.5, 0.5)), y)
                y += block.height + compounds.sample_gap() * BOND_LENGTH_PX
        if not self._is_journal and rng.random() < 0.65:  # every fifth line number, in the last gutter
            font_style = self._body_font._replace(cap_height=min(self._cap_height * 0.85, 0.6))
            for index in range(1, int(height / (self._cap_height * 10 * BOND_LENGTH_PX)) + 1):
                number = render_line(str(5 * index), font_style, Label.PROSE)
                x = (column_count - 1) * (column_width + gutter) + (gutter - number.width) / 2
                page.paste_sprite(number, x, index * self._cap_height * 10 * BOND_LENGTH_PX)
        return page

    def _compose_prose(self, width: float) -> Sprite:
        return text.render_paragraph(self._rng, width, self._cap_height)

    def _compose_heading(self, width: float) -> Sprite:
        """Return one line of text, or occasionally a ruling line."""
        rng = self._rng
        if rng.random() < 0.15:
            return render_separator(width, rng)
        font_style = sample_font_style(rng, self._cap_height * rng.choice((1, 1, 1, 1.3, 2)))
        number = f"{rng.choice(HEADINGS)} {rng.randint(1, 99)}"
        titles = ["-continued", number, f"{number}. {text.sample_words(rng, 9)}", text.sample_words(rng, 7)]
        heading = render_line(rng.choice([*titles, text.sample_chemical_name(rng)]), font_style, Label.PROSE)
        return Sprite(*(layer[:, : round(width)] for layer in heading))

    def _compose_text_table(self, width: float) -> Sprite:
        return self._tables.compose_table(width, has_drawings=False)

    def _compose_drawn_table(self, width: float) -> Sprite:
        return self._tables.compose_table(width, has_drawings=True)

    def _compose_distractor(self, width: float) -> Sprite:
        """`width` is unused; all block composers share the signature."""
        return sample_distractor(self._rng)


def _fit_block(block: Sprite, width: float) -> Sprite:
    return block.scale_by(width / block.width) if block.width > width * 1.03 else block
