from dataclasses import replace

import pytest

from minutestream.runs import recall
from tests.builders import cited
from tests.runs.asker import QUESTION

COMPLAINTS = "Ines (0:15): “Support had eleven complaints about refunds last week, so that would be noticed.”"


@pytest.fixture
def answer_with(asker, monkeypatch):
    """Asks with the likelihoods given by line, whatever the relevance head would say."""
    search = recall._search

    def ask(likelihoods):
        chosen = {cited(line)[0]: likelihood for line, likelihood in likelihoods.items()}

        def judged(*arguments):
            return {name: replace(hit, likelihood=chosen.get(name, 0.0)) for name, hit in search(*arguments).items()}

        monkeypatch.setattr(recall, "_search", judged)
        return asker.ask(QUESTION).answer

    return ask


def test_a_doubtful_quotation_is_marked_and_an_unlikely_one_left_out(answer_with):
    answer = answer_with({2: 0.7, 4: 0.15, 1: 0.03})
    first, second = answer.answer.splitlines()
    assert (answer.status, answer.evidence, first) == ("answered", cited(2, 4), COMPLAINTS)
    assert second.startswith("Perhaps also: Dev (0:26)")


@pytest.mark.parametrize(
    ("likelihood", "text"),
    [
        (0.4, f"I found no clear answer. This comes closest:\n{COMPLAINTS}"),
        (0.1, "I found nothing on that in this meeting."),
    ],
)
def test_a_near_miss_is_shown_but_is_no_answer_and_no_evidence(answer_with, likelihood, text):
    answer = answer_with({2: likelihood})
    assert (answer.status, answer.evidence, answer.answer) == ("not_found", (), text)
