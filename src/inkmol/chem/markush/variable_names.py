"""Matches the names of variables in a legend or a table header with those in a scaffold."""

import re
from collections.abc import Collection
from typing import NamedTuple

from inkmol.chem.labels.typed import normalise_text

_REPEATED_VARIABLE = re.compile(r"\((.+)\)[a-z\d]{1,2}")
_COMPOSITE = re.compile(r"(?:([NOSC])H?)?(.+?)(?:H?([NOSC]))?")


class VariableMatch(NamedTuple):
    """The scaffold's variables `keys` that one name covers, and the `element` that they are bonded to.

    `NR1R2` covers a nitrogen atom, `R1` and `R2`.
    """

    keys: tuple[str, ...]
    element: str = ""


def to_variable_key(name: str) -> str:
    """Return the form of `name` that is compared: `R¹`, `R1`, `(R1)n` and the misread `Rl` have the same."""
    name = normalise_text(name).replace(" ", "").replace('"', "''")
    name = match[1] if (match := _REPEATED_VARIABLE.fullmatch(name)) else name
    name = re.sub(r"^[xyz](?=\d)", lambda match: match[0].upper(), name)
    if len(name) > 3 and name.isalpha() and "R" not in name[:2]:
        return name.capitalize()
    return re.sub(r"(?<=[RXYZ\d])[lI|]", "1", re.sub(r"(?<=\d)O(?![A-Za-z])", "0", name))


def match_variable(name: str, keys: Collection[str]) -> VariableMatch | None:
    """Return what `name` covers of the variables `keys`, or None unless it consists of those alone."""
    if (key := to_variable_key(name)) in keys:
        return VariableMatch((key,))
    if not keys or (match := _COMPOSITE.fullmatch(re.sub(r"[-(),;/+&]|and", "", key))) is None:
        return None
    element = match[1] or match[3] or ""
    pattern = "|".join(map(re.escape, sorted(keys, key=len, reverse=True)))
    if not re.fullmatch(f"(?:{pattern})+" + "[23]?" * bool(element), match[2]):
        return None
    return VariableMatch(tuple(dict.fromkeys(re.findall(pattern, match[2]))), element)
