"""Infinite generators of random and mutated inputs, each serialised as text so that it can be printed."""

import cmath
import itertools
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from inkmol.chem import Abbreviations
from inkmol.core.drawing import KEYPOINT_TYPES, Bond, BondKind, Drawing, KeypointType, Point, Script
from inkmol.core.molecule_layout import Layout
from inkmol.recognise.sequence.notation.targets import make_layout_target
from inkmol.recognise.sequence.notation.tokens import SPECIAL_TOKENS, Tokeniser
from inkmol.render.layout_generation import generate_layout
from inkmol.render.molecules import generate_smiles
from inkmol.render.picture import render_augmented

CONFIG_DIRECTORY = Path(__file__).parents[2] / "configs"
LABEL_TOKENS = """
    C C C H H H O O N N S P F Cl Br I B Si Na K Li Mg Fe Pt Mn Sn D T R R1 X Y Ar CH2 CH3 CO NH OH CO2 SO2 CN
    C6H4 C4H9 p- t- 0 1 2 2 3 3 4 5 12 99 ( ( ) ) [ ] { } (CO) (CH2) + - ⊕ ⊖ = ≡ · . , ; ' " * / ½ n m x ? ± &
""".split()
EDGE_CASE_CHARACTERS = " \n\0|$²٣é\ud800"
EDGE_CASE_JSON = (None, True, "", "x", "1", -1, 0, 0.5, 10**30, 1e308, -1e308, 1e-320, math.nan, [], [[]], {})
EDGE_CASE_TOML = r"""
    0 -1 1 0.5 1e308 inf nan 99999999999999999999999 true "" "x" "~nobody-here" "\u0000" "scratch" "mpocsr"
    "finder" [] [1] [[]] ["x"] {} {a=1} {kind=[]} {preset=1} {like=[]} {model=1} 2000-01-01
""".split()
TOML_ASSIGNMENT_PATTERN = re.compile(r'(?P<key>[\w.-]+) = (?P<value>"[^"]*"|[\w.-]+|\[[^][]*\]|\{[^{}]*\})')


def generate_labels(rng: Random) -> Iterator[str]:
    """Yield the JSON of small drawings with one random label, which has up to five bonds."""
    vocabularies = LABEL_TOKENS, list(Abbreviations.load()), EDGE_CASE_CHARACTERS
    while True:
        token_count = rng.choice((1, 2, 2, 3, 3, 4, 5, 8, 20))
        text = "".join(rng.choice(rng.choices(vocabularies, (40, 4, 1))[0]) for _ in range(token_count))
        points = [Point(-30, 0), Point(-45, 26), *_make_characters(text, -0j, rng)]
        label, bonds = tuple(range(2, len(points))), [Bond(0, 1)]
        for bond_index in range(rng.choice((0, 1, 1, 1, 1, 2, 2, 3, 5))):
            # The first bond joins the label to the chain, and each other one ends at a new vertex.
            start = rng.choice((label[0], label[-1], rng.choice(label))) if bond_index else label[0]
            end_position = points[start].position + cmath.rect(30, rng.uniform(0, math.tau))
            points += [Point(end_position.real, end_position.imag)] if bond_index else []
            kind = rng.choice([BondKind.SINGLE] * 30 + list(BondKind))
            bonds.append(Bond(start, len(points) - 1 if bond_index else 0, kind))
        yield Drawing(tuple(points), tuple(bonds), (label,)).to_json()


def generate_drawings(rng: Random) -> Iterator[str]:
    """Yield the JSON of mutated drawings from the renderer, a quarter of them with a corrupted value."""
    for layout in _generate_layouts(rng):
        original = render_augmented(layout, rng).drawing
        for _ in range(20):
            drawing = original
            for _ in range(rng.choice((1, 2, 4, 12))):
                drawing = _mutate_drawing(drawing, rng)
            data = json.loads(drawing.to_json())
            if rng.random() < 0.25:
                _corrupt_json(data, rng)
            yield json.dumps(data)


def generate_configs(rng: Random) -> Iterator[str]:
    """Yield the repository's training configs, with one or two keys or values replaced."""
    configs = [path.read_text("utf-8") for path in sorted(CONFIG_DIRECTORY.glob("*.toml"))]
    configs = [toml for toml in configs if 'start_from = "../' not in toml]  # those need an earlier run
    keys = sorted({key for toml in configs for key in re.findall(r"([a-z_.]+) =", toml)})
    while True:
        toml = rng.choice(configs)
        for _ in range(rng.choice((1, 1, 2))):
            assignment = rng.choice(list(TOML_ASSIGNMENT_PATTERN.finditer(toml)))
            start, stop = assignment.span(group := rng.choice(("key", "value", "value", "value")))
            toml = toml[:start] + rng.choice(keys if group == "key" else EDGE_CASE_TOML) + toml[stop:]
        yield toml


