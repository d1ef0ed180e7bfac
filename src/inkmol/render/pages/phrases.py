"""Random markup for the text of schemes, scope figures and tables."""

from random import Random

from inkmol.render import lexicon
from inkmol.render.pages.text import EM_DASH, sample_chemical_name, sample_words

REAGENTS = """
    HCl NaOH K2CO3 Et3N DMF THF CH2Cl2 MeOH EtOH H2O H2SO4 NaBH4 LiAlH4 Pd/C H2 TFA HATU DIPEA NBS reflux NH3
    Pd(PPh3)4 SOCl2 Cs2CO3 Pd(OAc)2 [Rh(cod)Cl]2 Cu(OTf)2 BF3·OEt2 PhB(OH)2 H2NTs TMSCl toluene 1,4-dioxane
    MeCN DMSO DCE ~t-BuOK ~n-BuLi ~i-PrOH L1 catalyst base ligand Ph3P=CH2 CO2 O2 I2 Ar-Br R-NH2 NaN3 rt
""".split()
COLUMN_HEADERS = """
    entry Entry compd No. R R^1 R^2 Ar X n solvent base catalyst yield ee dr time IC_5_0 EC_5_0 K_i logD m.p.
""".split()
UNITS = "(%) (%)^a [%]^b (nM) (μM) (h) (°C) (equiv)".split()


def sample_reagent(rng: Random) -> str:
    """Return the formula or name of a reagent."""
    return lexicon.format_formula(rng.choice(REAGENTS))


def sample_amount(rng: Random) -> str:
    """Return an amount in parentheses."""
    amounts = f"{rng.uniform(1, 4):.1f} equiv", f"{rng.randint(1, 30)} mol%", f"0.{rng.randint(1, 9)} mmol"
    return f"({rng.choice(amounts)})"


def sample_conditions(rng: Random) -> str:
    """Return one line of reaction conditions."""
    reagent, solvent, hours = sample_reagent(rng), sample_reagent(rng), rng.randint(1, 48)
    lines = (
        reagent,
        f"{reagent}, {solvent}",
        f"{reagent} {sample_amount(rng)}",
        f"{solvent}, {rng.randrange(-80, 150, 5)} °C, {hours} h",
        f"{rng.choice(('1)', '2.', 'i)', 'ii)'))} {reagent}",
        rng.choice(("a", "b, c", "(i)", "iv", f"{rng.randint(20, 99)}%", f"Step {rng.randint(1, 9)}")),
    )
    return rng.choice(lines)


def sample_result(rng: Random) -> str:
    """Return a yield, a selectivity or an activity."""
    value = rng.randint(10, 99)
    results = f"{value}%", f"{value}%^c", f"{value}% yield", f"{value}% ee", f"{value}:{100 - value} er"
    return rng.choice((*results, f">{rng.randint(2, 20)}:1 dr", f"IC_5_0 = {value} nM", sample_amount(rng)))


def sample_column_header(rng: Random) -> list[str]:
    """Return the one or two lines of a column's header."""
    name, unit = rng.choice((rng.choice(COLUMN_HEADERS), sample_words(rng, 2))), rng.choice(UNITS)
    return rng.choice(([name], [name], [f"{name} {unit}"], [name, unit]))


def sample_value(rng: Random) -> str:
    """Return a measured value, or a placeholder for one."""
    number = lexicon.sample_number(rng)
    values = number, f"{number} ± {rng.random():.1f}", f">{number}", f"{number}^b", f"{number}:1"
    return rng.choices(
        (*values, rng.choice((EM_DASH, "–", "n.d.", "trace", "+", "++", "+++"))), (9, 1, 1, 1, 1, 2)
    )[0]


def sample_substituent(rng: Random) -> str:
    """Return a typed substituent, with an optional position or dashes for bonds."""
    group = "".join(rng.choice((["H"], lexicon.sample_end_group(rng), lexicon.sample_end_group(rng))))
    templates = (
        "{}",
        f"{rng.randint(2, 6)}-{{}}",
        "4-{}C_6H_4",
        EM_DASH + "{}",
        EM_DASH.join(("", "CH_2", "{}")),
        "CH_2CH=CH{}",
    )
    return rng.choices(templates, (8, 3, 2, 1, 1, 0.5))[0].format(group)


def sample_description(rng: Random) -> str:
    """Return a short phrase or a part of a systematic name."""
    return rng.choice((sample_words(rng, 4), sample_chemical_name(rng)[:30]))
