import datetime as dt
import json
from pathlib import Path

import pytest

from minutestream.evaluation.labels import Label
from minutestream.evaluation.measures import Tally, pk
from minutestream.schemas.outputs import ActionRecorded
from tests.builders import cited, write


def task(*lines, owner=None):
    return ActionRecorded("A1", 1, "", owner, dt.date(2026, 3, 6), None, None, None, cited(*lines))


def test_pk_is_the_share_of_windows_on_which_two_segmentations_disagree():
    # Twelve utterances in two topics give a window of three, which has nine places.
    assert [pk([6], found, 12) for found in ([6], [], [7])] == [0, 3 / 9, 2 / 9]


def test_a_label_is_found_once_by_a_first_citation_and_the_best_pairing_counts():
    tally = Tally()
    labels = [Label(utterances=[1, 2], owner="Ana"), Label(utterances=[1], owner=None), Label(utterances=[9])]
    tally.add_items([task(1), task(2, owner="Bo"), task(1), task(5, 9)], [*labels, Label(utterances=[])], size=20)
    assert tally.figures() == {"f1": 0.571, "precision": 0.5, "recall": 0.667, "owner": 0.5, "found": 4, "labelled": 3}


def test_eval_scores_what_is_labelled_and_stores_nothing(run):
    said = [
        "The van broke down twice last week.",
        "Could you get a quote for a new gearbox by Friday?",
        "Yes, will do.",
    ]
    meeting = {
        "date": "2026-03-03",
        "utterances": [{"speaker": "ABA"[number], "text": text} for number, text in enumerate(said)],
        "actions": [{"utterances": [1, 2], "owner": "A", "due": "2026-03-07"}, {"utterances": [0]}],
    }
    write("labelled/one.json", json.dumps(meeting))
    figures = {"f1": 0.667, "precision": 1, "recall": 0.5, "due": 0, "owner": 1, "found": 1, "labelled": 2}
    assert json.loads(run("eval", "labelled").stdout) == {"meetings": 1, "actions": figures}
    assert not Path("home").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "one.json: Invalid JSON"),
        ('{"utterances": [{"speaker": "A"}]}', "utterances.0.text: Field required"),
        ('{"utterances": [{"text": "Hi."}], "topic_starts": [3]}', "names utterance 3, and they are 0 to 0"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(run, text, cause):
    result = run("eval", "minutes", write("labelled/one.json", text).parent)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
