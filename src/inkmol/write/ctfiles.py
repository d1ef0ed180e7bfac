"""The records of SDfiles and RDfiles. Text is escaped so that it cannot start or end a record or a field."""

import re

from rdkit import Chem, rdBase

from inkmol.chem import Structure, export
from inkmol.chem.reaction import Reaction
from inkmol.write.record import expand_properties, format_value, to_full_record

EMPTY_MOLFILE = "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V2000\nM  END\n"
MAX_TITLE_LENGTH = 80
RDFILE_HEADER = "$RDFILE 1\n$DATM\n"  # without a date, so that the same input gives the same file
_ANGLE_BRACKETS = str.maketrans("<>", "＜＞")  # they delimit a field's name; NFKC restores them


def format_location(result: Structure | Reaction) -> str:
    """Return the file of `result`, followed by `#PAGE.INDEX` unless it is the file's first."""
    is_first = (result.page, result.index) == (1, 1)
    return result.file if is_first else f"{result.file}#{result.page}.{result.index}"


def replace_control_characters(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029]", " ", text)


def format_sdf_record(structure: Structure) -> str:
    """Return the molfile of `structure`, titled with its label, and a field for each column and property."""
    _, _, molfile_body = (structure.molfile or EMPTY_MOLFILE).partition("\n")
    title = _format_title(structure.label[:MAX_TITLE_LENGTH] or format_location(structure))
    (record,) = expand_properties([to_full_record(structure)])
    fields = (
        f"> <{_escape_value(name).translate(_ANGLE_BRACKETS)}>\n{_escape_value(value)}\n\n"
        for name, value in record.items()
    )
    return f"{title}\n{molfile_body}{''.join(fields)}$$$$\n"


def format_rdfile_record(reaction: Reaction) -> str:
    """Return the rxnfile of `reaction`, and a field for each column."""
    _, _, rxnfile_body = _format_rxnfile(reaction).split("\n", 2)
    version = " V3000" if "M  V30" in rxnfile_body else ""
    fields = (
        f"$DTYPE {_escape_datum(name)}\n$DATUM {_escape_datum(value)}\n"
        for name, value in to_full_record(reaction).items()
    )
    return (
        f"$RFMT\n$RXN{version}\n{_format_title(format_location(reaction))}\n{rxnfile_body}{''.join(fields)}"
    )


def _format_rxnfile(reaction: Reaction) -> str:
    """Join the molfiles of the participants. If one needs V3000, the whole reaction is in it."""
    sides = [
        [export.to_molfile(mol) for member in side if (mol := member.mol)]
        for side in (reaction.reactants, reaction.products, *filter(None, [reaction.agents]))
    ]
    molfiles = [molfile for side in sides for molfile in side]
    if any("V3000" in molfile for molfile in molfiles):
        blocks = (
            f"M  V30 BEGIN {role}\n{''.join(map(_to_v3000_ctab, side))}M  V30 END {role}\n"
            for role, side in zip(("REACTANT", "PRODUCT", "AGENT"), sides, strict=False)
        )
        counts = " ".join(str(len(side)) for side in sides)
        return f"$RXN V3000\n\n      inkmol\n\nM  V30 COUNTS {counts}\n{''.join(blocks)}M  END\n"
    counts = "".join(f"{len(side):3}" for side in sides)
    return f"$RXN\n\n      inkmol\n\n{counts}\n" + "".join(f"$MOL\n{molfile}" for molfile in molfiles)


def _to_v3000_ctab(molfile: str) -> str:
    """Return the connection table of `molfile`. One in V2000 loses the names of its variables."""
    if "V3000" not in molfile:
        with rdBase.BlockLogs():
            molfile = Chem.MolToV3KMolBlock(Chem.MolFromMolBlock(molfile, sanitize=False, removeHs=False))
    return molfile[molfile.index("M  V30 BEGIN CTAB") : molfile.rindex("M  END")]


def _format_title(text: str) -> str:
    return re.sub(r"^([$>\s]|M  )+", "", _escape_value(text)[-MAX_TITLE_LENGTH:])  # these start keywords


def _escape_value(value: object) -> str:
    return replace_control_characters(format_value(value)).replace("$$$$", "$ $ $ $ ")


def _escape_datum(value: object) -> str:
    return re.sub(r"\$(?=[MRD][A-Z]{2})", "$ ", _escape_value(value))  # `$DATUM $MFMT` starts a molfile
