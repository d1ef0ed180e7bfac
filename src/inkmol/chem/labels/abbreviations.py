"""The abbreviation table: the packaged entries, optionally extended by the user's."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Self

from inkmol.chem.labels.groups import Group, parse_group_smiles
from inkmol.core.table import read_table

PACKAGED_TABLE_PATH = Path(__file__).with_name("abbreviations.csv")
COLUMNS = ("name", "smiles")
AMBIGUOUS_NAMES = {"Np": "neopentyl", "Ns": "2-nosyl"}  # or naphthyl, or 4-nosyl


class Abbreviations:
    """Maps a name to one group per bond count: `TFA` is an acid without a bond, and an acyl with one."""

    def __init__(
        self, entries: Iterable[tuple[str, str]] = (), ambiguous_names: Collection[str] = ()
    ) -> None:
        """Index `entries` of (name, SMILES). A later one replaces any with the same name and `*` count.

        `ambiguous_names` also have a common meaning that is not among `entries`.
        """
        self._ambiguous_names = ambiguous_names
        self._smiles_by_name: dict[str, dict[int, str]] = {}
        for name, smiles in entries:
            label = "".join(name.split())  # labels contain no spaces
            for spelling in {label, label[:-1].replace("-", "") + label[-1:], label.replace("+", "⊕")}:
                self._smiles_by_name.setdefault(spelling, {})[smiles.count("*")] = smiles
        self._max_name_length = max(map(len, self._smiles_by_name), default=0)

    @classmethod
    def load(cls, user_path: Path | None = None) -> Self:
        """Load the packaged table, then `user_path`. Raises ValueError, with the line, for an invalid row."""
        entries = [(row["name"], row["smiles"]) for _, row in read_table(PACKAGED_TABLE_PATH, COLUMNS)]
        definitions: dict[tuple[str, int], tuple[int, str]] = {}
        for line_number, row in read_table(Path(user_path), COLUMNS) if user_path else ():
            name, smiles = row["name"], row["smiles"]
            key = name, smiles.count("*")
            first_line, first_smiles = definitions.setdefault(key, (line_number, smiles))
            try:
                if not name or not smiles:
                    raise ValueError(f"both a name and a SMILES are required, got {name=} and {smiles=}")
                parse_group_smiles(smiles)
                if smiles != first_smiles:
                    raise ValueError(f"{name} is already defined as {first_smiles!r} on line {first_line}")
            except ValueError as error:
                raise ValueError(f"{user_path}, line {line_number}: {error}") from error
            entries.append((name, smiles))
        return cls(entries, AMBIGUOUS_NAMES.keys() - {name for name, _ in definitions})

    def get_groups(self, name: str) -> tuple[Group, ...]:
        """Return the groups that `name` abbreviates; none if it is unknown."""
        return tuple(map(parse_group_smiles, self._smiles_by_name.get(name, {}).values()))

    def match_names(self, text: str, start: int) -> Iterator[str]:
        """Yield the names that occur in `text` at index `start`, longest first."""
        for stop in range(min(len(text), start + self._max_name_length), start, -1):
            if text[start:stop] in self._smiles_by_name:
                yield text[start:stop]

    def find_ambiguous_name(self, text: str) -> str:
        """Return an ambiguous name in `text` that is no part of a longer name such as `p-Ns`, or ""."""
        start = 0 if any(name in text for name in self._ambiguous_names) else len(text)
        while start < len(text):
            if (name := next(self.match_names(text, start), text[start])) in self._ambiguous_names:
                return name
            start += len(name)
        return ""

    def __contains__(self, name: object) -> bool:
        return name in self._smiles_by_name

    def __iter__(self) -> Iterator[str]:
        return iter(self._smiles_by_name)

    def __len__(self) -> int:
        return len(self._smiles_by_name)
