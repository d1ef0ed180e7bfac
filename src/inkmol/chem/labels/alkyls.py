"""Parses alkyl chains by rule rather than by table: `C8H17`, `H5C2`, `t-Bu`, `n-hex`, `C4H9(i)`, `C3F7`."""

import re
from collections.abc import Iterator

from inkmol.chem.labels.groups import Group, parse_group_smiles

MAX_CARBON_COUNT = 40
_CARBON_COUNTS = {"Pr": 3, "Bu": 4, "Pent": 5, "Pen": 5, "Am": 5}
_CARBON_COUNTS |= {"Hex": 6, "Hept": 7, "Oct": 8, "Non": 9, "Dec": 10}
# Full names come first, so that `Hexyl` does not match as `Hex`.
CHAIN_STEMS = "Meth Eth Prop But Pent Hex Hept Oct Non Dec Undec Dodec".split()
_CARBON_COUNTS = {f"{stem}yl": count for count, stem in enumerate(CHAIN_STEMS, 1)} | _CARBON_COUNTS
_CARBON_COUNTS |= {name.lower(): count for name, count in _CARBON_COUNTS.items()}
_ISOMER = r"(?:tert|sec|iso|neo|cyclo|cy|[nistc])"
_ISOMER_PREFIX = re.compile(rf"\(({_ISOMER})\)-?|({_ISOMER})[-.]?")
_ISOMER_SUFFIX = re.compile(rf"-?\(({_ISOMER})\)|-?({_ISOMER})(?![a-z])")
_CHAIN = re.compile(
    r"C(?P<carbons>\d\d?)(?P<element>[HFD])(?P<count>\d\d?)"
    r"|(?P<mirrored_element>[HFD])(?P<mirrored_count>\d\d?)C(?P<mirrored_carbons>\d\d?)"
    rf"|(?P<name>{'|'.join(_CARBON_COUNTS)})"
)


def match_alkyl_chains(text: str, start: int) -> Iterator[tuple[int, Group]]:
    """Yield the stop index and the group of each alkyl chain that begins at index `start` of `text`."""
    prefix = _ISOMER_PREFIX.match(text, start)
    if (chain := _CHAIN.match(text, prefix.end() if prefix else start)) is None:
        return
    if chain[0].islower() and not prefix and not chain[0].endswith("yl"):
        return  # `n-hex` and `hexyl` are chains, but `am` and `non` are words
    carbon_count = _CARBON_COUNTS.get(chain["name"]) or int(chain["carbons"] or chain["mirrored_carbons"])
    element = chain["element"] or chain["mirrored_element"] or "H"
    element_count = None if chain["name"] else int(chain["count"] or chain["mirrored_count"])
    isomers = [(chain.end(), prefix[1] or prefix[2] if prefix else "n")]
    if not prefix and (suffix := _ISOMER_SUFFIX.match(text, chain.end())):
        isomers.insert(0, (suffix.end(), suffix[1] or suffix[2]))
    for stop, isomer in isomers if chain["name"] or 2 <= carbon_count <= MAX_CARBON_COUNT else ():
        if smiles := _build_smiles(carbon_count, element, element_count, isomer):
            yield stop, parse_group_smiles(smiles)


def _build_smiles(carbon_count: int, element: str, element_count: int | None, isomer: str) -> str | None:
    """Return the SMILES of a chain saturated with `element`, or None if the counts do not fit `isomer`."""
    branch = {"H": "", "F": "(F)", "D": "([2H])"}[element]
    methine, methylene, methyl = ("C" + branch * count for count in (1, 2, 3))
    if isomer in ("c", "cy", "cyclo"):
        is_ring = carbon_count >= 3 and element_count in (None, 2 * carbon_count - 1)
        return f"*C1{branch}{methylene * (carbon_count - 2)}C1{branch * 2}" if is_ring else None
    if element_count == 2 * carbon_count and isomer == "n":
        return f"*{methylene * carbon_count}*"
    if element_count not in (None, 2 * carbon_count + 1):
        return None
    if isomer == "n":
        return f"*{methylene * (carbon_count - 1)}{methyl}"
    if isomer in ("i", "iso") and carbon_count >= 3:
        return f"*{methylene * (carbon_count - 3)}{methine}({methyl}){methyl}"
    if isomer in ("s", "sec") and carbon_count >= 3:
        return f"*{methine}({methyl}){methylene * (carbon_count - 3)}{methyl}"
    if isomer in ("t", "tert") and carbon_count == 8:  # by convention 1,1,3,3-tetramethylbutyl
        return f"*C({methyl})({methyl}){methylene}C({methyl})({methyl}){methyl}"
    if isomer in ("t", "tert") and carbon_count >= 4:
        return f"*C({methyl})({methyl}){methylene * (carbon_count - 4)}{methyl}"
    if isomer == "neo" and carbon_count >= 5:
        return f"*{methylene * (carbon_count - 4)}C({methyl})({methyl}){methyl}"
    return None
