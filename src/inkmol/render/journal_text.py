"""Labels and captions as journals print them, composed at random. The notation is that of `lexicon`."""

from random import Random

from inkmol.render import lexicon

SUBSTITUENTS = """
    Me Me Et Ph Ph Bn Bu Cy Ac Boc Cbz Ts Tf Ns Bz Ms Piv Allyl allyl Mes Ad Tol PMP PMB Bpin TMS TBS TES
    TIPS TIB Phth Fmoc Troc Teoc Dipp Np Bs CF3 CH3 C2H5 C6F5 Ar Alk
""".split()
MONOVALENT_LINKERS = "O O O S N.H N.H C.O2 C.O S.O2 N.H.SO2 N.H.CO C.O.NH O.CO O.SO2 CH2 CH2.O Se C.(O)"
MULTIVALENT_LINKERS = "N:2 N:2 N:2 P:2 P.(O):2 C.O.N:2 S.O2.N:2 B:2 Si:3 Sn:3 Ge:3 C.H:2 Si.H:2"
TERMINAL_GROUPS = """
    Bpin B.(pin) Bdan Bcat Bnep B.(MIDA) B.F3.K Nu Nu E LG FG DG PG EWG Alk Alkyl alkyl Aryl HetAr R_F R_f
    N.Phth N.C N2 N3 Mg.Br Zn.Br Li [Pd] [M] [B] [Si] C.H2.F C.H.F2 C.F2.H (CF2)3.CF3 C4F9 S.CF3 Ts Ns
""".split()
ARYL_SUBSTITUENTS = "Me MeO OMe F Cl Br CF3 NO2 CN Ph".split()
TYPED_REAGENTS = "H H2N HO Br Cl I Li Na NC O2N N3 H2Si ClMg".split()
QUANTITIES = "equiv equiv equiv. eq. mmol mol% M mM h".split()


def sample_condensed_group(rng: Random) -> list[str]:
    """Return the parts of a label with one bond, such as NHSO2R1, N(i-Pr)2, 4-MeOC6H4 or Bpin."""
    if (selector := rng.random()) < 0.2:
        return lexicon.parse_group(rng.choice(TERMINAL_GROUPS))
    if selector < 0.35:
        locant, group = rng.choice("2 3 4 4 ~o ~m ~p ~p".split()), rng.choice(ARYL_SUBSTITUENTS)
        template = rng.choice(("{0}-{1}C6H4", "{0}-{1}-C6H4", "C6H4-{0}-{1}", "C6H4({0}-{1})", "{0}-{1}Ph"))
        return [lexicon.format_formula(rng.choice((template, template, "{0}-tol")).format(locant, group))]
    substituent = _sample_substituent(rng)
    if selector < 0.7:
        return [*lexicon.parse_group(rng.choice(MONOVALENT_LINKERS.split())), substituent]
    linker, count = rng.choice(MULTIVALENT_LINKERS.split()).split(":")
    if selector < 0.78:
        return [*lexicon.parse_group(linker), f"({substituent})", _sample_substituent(rng)]
    is_bare = substituent.isalpha() and rng.random() < 0.85
    return [*lexicon.parse_group(linker), (substituent if is_bare else f"({substituent})") + f"_{count}"]


def sample_journal_caption(rng: Random) -> str:
    """Return a compound number with a yield, a quantity, a selectivity, or a compound that is only typed."""
    number = str(rng.randint(1, rng.choice((9, 40)))) + "".join(
        rng.choices("aabcdefghijklmnopqrstuvwxyz", k=2)
    )
    number = number[: rng.choice((-2, -1, -1, None))] + rng.choice(("", "", "", "", "′"))
    percentage, typed = rng.randint(5, 99), lexicon.format_formula(rng.choice(TYPED_REAGENTS))
    return rng.choice(
        (
            number,
            number,
            number + rng.choice((", {}%", " {}%", " ({}%)", ": {}% yield")).format(percentage),
            f"({lexicon.sample_number(rng)} {rng.choice(QUANTITIES)})",
            rng.choice((f"{percentage}% ee", f"{percentage}:{100 - percentage} er", "dr > 20:1")),
            typed + "".join(sample_condensed_group(rng)),
            _sample_substituent(rng) + rng.choice(("Br", "Cl", "OH", "NH_2", "NO_2", "CHO", "MgBr", "SiH_3")),
        )
    )


def sample_toolkit_variable(rng: Random) -> str:
    """Return a variable as toolkits write it, usually with its whole index on the baseline, as in Z13c."""
    index = str(rng.randint(1, 20)) + rng.choice(("", rng.choice("abcdef")))
    return rng.choice("RXYZ") + lexicon.apply_script(rng.choice(("", "", "", "_", "^")), index)


def _sample_substituent(rng: Random) -> str:
    if (selector := rng.random()) < 0.25:
        return rng.choice(("R", "R", "Ar")) + rng.choice(("", "", "′", "^1", "^2", "^3", "^4", "_1", "_2"))
    if selector < 0.4:
        return lexicon.sample_prefixed_group(rng)[-1]
    return lexicon.format_formula(rng.choice(SUBSTITUENTS))
