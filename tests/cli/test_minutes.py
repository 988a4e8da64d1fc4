import json
import shutil
from pathlib import Path

import docx
import pytest

from tests.builders import CHINESE, ENGLISH, example_in, jsonl, rows_of, write

EVENTS = "SELECT count() FROM events"


def minutes(run, *arguments):
    result = run("minutes", *arguments, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("file", "language", "tasks", "decided"),
    [
        (
            ENGLISH,
            "en",
            [("Dev", "2026-03-06"), ("Ines", "2026-03-03"), ("Ines", "2026-03-13"), ("Marta", "2026-03-04")],
            ["March 17", "third floor"],
        ),
        (
            CHINESE,
            "zh",
            [("陈默", "2026-03-06"), ("林小禾", "2026-03-03"), ("林小禾", "2026-03-11"), ("周岚", "2026-03-04")],
            ["3月17日", "扫码枪"],
        ),
    ],
)
def test_the_examples_give_cited_minutes(run, file, language, tasks, decided):
    found = minutes(run, file, "--date", "2026-03-03", "--meeting", "m")
    assert found["language"] == language
    assert [(task["owner"], task["due"]) for task in found["actions"]] == tasks
    for words, decision in zip(decided, found["decisions"], strict=True):
        assert words in decision["text"]
        assert words in found["quotes"][decision["evidence"][0]]["text"]

    lines = [row["id"] for row in rows_of(run("read", file).stdout)]
    spans = [[int(topic[end].removeprefix("utterance:m/")) for end in ("first", "last")] for topic in found["topics"]]
    assert [str(line) for first, last in spans for line in range(first, last + 1)] == lines
    assert len(spans) == 3


def test_the_readme_shows_what_the_example_gives(run):
    shown = example_in("README.md", "markdown")
    assert "## Action items" in shown
    assert shown in run("minutes", ENGLISH, "--date", "2026-03-03").stdout


def test_a_date_given_later_resolves_the_deadlines_and_can_be_changed_back(run):
    task = minutes(run, ENGLISH, "--meeting", "m")["actions"][0]
    assert (task["due"], task["due_text"]) == (None, "by Friday")
    for date, due in [("2026-03-03", "2026-03-06"), ("10 March 2026", "2026-03-13"), ("2026/3/3", "2026-03-06")]:
        assert minutes(run, "--meeting", "m", "--date", date)["actions"][0]["due"] == due


def test_the_same_file_twice_changes_nothing(run):
    first, events = minutes(run, ENGLISH), run("sql", EVENTS).stdout
    assert minutes(run, ENGLISH) == first == minutes(run, "--meeting", first["meeting"])
    assert run("sql", EVENTS).stdout == events


def test_files_of_one_name_are_separate_meetings(run):
    one, other = (minutes(run, write(f"{text}/transcript.txt", f"Ana: {text}.\nBo: Ok.")) for text in ("One", "Two"))
    assert one["meeting"] != other["meeting"]
    assert one["title"] == other["title"] == "transcript"


@pytest.mark.parametrize("line", [{"text": "Something else."}, {"id": "new", "text": "Something else."}])
def test_different_speech_under_a_stored_id_is_refused(run, line):
    before = minutes(run, ENGLISH, "--meeting", "m")
    result = run("minutes", write("other.jsonl", jsonl({"meeting": "m", "title": "Other"}, line)))
    assert (result.returncode, result.stdout) == (2, "")
    assert "other.jsonl: meeting 'm' already holds different speech" in result.stderr
    assert minutes(run, "--meeting", "m") == before


def test_a_transcript_that_has_grown_carries_its_meeting_on(run):
    minutes(run, write("a.txt", "Ana: Hello.\nBo: Hi.\n"), "--meeting", "m")
    found = minutes(run, write("a.txt", "Ana: Hello.\nBo: Hi.\nCy: The roof leaks again.\n"), "--meeting", "m")
    assert (found["status"], found["topics"][-1]["last"]) == ("ended", "utterance:m/2")


def test_a_bad_file_stores_nothing_and_the_others_go_through(run):
    cut = write("cut.jsonl", jsonl({"text": "A good line."}) + '{"text": "A cu')
    result = run("minutes", cut, ENGLISH, write("empty.txt", ""), CHINESE, "--out", "out", "--format", "html")
    assert result.returncode == 2
    assert "cut.jsonl: line 2" in result.stderr
    assert "empty.txt: the file is empty" in result.stderr
    assert {path.name for path in Path("out").iterdir()} == {"product-sync.html", "产品周会.html"}
    assert run("sql", "SELECT count() FROM meetings").stdout == "2\n"


def test_the_format_follows_the_suffix_of_out(run):
    assert run("minutes", CHINESE, "--out", "new/纪要.docx").stdout == ""
    assert "待办事项" in [paragraph.text for paragraph in docx.Document("new/纪要.docx").paragraphs]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a transcript"),
        (["--meeting", "nope"], "no meeting 'nope'"),
        (["a.json", "b/a.vtt", "--out", "out/"], "two inputs are named 'a'"),
        (["a.json", "b.json", "--out", "one.md"], "Give a folder"),
        (["a.json", "b.json", "--meeting", "m"], "several files"),
        (["a.json", "--out", ".", "--format", "json"], "would replace the transcript"),
        (["a.json", "--date", "4/3/2026"], "could be 2026-03-04 or 2026-04-03"),
        (["a.json", "--tenant", "a/b"], "setting tenant"),
        (["a.json", "--timezone", "Mars"], "setting timezone"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(run, arguments, cause):
    shutil.copy(ENGLISH, "a.json")
    result = run("minutes", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_tenant_sees_only_its_own_meetings_and_a_flag_beats_the_file(run, monkeypatch):
    write("minutestream.toml", 'tenant = "acme"')
    minutes(run, ENGLISH, "--meeting", "m")
    monkeypatch.setenv("MINUTESTREAM_TENANT", "other")
    assert run("minutes", "--meeting", "m").returncode == 2
    assert minutes(run, "--meeting", "m", "--tenant", "acme")["meeting"] == "m"


@pytest.mark.parametrize("text", ["Ana: Hi.", "Ana: [music]\nBo: ...", "Ana: 👍\nBo: 嗯", "Ana: " + "la " * 5000])
def test_a_meeting_with_next_to_nothing_in_it_still_has_minutes(run, text):
    found = minutes(run, write("a.txt", text))
    assert (len(found["topics"]), found["decisions"], found["actions"]) == (1, [], [])
    assert found["topics"][0]["title"]


def test_without_unix_sockets_one_message_names_wsl(run, monkeypatch):
    monkeypatch.delattr("socket.AF_UNIX")
    refused = run("minutes", ENGLISH)
    assert (refused.returncode, "WSL" in refused.stderr) == (2, True)
