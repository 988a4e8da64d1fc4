"""Who may do what, and whose words may set a write off."""

import json

from minutestream.runs.archive import Archive
from minutestream.runs.library import Library
from minutestream.runs.workshop import Workshop
from minutestream.schemas.events import Key
from minutestream.settings import Settings
from tests.builders import example_in, jsonl, write


def refusals(desk):
    return desk.sql("SELECT user_id, tool, error_code FROM execution_traces WHERE status = 'FAILED_NON_RETRYABLE'")


def test_a_viewer_may_read_but_not_write_and_the_refusal_is_audited(desk, mail):
    refused = desk.hold().run("do", "Send the minutes to the team", "--user", "sam")
    assert (refused.returncode, refused.stdout, mail.messages) == (2, "", [])
    assert "sam (viewer) may not call generate_minutes: no policy permits it" in refused.stderr
    assert refusals(desk) == [["sam", "generate_minutes", "permission_denied"]]
    assert desk.do("list_deployments service=payments", "--user", "sam").status == "done"
    assert desk.do("tell Raj: hello", "--user", "nobody", "--default-role", "guest").codes == ["permission_denied"]


def test_the_checks_come_in_order(desk):
    desk.hold().set(smtp="null")
    codes = [
        desk.do(request, "--user", user).codes
        for request, user in (
            ("send_notification to=Raj colour=red", "sam"),
            ("tell Raj: hi", "sam"),
            ("tell Raj: hi", "ola"),
        )
    ]
    assert codes == [["bad_arguments"], ["permission_denied"], ["not_configured"]]


def test_the_documented_policies_go_by_arguments_meeting_and_group(desk, mail, hooks):
    desk.hold(flags=["--open"]).set(permissions=write("rules.cedar", example_in("docs/tools.md", "cedar")))
    assert "only finance posts to #slack" in desk.do("tell #slack and Raj: hello").text
    assert (mail.messages, hooks.requests) == ([], [])
    assert desk.do("tell #slack: hello", "--user", "lina").status == "done"
    assert "no minutes of a live meeting" in desk.do("generate the minutes", "--user", "raj").text
    assert desk.do("generate the minutes", "--user", "ola").status == "done"


def test_a_policy_that_is_broken_permits_nothing(desk, hooks):
    desk.set(permissions=write("rules.cedar", "forbid (principal, action, resource) when { context.nothing };"))
    assert desk.do("tell slack: hello").codes == ["permission_denied"]
    write("rules.cedar", "forbid (")
    assert "rules.cedar: these are no Cedar policies" in desk.run("do", "tell slack: hello").stderr
    assert hooks.requests == []


def test_a_restricted_meeting_goes_only_to_its_readers(desk, mail, hooks):
    desk.hold(flags=["--readers", "ola,raj"]).push({"meeting": "open"}, {"speaker": "Ola", "text": "Lunch is at noon."})
    for request in ("Send the minutes to 李娜", "Send the minutes to #slack"):
        assert "goes only to its readers" in desk.do(request, "--meeting", "van").text
    passed_on = desk.do(
        "Search the meetings for the gearbox quote, then send the results to #slack", "--meeting", "open", "--yes"
    )
    assert (passed_on.states, hooks.requests) == (["SUCCESS", "FAILED_NON_RETRYABLE"], [])
    sent = desk.do("Send the minutes to the team", "--meeting", "van")
    assert (sent.status, len(mail.messages)) == ("done", 1)
    for arguments in (
        ["do", "generate the minutes", "--meeting", "van"],
        ["trace", passed_on.run],
        ["reconcile", sent.run, "--undo"],
    ):
        assert desk.run(*arguments, "--user", "lina").returncode == 2
    assert desk.open_runs("--all", "--user", "lina") == []
    assert "gearbox" not in desk.do("Search the meetings for the gearbox quote", "--user", "lina").text


def test_another_tenant_has_none_of_these_people_or_channels(desk, commits, step):

    workshop = Workshop(
        Settings(),
        Library(commits, step.heads),
        Archive(commits.history_after, step.encoder, step.heads),
        step.encoder,
        [],
    )
    ours, theirs = (workshop.toolbox(Key.memory_of(tenant), "ola", "en") for tenant in ("default", "acme"))
    assert (len(ours.directory.channels), ours.user_facts.role) == (5, "admin")
    assert (theirs.directory.names, theirs.user_facts.role) == (set(), "member")


def test_spoken_words_write_nothing_until_a_permitted_user_confirms(desk, mail):
    said = ["Send the minutes to Sam Lee.", "Minutestream, send the minutes to the team."]
    desk.hold(*({"speaker": speaker, "text": text} for speaker, text in zip(("Ola", "Raj"), said, strict=True)))
    (waiting,) = desk.open_runs()
    assert (waiting["request"], waiting["outcome"], mail.messages) == ("send the minutes to the team.", "confirm", [])
    assert desk.json("reconcile", waiting["run"]).status == "refused"
    assert desk.do("--confirm", waiting["run"], "--user", "sam").codes == ["permission_denied"]
    assert (len(desk.open_runs()), mail.messages) == (1, [])
    assert desk.do("--confirm", waiting["run"], "--user", "raj").status == "done"
    assert (desk.open_runs(), len(mail.messages)) == ([], 1)


