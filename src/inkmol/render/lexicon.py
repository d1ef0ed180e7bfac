"""Random text for labels and annotations, as `typeset` markup. It need not be valid chemistry.

The tables are sampled uniformly, so a repeated entry has more weight. In a group, full stops separate the
parts, ordered outwards from the bond, so that the group can be written in either direction. No group has a
= or - between atoms: it is indistinguishable from a short bond, so it is drawn as one.
"""

import re
import string
from random import Random

COMMON_GROUPS = """
    O.Me O.Me O.C.H3 O.CH3 O.Et C.F3 C.F3 O.CF3 C.N C.N N.O2 N.O2 C.O2.H C.O.O.H C.O2.Me C.O2.Et Me Me Et Ph
    Cl Cl Br Br F I I O.H N.H2 C.H3 S.H O.Ac O.Bn N.H.Boc Boc S.O2.Me S.O2.NH2 S.O2.CH3 C.H.O C.O.NH2 t-Bu
    S.O3.H N.Me2 H H O.tBu O.^tBu ^tBu ^iPr
""".split()
TERMINAL_ATOMS = ("Cl Cl Br Br F O.H N.H2 " * 3 + "I D H H S.H O^- N.H3^+ ^2H ^3H").split()
RARE_GROUPS = """
    C2H5 C3H7 C4H9 C6H5 C6H13 C8H17 C12H25 C18H37 C7H15 C10H21 C5H11 C9H19 O.C2H5 O.C4H9 C.H2.OH CH2.CH3
    CH2.Ph C.O2.CH3 C.O.O.CH3 C.O.O.Et C.O2.C2H5 C.O.O.C2H5 C.O.CH3 C.O.Cl O.CO.CH3 N.H.CO.CH3 N.H.Ac N.H.Me
    N.H.CH3 N.H.OH N.H.NH2 N.Et2 N.(CH3)2 N.(C2H5)2 C.(CH3)3 CH.(CH3)2 Si.(CH3)3 Si.Me3 Sn.Bu3 B.(OH)2 P.Ph2
    P.(O).(OEt)2 P.O3.H2 O.PO3.H2 S.O3.Na C.O2.Na C.O.O.Na O.Na O.K O.Li S.O2.Cl S.O2.Ph S.O2.CF3 S.Me S.CH3
    S.Ph S.CF3 S.F5 N3 N.C.O N.C.S C.Cl3 C.H.F2 O.CHF2 C.D3 O.CD3 C2F5 C.H2.Cl CH2.Cl CH2.Br CH2.CN CH2.NH2
    CH2.CF3 CH2.CO2H C.(O).OMe C.(=O).NH2 (CH2)3.CH3 (CH2)4.OH O.(CH2)2.OH CH2.CH2.OH C.O.NH.Me C.O2.tBu
    C.O2.t-Bu C.O2.Bn O.Ph O.Ts O.Tos O.Tf O.Ms O.Bz O.TBS O.TBDMS O.TBDPS O.TMS O.TIPS O.THP O.PMB O.MOM
    O.Piv O.Tr O.Bu O.iPr O.tBu N.H.Cbz N.H.Fmoc N.H.Ts N.H.Bz N.H.Ph Ac Bn Bz Bu Pr Cbz Fmoc Ts Tf Ms TMS
    TBS SEM DMTr Cy Mes ^2H ^2H Py Bpin Alloc i-Pr n-Bu n-Pr i-Bu s-Bu tBu iPr nBu ^tBu ^iPr ^nBu Bu^t Pr^i
    Bu-t Pr-i n-C4H9 t-C4H9 C4H9(t) C5H11(n) Mg.Br Zn.Cl Hg.Cl Se.Ph Gly Ala Val Leu Phe Pro Tyr Trp Lys Arg
    Asp Glu Ser Cys His D D T * ^1^8F ^1^2^5I ^1^1C.H3 ^1^3C.H3 ^1^4C.H3 ^2H ^3H ^1^5N.H2 O^- O^- C.O2^-
    C.O.O^- S.O3^- N.H3^+ N^+.(CH3)3 N^+.Me3 N2^+ O^-.Na^+
    N.H2.·.HCl N.H2.·.TFA N.H.·.HCl N.O.Me N.O.H B.F3.K B.(pin) S.O2.F O.SO2.F S.CN Se.CN C.O.N.Me2 N.Boc2
    O.^tBu C.O2.^tBu C.O2.^tBu O.^iPr O.t-Bu O.i-Pr sBu ^sBu iBu ^iBu nPr ^nPr cPr S.Bu S.Et S.tBu
""".split()
LINKERS = """
    CH2 CH2 CH2 CH2.CH2 (CH2)2 (CH2)3 (CH2)4 (CH2)5 (CH2)6 (CH2)10 (CH2)_n (CH2)_m O.CH2 CH2.O NH NH CO
    CO.NH NH.CO CO.O O.CO SO2 SO2 SO2.NH NH.SO2 CF2 (CF2)4 C(CH3)2 CH(OH) CH(CH3) N(CH3) C(O) C(=O) O(CH2)3
    NH.CO.NH (CH2CH2O)_n CH2.CH2.O C6H4 Si(CH3)2 NMe O O O S CH2.NH
""".split()
STACKABLE_GROUPS = "S.O2 S.O2 S.O2 C.F2 C.H2 C.O N.Me N.Boc N.Ts N.Ns N.Bn N.Ac N.R Si.Me2 P.Ph2".split()
REPEAT_COUNTS = [*"n n n ~n ~n m ~m p q x y 2 2 3 3 4 4 5 6 7 8 12 0-2 1-3".split(), ""]
ELEMENTS = """
    He Li Be B Ne Na Mg Al Si P S K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Kr Rb Sr Y Zr Nb Mo Tc Ru Rh
    Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Nd Sm Eu Gd Tb Dy Er Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Th U
    Si Si P P B B Se
""".split()
COUNTERIONS = """
    HCl HCl HCl HCl ClH ClH ClH ClH BrH NaHCO3 HBr HI H2O H2O H2O Na^+ Na^+ Na^+ K^+ Li^+ Ca^2^+ Mg^2^+
    Zn^2^+ Ca^+^+ Al^3^+ Cl^- Cl^- Br^- Br^- I^- I^- OH^- H2SO4 H3PO4 HNO3 CH3SO3H CF3COOH CF3CO2H CH3COOH
    NH4^+ TFA BF4^- PF6^- ClO4^- SO4^2^- NO3^- NH4^+ NH3 C2H5OH C4H4O4 CF3SO3^- TsO^- SbF6^-
""".split()
WORDS = """
    Formula formula Compound Example Chiral Scheme Intermediate wherein and or the of is a salt maleate
    thereof acid yield Step Table Structure racemic trans cis isomer hydrochloride methyl phenyl benzyl
    mixture equiv Figure FIG. No. mp Exact Mass: Mol. Wt.: rac rel ± (±) (+/-) ee dr 85% 99% 20:1
    [M+H] μM α β ° % & ; / = {x} * continued
""".split()
JAPANESE_WORDS = """
    式 化合物 一般式 例示化合物 増感色素 構造式 中間体 実施例 比較 フェニルスルホン酸 テトラカルボン酸 メチル
    【化１】 （２） （３－４５）
    ［６７］ ・・・（８） （９０）
""".split()
VARIABLES = "R R R R R R R R R X X X Y Y Z Z A B D E G J K L M Q T U V W Ar Ar Het Hal PG EWG".split()
ROMAN_NUMERALS = "I I II II III IV V VI VII VIII IX X XI XII XIV XX".split()
ISOMER_PREFIX = re.compile(r"(?<![A-Za-z])[cinst](?=-?[BCP])")
ATOM_ANNOTATIONS = "(R) (S) (~R) (~S) (~R) (~S) (~E) (~Z) R S * &1 &1 &2 or1 or2 abs".split()
ATOM_ANNOTATIONS += "*S *R *~S *~R (*S) (*R) S* R* RS RS SR (RS) (SR) *".split()
# Symbols that are rare in data sets, most of them with a narrow letter that resembles a bond.
RARE_INNER_ELEMENTS = """
    Ti Ti Tl Ge Ge Ge In In In Al Al Al I I I I Si Si Se Ir Bi Ni Li Sn Sb Ga Te As Pb Zr Zn
""".split()
ALKYL_GROUPS = "t:Bu t:Bu t:Bu i:Bu i:Bu s:Bu s:Bu n:Bu n:Bu i:Pr i:Pr n:Pr c:Pr n:Hex n:hex c:Hex".split()
ALKYL_GROUPS += "n:Pent n:Oct t:Am n:C6H13 n:C5H11 p:Tol o:Tol".split()
RING_LABELS = "Ar Ar Ar Ar Ar^1 Ar^2 Ar_1 Ar' Het HetAr Cy A A B C D".split()
REAGENTS = "Zn THF DMF NaH Et3N K2CO3 Pd/C H2 NaBH4 MeOH CH2Cl2 HCl LiAlH4 rt reflux 80°C".split()
MINUS_SIGNS = "-−–"


