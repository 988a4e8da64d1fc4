"""In headless Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from minutestream.models.tagger.onnx_tagger import OnnxTagger
from minutestream.web.app import STATIC
from tests.builders import ROOT, ScriptedTagger, program, tagged
from tests.tools.desk import SPEECH

MARKUP = '<img src=x onerror="window.ran=1"><b>'

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-background-networking"])


@pytest.fixture
def visit(browser, server):
    """It fails if a script throws, or if anything is asked of another host."""
    faults, contexts = [], []

    def visit(api, route="", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(api.link)
        expect(page.locator("nav")).to_be_visible()
        page.goto(f"{server.url}/#/{route}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def test_a_file_is_uploaded_and_its_minutes_are_followed_corrected_and_sent(visit, server):
    page = visit(api := server.client("default"))
    expect(page.get_by_text("No meetings yet.")).to_be_visible()
    page.locator("input[type=file]").set_input_files({"name": "x.pdf", "mimeType": "text/plain", "buffer": b"%PDF"})
    expect(page.get_by_role("alert")).to_contain_text("x.pdf: it is not a text file")
    page.locator("input[type=file]").set_input_files(ROOT / "examples/product-sync.vtt")

    page.get_by_role("button", name="Marta 0:33").click()
    expect(page.locator("blockquote")).to_have_text("Then let's move the checkout release to March 17.")
    expect(page.locator(".transcript .shown")).to_contain_text("March 17")

    page.get_by_role("button", name="Edit: Add a retry queue").press("Enter")
    page.get_by_label("Owner").fill("Noor")
    page.keyboard.press("Enter")
    expect(page.locator("[data-item=A1]")).to_contain_text("Noor · by Friday")
    page.get_by_role("button", name="Rename: Ines").click()
    page.get_by_label("Name", exact=True).fill("Inês")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)  # the minutes behind it can change while it still has the keys
    expect(page.locator("[data-item=A2]")).to_contain_text("Inês")
    page.get_by_role("checkbox", name="Add a retry queue").press("Space")
    expect(page.locator("[data-item=A1].done input")).to_be_focused()
    assert [task["owner"] for task in api.ok("GET", "/tasks")] == ["Inês", "Inês", "Marta"]

    page.get_by_role("list", name="Transcript").press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_label("Text").fill("Welcome, all.")
    page.get_by_role("button", name="Save").press("Enter")
    expect(page.locator(".transcript li:focus")).to_contain_text("Welcome, all.")

    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert "Noor" in download.value.path().read_text()
    page.get_by_role("button", name="Send…").click()
    page.get_by_label("To:").fill("engineering")
    page.keyboard.press("Enter")
    expect(page.locator("dialog pre")).to_contain_text(
        re.compile("^to Dev, with product-sync.docx\nTo: Dev <dev@example.com>")
    )
    assert server.mailbox.subjects == []
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.get_by_text("Sent.")).to_be_visible()
    assert server.mailbox.subjects == ["Minutes: product-sync"]


def test_suggestions_are_folded_away_until_they_are_accepted_or_dismissed(visit, api, monkeypatch):
    lines = [
        tagged("decision", MARKUP, "0", likelihood=0.2),
        tagged("point", "The van broke down.", "0"),
        tagged("task", "Get a quote for a gearbox.", "2", likelihood=0.3),
    ]
    monkeypatch.setattr(OnnxTagger, "tag", ScriptedTagger(lines).tag)
    api.hold()
    page = visit(api, "meetings/van")
    expect(page.locator(".points")).to_contain_text("The van broke down.")
    expect(page.locator("[data-item=S1]")).to_be_hidden()
    page.get_by_text("Suggestions (2)").click()
    expect(page.locator("[data-item=S1]")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Accept: Get a quote").click()
    page.get_by_label("Owner").fill("Noor")
    page.keyboard.press("Enter")
    expect(page.locator("[data-item=A1]")).to_contain_text("Noor")
    page.get_by_role("button", name="Dismiss:").click()
    expect(page.locator(".suggestions")).to_have_count(0)
    assert api.ok("GET", "/meetings/van")["decisions"] == []


def test_a_live_meeting_grows_and_a_question_leads_to_its_run(visit, api):
    api.push(SPEECH[0], meeting="van")
    page = visit(api, "meetings/van")
    expect(page.locator(".head")).to_contain_text("Live")
    expect(page.locator(".transcript li")).to_have_count(1)
    api.push(*SPEECH[1:], meeting="van")
    expect(page.locator(".transcript")).to_contain_text("Yes, will do.")
    api.push({"type": "meeting.ended"}, meeting="van")
    expect(page.locator("[data-item=A1]")).to_contain_text("Get a quote for a new gearbox.")
    expect(page.locator(".head")).not_to_contain_text("Live")

    page.get_by_label("Ask this meeting").fill("Who gets the quote for the gearbox?")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="How this was made").click()
    expect(page.locator("details[open]")).to_contain_text("Could you get a quote")
    page.get_by_role("button", name="Right").click()
    expect(page.get_by_text("Marked as right.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Marked as right.")).to_be_visible()


@pytest.mark.parametrize("device", ["mouse", "keyboard"])
def test_a_press_counts_though_the_meeting_changes_before_the_release(visit, api, device):
    api.hold()
    page = visit(api, "meetings/van")
    page.get_by_role("checkbox").hover()
    page.get_by_role("checkbox").focus()
    pressed, key = (page.mouse, []) if device == "mouse" else (page.keyboard, ["Space"])
    pressed.down(*key)
    with page.expect_request_finished(lambda request: request.url.endswith("/meetings/van")):
        api.ok("PATCH", "/meetings/van", {"title": "The gearbox"})
    page.evaluate("new Promise(requestAnimationFrame)")
    pressed.up(*key)
    expect(page.locator("[data-item=A1].done")).to_be_visible()
    expect(page.locator("h1")).to_have_text("The gearbox")


def test_a_ticket_shows_both_sides_and_is_settled_in_chinese_on_a_phone(visit, api):
    api.example("series/week-[12].jsonl")
    page = visit(api, "changes", locale="zh-CN", viewport={"width": 375, "height": 700})
    expect(page.locator(".side.was")).to_contain_text("by March 13")
    page.locator(".side.new").get_by_role("link", name="查看原话").click()
    expect(page.locator(".transcript .shown")).to_contain_text("March 27 instead")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.go_back()
    page.get_by_role("button", name="接受").click()
    expect(page.get_by_text("没有待审核的变更。")).to_be_visible()
    assert [ticket["status"] for ticket in api.ok("GET", "/tickets?every=true")] == ["accepted"]


def test_an_incident_has_its_plots_beside_the_diagnosis_and_its_run_a_plan(visit, api):
    api.example("payments/*.jsonl")
    page = visit(api, "services/payments")
    expect(page.locator(".verdict")).to_have_text("Not recovered")
    assert [page.locator(f".plot >> nth=0 >> line.{kind}").count() for kind in ("bound", "change")] == [1, 2]
    page.get_by_role("button", name="ord-1006").click()
    expect(page.locator("circle.outside.shown")).to_contain_text("58")
    page.get_by_role("link", name="How this was made").click()
    expect(page.locator(".plan g.good")).to_have_count(3)


def test_markup_stays_text_in_every_view(visit, api, server):
    api.example("series/week-[12].jsonl")
    for meeting in ("week-1", "week-2"):
        api.ok("POST", f"/meetings/{meeting}/speakers", {"speaker": "Carla", "name": MARKUP})
    api.push({"meeting": MARKUP, "title": MARKUP}, {"speaker": MARKUP, "text": f"I'll renew the lease {MARKUP} today."})
    about = {"service": MARKUP, "id": MARKUP, "time": "2026-03-02T10:00:00Z"}
    api.push({"type": "monitor.signal", "metric": MARKUP, "value": 2, "healthy": {"max": 1}} | about)
    api.push({"type": "deployment.recorded", "kind": "deploy", "summary": MARKUP} | about)
    run = api.ok("POST", "/questions", {"question": f"Who renews the lease {MARKUP}?", "meeting": MARKUP})["run"]
    page = visit(api)
    views = {
        "meetings": ".list",
        f"meetings/{MARKUP}": ".timeline",
        "tasks": ".entry",
        "changes": ".side",
        "services": ".list",
    }
    for route, ready in (views | {f"services/{MARKUP}": ".verdict", "runs": ".list", f"runs/{run}": ".budget"}).items():
        page.goto("about:blank")
        page.goto(f"{server.url}/#/{route}")
        expect(page.locator(ready).first).to_be_visible()
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert (page.locator("img, b").count(), page.evaluate("window.ran")) == (0, None)


def test_a_viewer_gets_no_controls_and_a_stranger_the_login(visit, api, server):
    api.hold()
    page = visit(server.client(api.tenant, role="viewer"), "meetings/van")
    expect(page.get_by_role("checkbox")).to_be_disabled()
    assert ("token" in page.url, page.evaluate("document.cookie"), page.get_by_role("button", name="Edit").count()) == (
        False,
        "",
        0,
    )
    page.goto(f"{server.url}/#/meetings/none")
    expect(page.get_by_text("There is nothing here.")).to_be_visible()
    page.get_by_role("button", name="Log out").click()
    page.get_by_label("Token").fill("错")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("give a valid token")


def test_every_phrase_has_its_chinese_and_no_script_writes_markup():
    scripts = "".join(path.read_text() for path in STATIC.rglob("*.js"))
    translated = re.findall(r'^  "?(\w.*?)"?:(?: "|$)', (STATIC / "chinese.js").read_text(), re.MULTILINE)
    assert set(re.findall(r'(?<![\w.])t\(\s*"(.*?)"', scripts)) == set(translated)
    assert not re.search("innerHTML|outerHTML|insertAdjacentHTML|document.write", scripts)


def test_what_is_sent_is_what_the_preview_showed_and_the_page_says_what_happened(visit, server):
    (api := server.client("default")).hold("sent")
    page, before = visit(api, "meetings/sent"), len(server.mailbox.messages)

    def preview():
        page.get_by_role("button", name="Send…").click()
        page.get_by_label("To:").fill("ola@example.com")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("dialog pre")).to_be_visible()

    preview()
    api.ok("POST", "/meetings/sent/items", {"kind": "decision", "text": "Sell the van."})
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator("dialog")).to_contain_text("The minutes have changed. Nothing was sent.")
    expect(page.locator("dialog pre")).to_contain_text("Sell the van.")
    assert len(server.mailbox.messages) == before

    held = []
    page.route("**/requests", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_disabled()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_visible()
    held[0].continue_()
    expect(page.locator("#notice")).to_have_text("Sent.")

    preview()
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator("#notice")).to_contain_text("sent before, and not again")
    assert len(server.mailbox.messages) == before + 1


def test_a_failure_is_shown_though_its_dialog_was_closed_and_the_retry_has_the_same_key(visit, api):
    api.hold()
    page, held = visit(api, "meetings/van"), []
    page.route("**/items", lambda route: held.append(route), times=2)
    for attempt in range(2):
        page.get_by_role("button", name="Add: Decisions").click()
        page.get_by_label("Text").fill("Sell the van.")
        with page.expect_request("**/items"):
            page.get_by_role("button", name="Add", exact=True).click()
        page.evaluate("document.querySelector('dialog').close()")
        held[attempt].abort()
        expect(page.locator("#notice .bad")).to_contain_text("does not answer")
    assert len({route.request.headers["idempotency-key"] for route in held}) == 1


def test_a_stale_verdict_is_refused_and_the_list_shows_what_stands(visit, api):
    api.example("series/week-[12].jsonl")
    page = visit(api, "changes")
    expect(page.get_by_role("button", name="Reject")).to_be_visible()
    api.ok("POST", f"/tickets/{api.ok('GET', '/tickets')[0]['id']}/verdict", {"verdict": "accepted"})
    page.get_by_role("button", name="Reject").click()
    expect(page.locator("#notice .bad")).to_contain_text("It is now 'accepted'")
    expect(page.get_by_text("No change waits.")).to_be_visible()


def test_a_removal_and_a_merge_are_undone(visit, api):
    api.hold()
    api.ok("POST", "/meetings/van/speakers", {"speaker": "Raj", "name": "Ola"})
    page = visit(api, "meetings/van")
    page.get_by_role("button", name="Rename: Ola").click()
    page.get_by_role("button", name="Split Raj off again").click()
    expect(page.locator("[data-item=A1]")).to_contain_text("Raj · 2026-03-06")
    page.locator("[data-item=A1]").get_by_role("button", name="Edit").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("[data-item=A1]")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("[data-item=A1]")).to_be_visible()