def generate_notations(rng: Random) -> Iterator[str]:
    """Yield `[notation, drawing_order, text]` as JSON, for sequence targets with mutated tokens."""
    for layout in _generate_layouts(rng):
        positions = [complex(atom.x, atom.y) for atom in layout.atoms]
        for notation, drawing_order in itertools.product(("smiles", "inchi-extended"), (False, True)):
            tokeniser = Tokeniser(notation)
            target = make_layout_target(layout, positions, notation, drawing_order=drawing_order)
            if not target or not (token_ids := tokeniser.encode(target.text)):
                continue
            for mutation_count in (0, 1, 1, 1, 2, 2, 3, 5, 30):
                mutated_ids = list(token_ids)
                for _ in range(mutation_count):
                    candidate_ids = rng.choice((token_ids, range(len(SPECIAL_TOKENS), len(tokeniser.tokens))))
                    inserted_ids = rng.choices(candidate_ids, k=rng.randrange(2)) * rng.choice((1, 1, 20))
                    mutated_ids = _insert_or_replace(mutated_ids, inserted_ids, rng)
                yield json.dumps([notation, drawing_order, tokeniser.decode(mutated_ids)])


def _generate_layouts(rng: Random) -> Iterator[Layout]:
    for smiles in generate_smiles(rng):
        if layout := generate_layout(smiles, rng, max_atoms=40, markush=rng.random() < 0.3):
            yield layout


def _make_characters(text: str, origin: complex, rng: Random) -> list[Point]:
    characters = zip(text, rng.choices(list(Script), (10, 1, 1), k=len(text)), strict=True)
    return [Point(origin.real + 8 * i, origin.imag, *character) for i, character in enumerate(characters)]


def _insert_or_replace(items: Sequence[Any], new_items: Sequence[Any], rng: Random) -> list[Any]:
    """Return `items` with `new_items` before a random item, or instead of it."""
    index = rng.randrange(len(items) + 1)
    return [*items[:index], *new_items, *items[index + rng.randrange(2) :]]


def _mutate_drawing(drawing: Drawing, rng: Random) -> Drawing:
    points, bonds, labels = list(drawing.points), list(drawing.bonds), drawing.labels
    index, other_index = rng.randrange(len(points)), rng.randrange(len(points))
    radius = (drawing.compute_bond_length() or 30) * rng.choice((0, 0.3, 1))
    position = points[other_index].position + cmath.rect(radius, rng.uniform(0, math.tau))
    kind = rng.choice(list(BondKind))
    match rng.choice("move relabel add-keypoints add-label add-bond set-bonds remove-bond".split()):
        case "move":
            points[index] = points[index]._replace(x=position.real, y=position.imag)
        case "relabel":
            is_keypoint = points[index].symbol in KEYPOINT_TYPES
            symbol = rng.choice(list(KeypointType)) if is_keypoint else rng.choice(LABEL_TOKENS)[0]
            points[index] = points[index]._replace(symbol=symbol)
        case "add-keypoints":
            symbol = rng.choice(list(KeypointType))
            points += [Point(position.real, position.imag + dy, symbol) for dy in (-radius, radius)]
        case "add-label":
            text = "".join(rng.choices(LABEL_TOKENS, k=rng.randint(1, 2)))
            labels += (tuple(range(len(points), len(points) + len(text))),)
            points += _make_characters(text, position, rng)
        case "add-bond":
            new_bonds = [Bond(index, other_index, kind)] if index != other_index else []
            bonds = _insert_or_replace(bonds, new_bonds, rng)
        case "set-bonds":
            bonds = [bond._replace(kind=kind) if index in bond[:2] else bond for bond in bonds]
        case "remove-bond":
            bonds = _insert_or_replace(bonds, [], rng)
    return replace(drawing, points=tuple(points), bonds=tuple(bonds), labels=labels)


def _corrupt_json(data: Any, rng: Random) -> None:
    """Replace a random value in the nested lists and dictionaries `data` with an edge case, in place."""
    key = rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if isinstance(data[key], dict | list) and data[key] and rng.random() < 0.9:
        _corrupt_json(data[key], rng)
    else:
        data[key] = rng.choice(EDGE_CASE_JSON)