def parse_group(group: str) -> list[str]:
    """Return the markup of each part of `group`, or no parts if it is empty."""
    return [format_formula(part) for part in group.split(".") if part]


def format_formula(formula: str) -> str:
    """Return `formula` as markup, with its atom counts as subscripts."""
    return re.sub(r"(?<=[A-Za-z)])\d+", lambda count: apply_script("_", count[0]), formula)


def apply_script(prefix: str, text: str) -> str:
    """Return `text` as a superscript if `prefix` is ^, or as a subscript if it is _. Italics are kept."""
    return "".join(prefix + character for character in re.findall("~?.", text))


def sample_end_group(rng: Random) -> list[str]:
    """Return the parts of a label with one bond: a group, a variable or random letters."""
    if (selector := rng.random()) < 0.76:
        group = rng.choice(COMMON_GROUPS if selector < 0.36 else RARE_GROUPS)
        return parse_group(ISOMER_PREFIX.sub(r"~\g<0>", group) if rng.random() < 0.65 else group)
    if selector < 0.93:
        linkers = [[], ["O"], ["N", "H"], ["C", "O_2"], ["N", sample_variable(rng)]]
        return [*rng.choices(linkers, (12, 2, 1, 1, 1))[0], sample_variable(rng)]
    # Random strings make the network recognise each character rather than memorise the tables.
    letters = string.ascii_uppercase + string.ascii_lowercase
    return [rng.choice(string.ascii_uppercase) + "".join(rng.choices(letters, k=rng.randint(0, 2)))]


