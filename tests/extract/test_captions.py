import pytest

from inkmol.core.geometry import Box
from inkmol.detect.layout import StructureRegion
from inkmol.extract.caption_matching import Caption, match_captions
from inkmol.extract.captions import correct_homoglyphs, correct_label, parse_caption, parse_compound_label

LABELS = ["12a", "(IV)", "[3-45]", "I-12", "BB19", "Example 7", "Formula (IIa)", "A"]
LABELS += ["3a-f", "6aa-6de", "(E)-2a", "syn-(2S,3R)-3a", "CCT400028"]
OTHER_TEXTS = "CH3|R17|10eq|(a)|HCl|2 HCl|85%|9 mmol|Scheme 3|wherein|(R)|n|Cl-|".split("|")
OTHER_TEXTS += ["[0045]", "0.001", ">10", "45 nM", "IC50", "4-F", "1,2-diol"]


def match_indices(captions, regions):
    matches = match_captions([Caption(*caption) for caption in captions], regions)
    return {index: match.caption_index for index, match in matches.items()}


def make_regions(*boxes):
    return [StructureRegion(region_id, box, 40) for region_id, box in enumerate(boxes, 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((label, label) for label in LABELS),
        ("Example7", "Example 7"),
        ("3b, 82%, 91% ee", "3b"),
        ("5 (74%)\nmp 120", "5"),
        ("( 1–2 )", "(1-2)"),
        *((text, "") for text in OTHER_TEXTS),
    ],
)
def test_parse_compound_label_accepts_only_compound_numbers(text, expected):
    assert parse_compound_label(text) == expected


@pytest.mark.parametrize(
    ("text", "label", "properties", "remainder"),
    [
        ("3a, R = H, 85%, 92% ee", "3a", {"yield": "85%", "ee": "92%"}, "R = H"),
        ("X = Br, 2t, 90%ᶜ", "2t", {"yield": "90%"}, "X = Br"),
        ("R = 3,5-Me2 (4f), n.d.", "4f", {"yield": "n.d."}, "R = 3,5-Me2"),
        ("3b: 77%, dr 20:1 er 95:5", "3b", {"yield": "77%", "dr": "20:1", "er": "95:5"}, ""),
        ("70% yield\n>20:1 d.r.\nee = 93%", "", {"yield": "70%", "dr": ">20:1", "ee": "93%"}, ""),
        ("4 (5 mol%)", "4", {}, "(5 mol%)"),
        ("7, 45% inhibition", "7", {}, "45% inhibition"),
        ("n = 1, 2, 3", "", {}, "n = 1, 2, 3"),
    ],
)
def test_parse_caption_separates_label_and_properties(text, label, properties, remainder):
    assert parse_caption(text) == (label, properties, remainder)


def test_bold_word_is_label_wherever_it_stands():
    assert parse_caption("n = 2 14 crude", bold_text="14").label == "14"


@pytest.mark.parametrize(
    ("label", "others", "expected"),
    [
        ("31", {"3j", "3k", "3m"}, "3l"),
        ("31", {"3a", "3b", "30"}, "31"),
        ("Ia", {"2a"}, "1a"),
        ("Ia", {"2a", "IIa"}, "Ia"),
    ],
)
def test_correct_label_follows_series_on_page(label, others, expected):
    assert correct_label(label, others) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("(l1)", "(II)"), ("1O", "10"), ("Examp1e l2", "Example 12"), ("11", "11")]
)
def test_correct_homoglyphs_uses_adjacent_characters(text, expected):
    assert correct_homoglyphs(text) == expected


def test_caption_between_structures_matches_upper_unless_at_margin():
    regions = make_regions(Box(0, 0, 200, 200), Box(0, 280, 200, 200))
    assert match_indices([(Box(80, 230, 40, 20), "1")], regions) == {0: 0}
    assert match_indices([(Box(500, 230, 40, 20), "1")], regions) == {1: 0}


def test_patent_line_numbers_match_only_when_close():
    def make_column(*numbers):
        return [(Box(0, 100 * row, 30, 20), str(number)) for row, number in enumerate(numbers)]

    beside, above = make_regions(Box(100, 60, 200, 100)), make_regions(Box(-80, -10, 200, 90))
    assert match_indices(make_column(5, 10, 15, 25), beside) == {}
    assert match_indices(make_column(9, 10, 11, 12), beside) == {0: 1}
    assert match_indices(make_column(5, 10, 15, 25), above) == {0: 1}


@pytest.mark.parametrize("text, label", [("6a,b", "6a,b"), ("6a-c,e", "6a-c,e"), ("6a, 85%", "6a")])
def test_label_keeps_the_letters_of_its_series(text, label):
    assert parse_caption(text).label == label
