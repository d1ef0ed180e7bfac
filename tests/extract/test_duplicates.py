"""Merging the occurrences of a compound."""

from dataclasses import replace

import fakes

from inkmol.extract.duplicates import merge_duplicates


def make_structure(smiles, page, label="", confidence=0.99, **properties):
    return replace(fakes.make_structure(smiles, confidence), page=page, label=label, properties=properties)


def test_occurrences_keep_all_pages_labels_and_conflicting_values():
    ethanol, *others = merge_duplicates(
        [
            make_structure("CCO", 2, "3a", Ki="5", ee="99%"),
            make_structure("*C", 2),
            make_structure("*C", 3),
            make_structure("OCC", 4, "3a", Ki="5"),
            make_structure("CCO", 7, "12", Ki=">10"),
        ]
    )
    assert (ethanol.page, ethanol.pages, ethanol.label, ethanol.status) == (2, (2, 4, 7), "3a; 12", "ok")
    assert ethanol.properties == {"Ki": "5; >10", "ee": "99%"}
    assert [structure.pages for structure in others] == [(2,), (3,)]


def test_uncertain_occurrence_lowers_status_only_if_it_adds_a_value():
    confident = make_structure("CCO", 2, "3a", Ki="5")
    (same,) = merge_duplicates([make_structure("CCO", 1, "3a", 0.6), confident])
    (other,) = merge_duplicates([make_structure("CCO", 1, "3b", 0.6), confident])
    assert (same.status, same.page, other.status, other.label) == ("ok", 2, "uncertain", "3b; 3a")