def sample_prefixed_group(rng: Random) -> list[str]:
    """Return the parts of a group with an isomer prefix, which may be italic, raised or hyphenated."""
    prefix, stem = rng.choice(ALKYL_GROUPS).split(":")
    template = rng.choice(("~{}", "~{}", "^~{}", "^~{}", "~{}-", "~{}-", "^{}", "{}", "{}-"))
    linker = rng.choices(("", "O", "C.O2", "N.H", "S"), (10, 4, 3, 1, 1))[0]
    return [*parse_group(linker), template.format(prefix) + format_formula(stem)]


def sample_terminal_atom(rng: Random) -> list[str]:
    """Return the parts of a label with one bond that is a single atom with its hydrogens."""
    return parse_group(rng.choice(TERMINAL_ATOMS))


def sample_inner_atom(rng: Random) -> str:
    """Return the label of an atom with several bonds: a variable, an element or an isotope."""
    if (selector := rng.random()) < 0.3:
        return sample_variable(rng)
    return rng.choice(ELEMENTS if selector < 0.6 else "N N N O S S Si Si C ^1^3C ^1^5N".split())


def sample_variable(rng: Random) -> str:
    """Return a Markush variable, with an optional index and primes."""
    name = rng.choice(VARIABLES)
    number = str(rng.choice((rng.randint(1, 4), rng.randint(1, 9), rng.randint(1, 30))))
    index = rng.choices(
        ("", number, number + rng.choice("aabbcAABC"), rng.choice("abcdefnxy")), (6, 10, 2, 2)
    )[0]
    primes = rng.choices(("", "'", "′", "′′", "''", '"', "'''"), (40 if index else 5, 2, 2, 1, 1, 1, 0.2))[0]
    return name + apply_script(rng.choice(("^", "^", "_", "_", "")), index) + primes


def sample_ion(rng: Random) -> str:
    """Return the formula of an ion, acid or solvent."""
    return format_formula(rng.choice(COUNTERIONS)).replace("-", rng.choice(MINUS_SIGNS))


def sample_counterion(rng: Random) -> str:
    """Return a counterion or solvate, with an optional leading dot and multiplier."""
    dot = rng.choice(("", "", "", "·", "· ", "•", "• ", "•  ", "•    ", ".", ". "))
    multipliers = ("", "2", "3", "4", "5", "1/2", "½", "0.5", "3.5", "x", "n")
    multiplier = rng.choices(multipliers, (24, 8, 3, 1, 1, 2, 1, 2, 2, 2, 1))[0]
    ion = sample_ion(rng)
    return dot + multiplier + rng.choice(("", " ")) * bool(multiplier) + ion


