"""Added tools that behave in awkward ways."""

from dataclasses import replace

import pytest

from minutestream.tools import Manifest, Result, RetryableError, Tool, ToolError, UnknownOutcomeError
from minutestream.tools.added import AddedTools
from tests.tools.test_gate import planning

LOST = UnknownOutcomeError("lost", "no reply")


class Scripted(Tool):
    manifest = Manifest("note", "Note it.", takes_results=("of",))

    def __init__(self):
        self.outcomes, self.finding, self.calls = [], None, []

    def run(self, call):
        self.calls.append(call)
        if self.outcomes:
            raise self.outcomes.pop(0)
        return Result("noted", "a paraphrase")

    def look_up(self, call):
        raise self.finding


@pytest.fixture
def tool(monkeypatch):
    tool = Scripted()
    monkeypatch.setattr(AddedTools, "load", lambda *_: ({"note": tool}, []))
    return tool


def test_a_look_up_that_cannot_look_settles_nothing(desk, tool):
    tool.outcomes = [LOST]
    desk.do("note text=one")
    states = []
    for tool.finding in (RetryableError("unreachable", "down"), ToolError("network_denied", ""), ToolError("no", "")):
        states += desk.json("reconcile").states
    assert (states, len(tool.calls)) == (["UNKNOWN", "UNKNOWN", "FAILED_NON_RETRYABLE"], 1)


def test_only_success_clears_a_lost_write_that_may_be_repeated(desk, tool):
    tool.manifest, tool.finding = replace(tool.manifest, is_repeatable=True), LOST
    tool.outcomes = [LOST, RetryableError("busy", "busy"), ToolError("refused", "no")]
    assert (desk.do("note text=one").states, len(tool.calls)) == (["UNKNOWN"], 3)
    assert desk.json("reconcile").states == ["SUCCESS"]


def test_what_a_tool_makes_of_a_restricted_meeting_stays_restricted(desk, tool, chat, hooks):
    tool.manifest = replace(tool.manifest, reads_only=True)
    desk.hold(flags=["--readers", "ola"]).push({"meeting": "open"}, {"speaker": "Ola", "text": "Lunch is at noon."})
    plan = planning(
        ("search_meetings", {"query": "the gearbox quote"}),
        ("note", {}, [("of", 1)]),
        ("send_notification", {"to": ["#slack"]}, [("content", 2)]),
    )
    desk.set(tiers=[chat.tier("small", plan, jobs=["plan"])])
    report = desk.do("Keep the crew in the loop", "--meeting", "open")  # its reads are made before it would be shown
    assert (report.codes, hooks.requests) == (["permission_denied"], [])


def test_results_without_a_text_are_told_apart_by_their_summaries(desk, tool, hooks):
    tool.manifest = replace(tool.manifest, reads_only=True)
    for summary in ("one", "two"):
        tool.run = lambda _, summary=summary: Result(summary)
        desk.do("note text=x, then send the results to #slack", "--yes")
    assert len(hooks.requests) == 2
