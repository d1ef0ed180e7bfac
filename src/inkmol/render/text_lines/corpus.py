"""Samples the markup of a line of text from the rules in grammar.txt."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from inkmol.models.text_spec import CHARACTERS

FRAGMENT_PROBABILITY = 0.1
_REFERENCE = re.compile(r"\{(\w+)\}")
_MARKUP = re.compile(r"([_^]?)(\\?)(.)")


class StyledCharacter(NamedTuple):
    """`script` is "_" for a subscript, "^" for a superscript, and otherwise empty."""

    character: str
    script: str = ""
    is_bold: bool = False
    is_italic: bool = False


@cache
def _load_rules() -> dict[str, Sequence[str]]:
    lines = Path(__file__).with_name("grammar.txt").read_text("utf-8").splitlines()
    pairs = (line.split(": ", 1) for line in lines if not line.startswith("#"))
    return {name: alternatives.split("|") for name, alternatives in pairs} | {"any": CHARACTERS[2:]}


def sample_line(rng: Random, words: Sequence[str]) -> list[StyledCharacter]:
    """Return a random line, or a fragment of one. `words` is the vocabulary of its prose."""
    rules = _load_rules()

    def expand_rule(name: str) -> str:
        if name == "word":
            word = rng.choice(words) if words else expand_rule("common")
            return rng.choices((word, word[:1].upper() + word[1:], word.upper()), (14, 5, 1))[0]
        return _REFERENCE.sub(lambda match: expand_rule(match[1]), rng.choice(rules[name]))

    is_bold, is_italic, line = rng.random() < 0.07, rng.random() < 0.06, []
    for script, italic_prefix, character in _MARKUP.findall(" ".join(expand_rule("line").split())):
        if character == "`":
            is_bold = not is_bold
        else:
            line.append(StyledCharacter(character, script, is_bold, is_italic or bool(italic_prefix)))
    if rng.random() < FRAGMENT_PROBABILITY:
        start, end = sorted(rng.sample(range(len(line) + 1), 2))
        line = line[start:end]
    visible = [index for index, styled in enumerate(line) if styled.character != " "]
    # Without a character on the baseline, scripts cannot be told from it.
    has_baseline = any(not line[index].script for index in visible)
    return line[visible[0] : visible[-1] + 1] if has_baseline else sample_line(rng, words)
