"""Tools from an entry point, from an MCP server, and with an outside executor."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import example_in, rows_of, write
from tests.live.workers import until
from tools.kafka.broker import free_port

NOTEBOOK = [sys.executable, str(Path(__file__).with_name("notebook_server.py"))]


@pytest.fixture
def installed(monkeypatch, tmp_path, hooks):
    """The documented tool, in a distribution of its own, beside one that cannot be loaded."""
    write("site/our_tools.py", example_in("docs/tools.md", "python"))
    write("site/our_tools-1.dist-info/METADATA", "Name: our-tools\nVersion: 1\n")
    write(
        "site/our_tools-1.dist-info/entry_points.txt",
        "[minutestream.tools]\nbroken = nowhere:Nothing\nticket = our_tools:OpenTicket\n",
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.delitem(sys.modules, "our_tools", raising=False)
    monkeypatch.setenv("TRACKER_URL", hooks.url)


def test_an_installed_tool_reaches_only_allowed_hosts_and_is_compensated(desk, installed, hooks):
    listed = desk.run("tools")
    assert "open_ticket(title): writes; undoing it closes the ticket" in listed.stdout
    assert "the tool broken cannot be loaded" in listed.stderr
    assert (desk.do('open_ticket title="Van broke"').codes, hooks.requests) == (["network_denied"], [])

    desk.set(allowed_hosts=hooks.url.replace("http://127.0.0.1", "localhost"))
    hooks.replies = {"tickets": [{"id": 4111111111111111}], "slack": [403]}
    report = desk.do('open_ticket title="Van broke", then tell slack that it is open', "--yes")
    assert report.states == ["COMPENSATED", "FAILED_NON_RETRYABLE"]
    assert [request.path for request in hooks.requests] == ["tickets", "slack", "tickets/4111111111111111/close"]
    assert "4111111111111111" not in str(desk.sql("SELECT data FROM events"))


def test_an_added_tool_is_found_by_its_words_asked_about_and_confirmed(desk, installed, hooks):
    desk.set(allowed_hosts=hooks.url.removeprefix("http://"))
    asked = desk.do("Please open a ticket")
    assert asked.text.startswith("What should title of open_ticket be?")
    shown = desk.do("The van broke", "--continue", asked.run)
    assert (shown.status, hooks.requests) == ("confirm", [])
    hooks.replies["tickets"] = ["not JSON"]
    report = desk.do("--confirm", shown.run)
    assert (report.states, report.codes, hooks.requests[0].json) == (
        ["UNKNOWN"],
        ["crashed"],
        {"title": "The van broke"},
    )


def test_an_mcp_tool_writes_unless_the_settings_say_otherwise(desk, hooks, monkeypatch):
    monkeypatch.setenv("NOTEBOOK", str(notes := Path("notes").resolve()))
    server = {"name": "book", "command": NOTEBOOK, "variables": ["NOTEBOOK"], "reads_only": ["list_notes"]}
    desk.set(mcp_servers=[server, {"name": "gone", "command": ["no-such-program"]}])
    listed = desk.run("tools", "--format", "json")
    assert {m["name"]: m["reads_only"] for m in rows_of(listed.stdout)[6:]} == {
        "book.add_note": False,
        "book.list_notes": True,
    }
    assert "the MCP server gone does not list its tools" in listed.stderr

    hooks.replies["slack"] = [403]
    report = desk.do("book.add_note text=12 copies=2, then tell slack that it is noted", "--yes")
    assert (report.status, report.calls[0]["compensation"], notes.read_text()) == (
        "partly_undone",
        "impossible",
        "12\n12\n",
    )
    assert "   12\n   12" in desk.do("book.list_notes", "--user", "sam").text
    assert [desk.do(f"book.add_note text={text}").states for text in ("refuse", "die")] == [
        ["FAILED_NON_RETRYABLE"],
        ["UNKNOWN"],
    ]


def test_an_unusual_mcp_tool_works_and_a_broken_one_costs_no_other(desk, hooks, monkeypatch):
    monkeypatch.setenv("NOTEBOOK", "notes")
    monkeypatch.setenv("UNUSUAL", "1")
    hooks.replies["mcp"] = [401] * 9
    book = {"name": "book", "command": NOTEBOOK, "variables": ["NOTEBOOK", "UNUSUAL"], "reads_only": ["cover"]}
    desk.set(mcp_servers=[book, {"name": "locked", "url": f"{hooks.url}/mcp"}])
    listed = desk.run("tools", "--format", "json")
    *_, long, cover = (manifest["name"] for manifest in rows_of(listed.stdout))
    assert (len(long), cover) == (64, "book.cover")
    assert "book.broken are no JSON Schema" in listed.stderr
    assert "127.0.0.1 answered 401" in listed.stderr
    assert desk.do(f"{long} word=été").calls[0]["summary"] == '{"letters":3}'
    assert "My notes" in desk.do("book.cover").text


def test_an_mcp_server_over_http_and_one_that_redirects(desk, hooks, monkeypatch):
    monkeypatch.setenv("NOTEBOOK", str(notes := Path("notes").resolve()))
    port, hooks.replies["mcp"] = free_port(), [(307, "", {"Location": f"{hooks.url}/moved"})] * 9
    with subprocess.Popen([*NOTEBOOK, str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
            desk.set(
                mcp_servers=[
                    {"name": "book", "url": f"http://127.0.0.1:{port}/mcp"},
                    {"name": "moved", "url": f"{hooks.url}/mcp"},
                ]
            )
            assert (desk.do("book.add_note text=hello").status, notes.read_text()) == ("done", "hello\n")
        finally:
            server.kill()
    assert {request.path for request in hooks.requests} == {"mcp"}


def test_an_outside_executors_late_answer_settles_its_call(desk):
    desk.set(outside_tools=[{"name": "page", "description": "Page someone.", "answer_seconds": 0.1}])
    report = desk.hold().do("page who=raj@example.com")
    (sent,) = rows_of(desk.run("tail", "tool.calls", "--count", "1").stdout)
    assert (report.states, json.loads(sent["data"]["arguments"])) == (["UNKNOWN"], {"who": "raj@example.com"})
    answer = {"type": "tool.result", "id": "1", "call_id": sent["data"]["call_id"], "tool": "page", "service": "pager"}
    answer |= {"time": "2026-03-03T10:00:00Z", "summary": "Raj was paged"}

    desk.push(answer | {"outcome": "unknown"})
    desk.push(answer | {"outcome": "success"}, flags=["--tenant", "acme"])
    assert desk.json("reconcile").states == ["UNKNOWN"]
    desk.push(answer | {"outcome": "success"})
    assert [(call["status"], call["summary"], call["attempts"]) for call in desk.json("reconcile").calls] == [
        ("SUCCESS", "Raj was paged", 1)
    ]
    desk.run("forget", "van", "--yes")
    assert desk.sql("SELECT tenant FROM events WHERE type = 'tool.result'") == [["acme"]]
