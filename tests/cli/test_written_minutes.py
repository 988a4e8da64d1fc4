import json

import pytest

from tests.builders import cited, write
from tests.chat_server import Raw
from tests.runs.write.script import FILE, OVERVIEW, PRICE, QUOTE, TYRES, model

WRITTEN = {
    "overview": OVERVIEW,
    "topics": [
        {"title": "Van gearbox", "first": cited(0)[0], "points": [{"text": PRICE, "evidence": cited(1)}]},
        {"title": "Winter tyres", "first": cited(4)[0], "summary": "Studded tyres are preferred. They cost 900."},
    ],
    "decisions": [{"text": TYRES, "evidence": [5]}],
    "actions": [{"text": QUOTE, "owner": "raj", "due": "2026-03-06", "evidence": cited(2)}],
}


@pytest.fixture
def stored(run):
    return run("minutes", write("van.jsonl", FILE))


def minutes(run, *flags):
    return json.loads(run("minutes", "--meeting", "m", "--format", "json", *flags).stdout)


def imported(run, document, *flags):
    return run("correct", "import", write("minutes.json", json.dumps(document)), "--meeting", "m", *flags)


def tiers(chat, script):
    return "--tiers", json.dumps([chat.tier("writer", script, jobs=["rewrite"])])


def test_without_a_model_one_line_says_how_to_get_one(stored):
    assert stored.stderr.count("--model local") == 1


def test_an_import_replaces_the_minutes_and_what_is_printed_can_be_imported_again(run, stored):
    done, found = imported(run, WRITTEN), minutes(run)
    assert (done.returncode, done.stdout) == (
        0,
        "rejected\tsummary | They cost 900. | the number 900 was not said near what it cites\n",
    )
    assert "no model checked the meaning" in done.stderr
    assert [topic["summary"] for topic in found["topics"]] == [PRICE, "Studded tyres are preferred."]
    assert [(task["text"], task["owner"], task["due"]) for task in found["actions"]] == [(QUOTE, "Raj", "2026-03-06")]
    assert (found["overview"], found["decisions"][0]["evidence"], found["written_by"]) == (
        OVERVIEW,
        [*cited(5)],
        "import",
    )
    assert (imported(run, found).stdout, minutes(run)) == ("", found)
    assert QUOTE in run("actions").stdout


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"text": "Ask Priya about the garage."}, "Priya was not named"),
        ({"text": "Priya will ring the garage."}, "Priya was not named"),
        ({"text": "Order 14 tyres."}, "the number 14"),
        ({"due": "2026-03-09"}, "its deadline"),
        ({"evidence": ["utterance:m/77"]}, "there is no utterance:m/77"),
        ({"evidence": ["utterance:other/2"]}, "there is no utterance:other/2"),
        ({"evidence": []}, "it cites nothing"),
    ],
)
def test_code_alone_stops_what_is_invented(run, stored, entry, reason):
    done = imported(run, WRITTEN | {"actions": [{"text": "Ring the garage.", "evidence": cited(1)} | entry]})
    found = minutes(run)
    assert (reason in done.stdout, found["actions"], len(found["decisions"])) == (True, [], 1), done


def test_a_file_may_be_as_an_assistant_or_a_person_leaves_it(run, stored):
    text = json.dumps({"Action items": [{"Text": QUOTE, "EVIDENCE": 2, "due": "6 Mar 2026"}]})
    run("correct", "import", write("m.json", f"```json\n{text}\n```\n"), "--meeting", "m")
    assert [(task["text"], task["due"]) for task in minutes(run)["actions"]] == [(QUOTE, "2026-03-06")]


def test_a_model_stops_a_stance_that_is_turned_round(run, stored, chat):
    turned = {"text": "Ola Berg is against studded tyres.", "evidence": cited(4)}
    done = imported(run, WRITTEN | {"decisions": [turned]}, *tiers(chat, model()))
    assert ("suggested\tdecision" in done.stdout, "no model" in done.stderr, minutes(run)["decisions"]) == (
        True,
        False,
        [],
    )
    assert "It was not said" in run("correct", "suggestions", "--meeting", "m").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "it is not JSON"), ("[]", "the document"), ("{}", "no minutes"), ('{"actions": [{}]}', "actions.0.text")],
)
def test_a_file_that_holds_no_minutes_is_refused_by_place(run, text, cause):
    done = run("correct", "import", write("bad.json", text), "--meeting", "m")
    assert (done.returncode, "bad.json" in done.stderr, cause in done.stderr) == (2, True, True), done


def test_an_import_of_which_nothing_passes_changes_nothing(run, stored):
    before = minutes(run)
    done = imported(run, {"decisions": [{"text": "Order 14 tyres.", "evidence": cited(1)}]})
    assert (done.returncode, "the number 14" in done.stdout + done.stderr, minutes(run)) == (0, True, before)


def test_a_failure_says_how_to_try_again_and_a_written_meeting_costs_no_further_call(run, chat):
    failed = run(
        "minutes", write("van.jsonl", FILE), *tiers(chat, lambda _: Raw(status=402, body=b"Insufficient Balance"))
    )
    assert (failed.returncode, len(chat.requests)) == (0, 1)
    assert all(words in failed.stderr for words in ("Insufficient Balance", "minutes --meeting m --rewrite"))
    flags = tiers(chat, model())
    assert (minutes(run, *flags)["written_by"], minutes(run, "--rewrite", *flags)["written_by"]) == (None, "writer")
    chat.requests.clear()
    assert (QUOTE in run("minutes", "van.jsonl", *flags).stdout, run("replay", *flags).returncode) == (True, 0)
    assert chat.requests == []


def test_it_writes_in_the_language_that_is_asked_for(run, chat):
    done = run("minutes", write("van.jsonl", FILE), "--language", "zh", *tiers(chat, model()))
    assert ("in Chinese" in chat.requests[0].lines[-1]["request"], "## 决定" in done.stdout) == (True, True)


def test_a_rewrite_without_a_model_says_so(run, stored):
    assert "no chat model is set" in run("minutes", "--meeting", "m", "--rewrite").stderr