def sample_caption(rng: Random) -> str:
    """Return a compound number, alone or with a yield or a prefix, or a few words."""
    stems = rng.choice(ROMAN_NUMERALS), rng.randint(1, 20), rng.randint(1, 999), rng.choice("ABCDE")
    stem = rng.choice(stems)
    suffixes = "", rng.choice("abcdefgh"), rng.choice(MINUS_SIGNS) + str(rng.randint(1, 60))
    number = f"{stem}{rng.choices(suffixes, (6, 1, 2))[0]}"
    number = rng.choice(("{}", "({})", "({})", "[{}]")).format(number)
    if (selector := rng.random()) < 0.5:
        return rng.choices(("", "· · · ", "..."), (8, 1, 1))[0] + number
    if selector < 0.58:
        percentage, prefix = rng.randint(5, 99), rng.choice("rac ~r~a~c ~r~e~l (~R) (S) (±) (±)".split())
        return rng.choice((f"{number}, {percentage}%", f"{prefix}-{number}"))
    if selector < 0.75:
        return f"{rng.choice(WORDS[:6])} {number}"
    text = " ".join(rng.choices(WORDS, k=rng.randint(1, 5))) + rng.choice(("", "", ",", "."))
    return text.upper() if text.isascii() and rng.random() < 0.2 else text


def sample_legend(rng: Random) -> list[str]:
    """Return one to three lines that define variables, either as lists or compound by compound."""
    variables = [rng.choice(("R", "Ar", "X", sample_variable(rng), sample_variable(rng))) for _ in range(3)]
    equals, line_count = rng.choice((" = ", " = ", " = ", "=", ": ")), rng.randint(1, 3)

    def define_variable(variable: str, value_count: int) -> str:
        values = (
            rng.choice((["H"], sample_end_group(rng), sample_end_group(rng))) for _ in range(value_count)
        )
        return variable + equals + ", ".join(map("".join, values))

    if rng.random() < 0.5:
        return [define_variable(variable, rng.randint(1, 3)) for variable in variables[:line_count]]
    first_number, separator = rng.randint(1, 30), rng.choice(("  ", ": ", ", "))
    variables = variables[: rng.randint(1, 2)]
    rows = (", ".join(define_variable(variable, 1) for variable in variables) for _ in range(line_count))
    return [f"{number}{separator}{row}" for number, row in enumerate(rows, first_number)]


def sample_molecular_formula(rng: Random) -> str:
    """Return a formula in Hill order, such as C10H8 or C9H8ClNO2."""
    heteroatoms = sorted(rng.sample("Br Cl F N O S".split(), rng.choice((0, 0, 1, 2, 3))))
    suffix = "".join(element + rng.choice(("", "", "2", "3", "4")) for element in heteroatoms)
    return format_formula(f"C{rng.randint(2, 30)}H{rng.randint(2, 40)}{suffix}")


def sample_japanese_text(rng: Random) -> str:
    """Return a caption, or part of a systematic name, whose long-vowel marks and hyphens resemble bonds."""
    if rng.random() < 0.5:
        return "".join(rng.choices(JAPANESE_WORDS, k=rng.randint(1, 3)))
    characters = "アカキシスチテトニノフホボミメラルン一−−–１２９,[]bH"
    return "".join(rng.choices(characters, k=rng.randint(5, 14)))


def sample_compound_number(rng: Random) -> str:
    """Return an identifier such as 12a, (IV) or Example 3."""
    number = str(rng.choice((rng.randint(1, 9), rng.randint(1, 99), rng.randint(1, 999))))
    numeral, series = rng.choice(ROMAN_NUMERALS), rng.choice("ABCDEFGLS") + rng.choice(("", "-"))
    stem = rng.choice((number, number, number, numeral, series + number))
    stem += rng.choices(("", rng.choice("abcdefgA"), f"-{rng.randint(1, 60)}"), (5, 2, 1))[0]
    return rng.choices(("{}", "({})", "[{}]", rng.choice(WORDS[:4]) + " {}"), (8, 3, 0.3, 2))[0].format(stem)


def sample_number(rng: Random) -> str:
    """Return a number from 0 to 1,000 with up to two decimals."""
    return f"{rng.uniform(0, 10 ** rng.randint(1, 3)):.{rng.choice((0, 0, 1, 2))}f}"


def sample_atom_annotation(rng: Random) -> str:
    """Return an atom number, a stereodescriptor or a stereo group label."""
    numbers = str(rng.randint(1, 9)), str(rng.randint(1, 25)), f"{rng.randint(1, 6)}′"
    return rng.choice((*numbers, *ATOM_ANNOTATIONS))
