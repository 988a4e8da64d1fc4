import json

import pytest

from minutestream.models.tagger.onnx_tagger import OnnxTagger
from tests.builders import ScriptedTagger, jsonl, tagged, write

SAID = [("Ola", "The heating bill has doubled."), ("Raj", "I'll look at the heating contract by Friday.")]
DOUBTFUL = tagged("task", "Look at the heating contract.", "1", likelihood=0.2, owner="Raj", due_text="by Friday")


@pytest.fixture
def taken(run, monkeypatch):
    monkeypatch.setattr(OnnxTagger, "tag", ScriptedTagger([DOUBTFUL]).tag)
    file = write("heat.jsonl", jsonl(*({"speaker": speaker, "text": text} for speaker, text in SAID)))
    return run("minutes", file, "--meeting", "heat", "--date", "2026-03-03")


def subjects(run):
    return run("sql", "SELECT count() FROM events WHERE type = 'subject.recorded'", "--format", "TSV").stdout


def test_a_suggestion_is_counted_but_is_in_no_document_task_list_or_memory(taken, run):
    assert "No action items were found. One suggestion waits for review." in taken.stdout
    assert "heating contract" not in taken.stdout + run("minutes", "--meeting", "heat", "--format", "html").stdout
    assert "minutestream correct suggestions --meeting heat" in taken.stderr
    assert (run("actions", "--format", "json").stdout, subjects(run)) == ("", "0\n")
    assert run("correct", "suggestions", "--meeting", "heat").stdout.splitlines() == [
        "S1\tsuggested task | Look at the heating contract. | Raj | by Friday",
        f"\tRaj: {SAID[1][1]}",
    ]


def test_an_accepted_one_is_a_task_like_any_other(taken, run):
    run("correct", "accept", "s1", "--owner", "Ola", "--meeting", "heat")
    task = json.loads(run("actions", "--format", "json").stdout)
    assert (task["text"], task["owner"], task["due"]) == (DOUBTFUL.text, "Ola", "2026-03-06")
    assert subjects(run) == "1\n"
    assert json.loads(run("minutes", "--meeting", "heat", "--format", "json").stdout)["suggestions"] == []


def test_a_dismissed_one_no_longer_waits(taken, run):
    assert run("correct", "remove", "S1", "--meeting", "heat").stdout == "S1\tsettled\n"
    assert "suggestion" not in run("minutes", "--meeting", "heat").stdout
    assert subjects(run) == "0\n"
