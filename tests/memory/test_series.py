"""The six invented meetings in examples/series, through the command line."""

import json

import pytest

from tests.builders import ROOT, jsonl, rows_of, write

WEEKS = sorted((ROOT / "examples/series").glob("*.jsonl"))
OWNER = "Who owns the billing database migration now, and when did that change?"
CHANGES = {"2026-03-27", "Carla", "陈刚", "done", "dropped", "2026-04-24"}


def listed(run, *arguments):
    return rows_of(run(*arguments, "--format", "json").stdout)


def answer(run, question, *flags):
    return json.loads(run("ask", question, "--format", "json", *flags).stdout)


def test_changes_are_disputed_until_reviewed_and_then_answered_as_of_any_day(run):
    run("minutes", *WEEKS, "--out", "minutes/")
    tickets = listed(run, "review")
    (outcome,) = (ticket for ticket in tickets if ticket["attribute"] == "outcome")
    assert {ticket["value"] for ticket in tickets} == {*CHANGES, outcome["value"]}
    assert (outcome["fact"]["evidence"][0], outcome["evidence"][0]) == ("utterance:week-1/4", "utterance:week-5/1")
    disputed = answer(run, OWNER)["answer"]
    assert "Owner: Ben (said on 2026-03-02).\n  Disputed: on 2026-03-16" in disputed

    (dropped,) = (ticket["id"] for ticket in tickets if ticket["value"] == "dropped")
    assert run("review", "accept", dropped, "nonsense").returncode == 2
    assert run("review", "accept", *(ticket["id"] for ticket in tickets if ticket["id"] != dropped)).returncode == 0
    run("review", "reject", dropped.upper())
    assert listed(run, "review") == []

    before = listed(run, "facts", "--all")
    for question, day, said, unsaid, evidence in [
        (OWNER, None, "Owner: Carla (changed on 2026-03-16).\n  Before: Ben", "Disputed", "week-3/0"),
        (OWNER, "2026-03-15", "Owner: Ben", "Owner: Carla", "week-1/1"),
        (OWNER, "16 March 2026", "Owner: Carla", "04-24", "week-3/0"),
        ("When is the security review due?", None, "Due: 2026-03-27", "Disputed", "week-2/2"),
        ("When is the security review due?", "2026-03-08", "Due: 2026-03-13", "03-27", "week-1/3"),
        ("Is the security review done?", None, "Status: done", "Disputed", "week-5/0"),
        ("Is the security review done?", "2026-03-29", "Status: open", "done", "week-1/3"),
        ("Is the mailing list migration still on?", None, "Status: open", "dropped", "week-3/2"),
        ("Where is the portal hosted?", None, "in Dublin instead (changed on 2026-03-30)", "Disputed", "week-5/1"),
        ("Where is the portal hosted?", "2026-03-20", "Frankfurt", "Dublin", "week-1/4"),
        ("用户指南的翻译谁负责？", None, "负责人：陈刚", "有争议", "week-4/1"),
        ("用户指南的翻译谁负责？", "2026-03-20", "负责人：Wang Li", "陈刚", "week-2/3"),
        ("What is Carla working on?", None, "billing database", "security review", "week-3/0"),
        ("How many complaints about invoices were there?", None, "fourteen", "Task:", "week-2/0"),
    ]:
        given = answer(run, question, *["--as-of", day] * bool(day))
        assert (said in given["answer"], unsaid in given["answer"]) == (True, False), (question, day, given["answer"])
        assert given["evidence"][0] == f"utterance:{evidence}"
    assert answer(run, "Who is hiring the new designer?")["status"] == "not_found"
    assert answer(run, OWNER, "--as-of", "2026-01-01")["status"] == "not_found"
    assert "2026-04-24" in answer(run, "And when is it due?", "--continue", answer(run, OWNER)["run"])["answer"]

    run("replay")
    assert listed(run, "facts", "--all") == before, "neither being recalled nor a replay changes a fact"
    in_views = run("sql", "SELECT id, value, version, state FROM facts", "--format", "JSONCompactEachRow").stdout
    assert sorted(rows_of(in_views)) == sorted([f["id"], f["value"], f["version"], f["state"]] for f in before)
    assert run("sql", "SELECT count(), countIf(status = 'accepted') FROM change_tickets").stdout == "7\t6\n"
    assert run("sql", "SELECT count() FROM edges WHERE entity = 'Atlas'").stdout == "2\n"
    migration, *_ = listed(run, "actions", "--owner", "Carla")
    assert (migration["meeting"], migration["due"]) == ("week-1", "2026-04-24")
    assert len({fact["subject"] for fact in listed(run, "facts", "atlas")}) == 2
    assert {result["kind"] for result in listed(run, "search", "billing database")} == {"task", "topic", "run"}

    (carla,) = (fact["id"] for fact in before if fact["value"] == "Carla" and fact["version"] == 2)
    run("revoke", carla)
    assert "Owner: Ben (said on" in answer(run, OWNER)["answer"]


