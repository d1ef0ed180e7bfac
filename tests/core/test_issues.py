import pickle
from dataclasses import replace
from string import Formatter

import fakes
import pytest

from inkmol.core.issues import Issue, IssueCode, format_issues


@pytest.mark.parametrize("code", IssueCode)
def test_issue_formats_and_pickles(code):
    argument_count = sum(field is not None for _, field, _, _ in Formatter().parse(code.template))
    issue = Issue(code, (7,) * argument_count)
    assert format_issues([issue, issue]).count("7") == argument_count
    assert pickle.loads(pickle.dumps(issue)) == issue


def test_message_limits_located_issues_but_keeps_others():
    labels = [Issue(IssueCode.UNKNOWN_LABEL, (f"Q{index}",), (index,)) for index in range(5)]
    message = format_issues([*labels, Issue(IssueCode.READ_FAILED, ("last",))])
    assert "Q2" in message and "Q3" not in message
    assert message.endswith("; and 2 more; last")


def test_mark_uncertain_keeps_uncapped_confidence_and_adds_issue_once():
    structure = fakes.make_structure("CCO", 0.97)
    structure = structure.mark_uncertain(IssueCode.TOUCHING_INK).mark_uncertain(IssueCode.TOUCHING_INK)
    assert (structure.status, structure.confidence, structure.uncapped_confidence) == ("uncertain", 0.5, 0.97)
    assert structure.issues == (Issue(IssueCode.TOUCHING_INK),)


def test_mark_uncertain_keeps_message_of_custom_recogniser():
    structure = replace(fakes.make_structure("CCO"), message="my own warning")
    structure = structure.mark_uncertain(IssueCode.TOUCHING_INK).mark_uncertain(IssueCode.TOO_FEW_BONDS)
    assert structure.message.count("my own warning") == 1