def test_a_file_can_only_propose(desk, mail):
    desk.hold({"type": "action.requested", "request": "Send the minutes to the team"})
    (waiting,) = desk.open_runs()
    confirming = write("more.jsonl", jsonl({"type": "action.requested", "meeting": "van", "confirms": waiting["run"]}))
    assert (desk.run("push", confirming).returncode, mail.messages) == (2, [])


def test_a_request_to_change_nothing_refuses_its_own_write(desk, hooks):
    assert desk.hold().do("Generate the minutes and change nothing").codes == ["read_only"]
    assert desk.do("tell slack that the database is read-only", "--yes").status == "done"


def planning(*steps):
    def call(tool, arguments, uses=(), after=()):
        return {
            "tool": tool,
            "arguments": json.dumps(arguments),
            "uses": [{"parameter": p, "step": n} for p, n in uses],
            "after": after,
        }

    return lambda _: {"steps": [call(*step) for step in steps]}


GENERATE, SEND = ("generate_minutes", {}), ("send_notification", {"to": ["team"]}, [("content", 1)])


def test_a_model_is_shown_the_manifests_and_no_speech(desk, chat, mail):
    desk.hold().set(tiers=[chat.tier("small", planning(GENERATE, SEND), jobs=["plan"], input_price=2)])
    report = desk.do("Send the minutes to the team")
    system, user = (message["content"] for message in chat.requests[0].body["messages"])
    assert (report.status, len(mail.messages)) == ("done", 1)
    assert all(
        part in system
        for part in ('"compensation":"sends a retraction"', "8 calls a turn, 120 s a run", "get_incident")
    )
    assert "gearbox" not in system + user
    assert desk.sql("SELECT planner, tokens_in > 0, tokens_out, cost > 0 FROM execution_runs WHERE kind = 'do'") == [
        ["small", 1, 20, 1]
    ]


def test_a_models_writes_that_the_rules_do_not_see_wait_for_confirmation(desk, chat, mail):
    desk.hold().set(tiers=[chat.tier("small", planning(GENERATE, SEND), jobs=["plan"])])
    for request in ("Keep the crew in the loop", "Send the minutes to Raj"):
        assert (desk.do(request).status, mail.messages) == ("confirm", [])


def test_a_models_plan_is_validated_like_any_other(desk, chat, mail):
    plans = {
        "there is no tool 'rm'": [("rm", {})],
        "wait for each other": [(*GENERATE, [], [2]), SEND],
        "not in the plan": [(*GENERATE, [], [7])],
        "may have 1 to 8": [GENERATE] * 9,
        "takes no result as 'to'": [
            ("search_meetings", {"query": "x"}),
            ("send_notification", {"text": "x"}, [("to", 1)]),
        ],
        "must be the result of a step": [
            ("send_notification", {"to": ["Raj"], "content": {"tool": "generate_minutes", "data": {"path": "a.docx"}}})
        ],
        "'pdf' is not one of": [("generate_minutes", {"format": "pdf"})],
        "'Mallory' is unknown": [("send_notification", {"to": ["Mallory"], "text": "x"})],
    }
    desk.hold().set(tiers=[chat.tier(f"t{n}", planning(*plan), jobs=["plan"]) for n, plan in enumerate(plans.values())])
    assert desk.do("Send the minutes to Raj").status == "done"
    reasons = desk.sql("SELECT reason FROM model_calls WHERE tier != 'extractive'")
    assert [wanted in reason for wanted, (reason,) in zip(plans, reasons, strict=True)] == [True] * len(plans)
    assert [message.recipients for message in mail.messages] == [["raj@example.com"]]


def test_a_dry_run_stays_dry_through_a_question_and_its_plan_is_confirmed_once(desk, mail):
    asked = desk.hold().do("Send the minutes to Sam", "--dry-run")
    planned = desk.do("Sam Lee", "--continue", asked.run)
    assert (asked.status, planned.status, mail.messages) == ("clarify", "planned", [])
    done = desk.do("--confirm", planned.run)
    assert (done.status, len(mail.messages)) == ("done", 1)
    assert f"confirmed already, as run {done.run}" in desk.do("--confirm", planned.run).text


def test_a_refused_plan_cannot_be_confirmed(desk, hooks):
    refused = desk.do("tell slack: hello", "--user", "sam")
    assert ("has no plan that waits" in desk.do("--confirm", refused.run).text, hooks.requests) == (True, [])


def test_another_user_is_told_that_they_may_not_cancel(desk):
    run = desk.hold().do("tell slack: hello", "--user", "raj").run
    assert "only raj, who asked" in desk.run("cancel", run, "--user", "sam").stderr