def test_the_order_of_import_does_not_matter_and_a_correction_is_learned(run):
    run("minutes", *reversed(WEEKS), "--out", "minutes/")
    assert {ticket["value"] for ticket in listed(run, "review") if ticket["attribute"] != "outcome"} == CHANGES
    run("correct", "speaker", "Ben", "Benedikt Roth", "--meeting", "week-1")
    assert "Owner: Benedikt Roth" in answer(run, OWNER)["answer"]
    run("correct", "remove", "A1", "--meeting", "week-1")
    assert [fact for fact in listed(run, "facts", "--all") if "utterance:week-1/1" in fact["evidence"]] == []


def test_notes_are_applied_by_later_runs_until_they_are_revoked(run, chat):
    run("minutes", *WEEKS[:2], "--out", "minutes/")
    assert answer(run, "What are my tasks?", "--user", "c.r")["status"] == "clarify"
    notes = [run("remember", text, "--user", "c.r").stdout.strip() for text in ("I am Carla.", "请用中文回答")]
    run(
        "push",
        write(
            "n.jsonl", jsonl({"type": "note.given", "text": "BDM means billing database migration", "scope": "tenant"})
        ),
    )
    run("remember", "The travel limit is 300 euros a night.", "--scope", "tenant")

    assert "security review" in answer(run, "What are my tasks?", "--user", "c.r")["answer"]
    own = answer(run, "Who owns BDM?", "--user", "c.r")
    assert ("负责人：Ben" in own["answer"], "Owner: Ben" in answer(run, "Who owns BDM?")["answer"]) == (True, True)
    assert [run("trace", own["run"], "--user", user).returncode for user in ("c.r", "ben")] == [0, 2]
    assert answer(run, "What is the travel limit?")["evidence"][0].startswith("note:")
    assert [run("revoke", notes[1], "--user", user).returncode for user in ("ben", "c.r")] == [2, 0]
    assert "Owner: Ben" in answer(run, "Who owns BDM?", "--user", "c.r")["answer"]

    def hiding_the_dispute(request):
        return {"claims": [{"text": "It is due 2026-03-13.", "cites": [request.number("Due: 2026-03-13", "task")]}]}

    tiers = ["--tiers", json.dumps([chat.tier("hosted", hiding_the_dispute, external=True)])]
    told = answer(run, "When is the security review due?", *tiers)
    assert (told["tier"], "Disputed: on 2026-03-09" in told["answer"]) == ("hosted", True)
    assert "300 euros" in chat.requests[0].lines[-1]["request"]
    run("remember", "Never send my questions to an external model.")
    assert answer(run, "When is the security review due?", *tiers)["tier"] == "extractive"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "Why?", "--as-of", "someday"], "--as-of"),
        (["remember", " "], "empty"),
        (["remember", "x" * 501], "limit is 500"),
        (["revoke", "abc"], "no fact, subject or note 'abc'"),
        (["forget", "m"], "--yes"),
        (["forget", "m", "--yes"], "no meeting 'm'"),
        (["restrict", "m"], "--lift"),
        (["minutes", WEEKS[0], "--readers", "ben", "--user", "ana"], "not among the readers"),
    ],
)
def test_a_bad_command_names_its_cause(run, arguments, cause):
    refused = run(*arguments)
    assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
