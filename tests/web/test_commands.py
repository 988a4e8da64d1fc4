"""`serve` and `mcp` as processes."""

import asyncio
import os
import subprocess

import httpx
from mcp import Client, StdioServerParameters

from tests.builders import COMMAND, ROOT, jsonl
from tests.live.workers import until


def test_serve_prints_a_link_plays_a_meeting_and_revokes_the_link_when_it_stops(run):
    arguments = [COMMAND, "serve", "--port", "0", "--play", ROOT / "examples/product-sync.vtt"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as serving:
        try:
            url, _, secret = serving.stdout.readline().strip().partition("/#token=")
            with httpx.Client(
                base_url=f"{url}/api/v1", headers={"Authorization": f"Bearer {secret}"}, timeout=60
            ) as api:
                until(lambda: api.get("/meetings").json())
                assert [(row["title"], row["status"]) for row in api.get("/meetings").json()] == [
                    ("product-sync", "active")
                ]
            assert url.startswith("http://127.0.0.1:")
            assert "cannot be listened on" in run("serve", "--port", url.rpartition(":")[2]).stderr
        finally:
            serving.terminate()
    assert (serving.returncode, run("tokens", "list").stdout) == (0, "")


def test_the_sdks_client_reads_through_each_tool(server, api):
    api.hold()
    api.hold("closed")
    api.ok("PUT", "/meetings/closed/readers", {"readers": ["marta"]})
    api.example("payments/signals.jsonl")
    flags = ["mcp", "--home", str(server.settings.home), "--tenant", api.tenant, "--user", "raj"]

    async def use():
        async with Client(StdioServerParameters(command=COMMAND, args=flags, env=dict(os.environ))) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            tools = (await client.list_tools()).tools
            assert ([tool.annotations.read_only_hint for tool in tools]) == [True] * 7
            assert [row["meeting"] for row in (await call("meetings"))["meetings"]] == ["van"]
            assert (await call("minutes", meeting="van"))["actions"][0]["due"] == "2026-03-06"
            assert (await call("search", query="gearbox quote"))["results"][0]["evidence"][0].startswith(
                "utterance:van/"
            )
            assert "utterance:van/1" in (await call("ask", question="Who gets the quote for the gearbox?"))["evidence"]
            assert [task["meeting"] for task in (await call("open_tasks", owner="raj"))["tasks"]] == ["van"]
            assert (await call("diagnose", service="payments", at="2026-03-02T10:23:00Z"))[
                "recovery"
            ] == "not_recovered"
            refused = await client.call_tool("minutes", {"meeting": "closed"})
            assert (refused.is_error, "has no meeting 'closed'" in refused.content[0].text) == (True, True)

    asyncio.run(use())


def test_an_assistant_reads_in_pages_and_submits_minutes_once_that_is_allowed(server, api):
    lines = [{"speaker": "Raj", "text": f"Crate {n} holds apples from the north field. " * 8} for n in range(90)]
    api.ok("POST", "/meetings?meeting=crates", content=jsonl(*lines))
    flags = ["mcp", "--allow-write", "--home", str(server.settings.home), "--tenant", api.tenant]
    decisions = [{"text": text, "evidence": ["89"]} for text in ("Crate 89 holds apples.", "Crate 500 is full.")]

    async def use():
        async with Client(StdioServerParameters(command=COMMAND, args=flags, env=dict(os.environ))) as client:
            pages = [{"next": 0}]
            while (start := pages[-1]["next"]) is not None:
                pages.append(
                    (await client.call_tool("transcript", {"meeting": "crates", "start": start})).structured_content
                )
            sent = await client.call_tool("submit_minutes", {"meeting": "crates", "minutes": {"decisions": decisions}})
            return [[said["id"] for said in page["utterances"]] for page in pages[1:]], sent.structured_content

    (first, second), report = asyncio.run(use())
    assert (first + second, report["kept"], report["rejected"][0]["text"]) == (
        [*map(str, range(90))],
        1,
        "Crate 500 is full.",
    )
    assert [decision["text"] for decision in api.ok("GET", "/meetings/crates")["decisions"]] == [
        "Crate 89 holds apples."
    ]
