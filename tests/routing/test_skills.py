from dataclasses import replace
from pathlib import Path

import pytest

from minutestream.planning.procedures import trigger_in
from minutestream.skills.folders import Skill, skills_in
from tests.builders import example_in, rows_of


def skill(name, front, body="Be brief.", **templates):
    (folder := Path("skills", name, "assets")).mkdir(parents=True, exist_ok=True)
    (folder.parent / "SKILL.md").write_text(f"---\n{front}\n---\n{body}\n")
    for language, text in templates.items():
        (folder / f"{language}.txt.j2").write_text(text)
    return Path("skills").resolve()


def test_catching_up_puts_ones_own_tasks_first_in_either_language(office):
    office.set(user="raj")
    english, chinese = (office.json("ask", question) for question in ("Catch me up", "我错过了什么？"))
    assert english.answer.splitlines()[:2] == ["Van, 2026-03-03", "For you:"]
    assert chinese.answer.splitlines()[1] == "您的待办："
    assert f"[{english.evidence[0]}]" in english.answer.splitlines()[2]


def test_a_digest_has_the_last_seven_days_that_the_user_may_read(office):
    for name, day, flags in [("old", "02-24", ()), ("early", "02-25", ()), ("closed", "03-02", ["--readers", "ola"])]:
        office.push(
            {"meeting": name, "date": f"2026-{day}"},
            {"speaker": "Raj", "text": "I'll wash the van by Friday."},
            flags=flags,
        )
    office.set(user="raj")
    digest = office.do("weekly digest please")
    assert digest.text.startswith("Digest, 2026-02-25 to 2026-03-03: 2 meetings\n- early, 2026-02-25")
    assert "closed" not in digest.text
    office.run("forget", "early", "--yes")
    assert office.sql(f"SELECT count() FROM events WHERE run = '{digest.run}'") == [[0]]


def test_a_draft_is_shown_before_it_is_sent_and_goes_out_as_shown(office, mail, route_of):
    planned = office.do("Write the follow-up email and send it to the team")
    assert (planned.status, mail.subjects) == ("confirm", [])
    assert route_of(planned) == "skill:follow-up-mail+tool:send_notification"
    assert "| - Get a quote for a new gearbox. (Raj; by Friday; 2026-03-06)\n" in planned.text
    assert office.do("--confirm", planned.run).status == "done"
    assert mail.subjects == ["Follow-up: Van, 2026-03-03"]


def test_a_draft_of_a_restricted_meeting_goes_only_to_its_readers(office):
    office.hold(meeting="closed", flags=["--readers", "ola"])
    assert office.do("Send the weekly digest to Raj").codes == ["permission_denied"]


def test_a_post_mortem_is_as_of_its_incident(office):
    latest, old = (office.do(f"Draft a post-mortem for {name}").text for name in ("payments", "INC-31"))
    assert latest.startswith("Post-mortem draft: payments, as of 2026-03-02 10:22 UTC")
    assert latest.index("[deployment:d9]") < latest.index("[deployment:d10]")
    assert ("[incident:INC-31]" in old, "INC-42" in old, "d9" in old) == (True, False, False)
    assert office.do("Draft a post-mortem for INC-7").text.startswith("Nothing is recorded of INC-7.")


def test_the_documented_skill_runs_and_only_a_chosen_one_is_loaded(office, chat, monkeypatch):
    front, body = example_in("docs/skills.md", "markdown").split("---\n")[1:]
    office.set(skills=skill("who-owes-what", front, body, en=example_in("docs/skills.md", "jinja")))
    loaded, instructions = [], Skill.instructions
    monkeypatch.setattr(Skill, "instructions", lambda self: loaded.append(self.name) or instructions(self))
    claim = {"text": "Raj will get a quote for a new gearbox by Friday.", "cites": [1]}
    office.set(tiers=[chat.tier("small", lambda _: {"claims": [claim]})])
    answer = office.json("ask", "Chase list, please")
    assert answer.answer.startswith(f"{claim['text']}\n\nVan: Get a quote for a new gearbox.")
    assert (answer.tier, loaded) == ("small", ["who-owes-what"])
    assert body.strip() in chat.requests[0].body["messages"][0]["content"]
    claim["text"] = "Raj will sell the van."
    assert office.json("ask", "Chase list, please").answer.startswith("Van: Get a quote")


def test_a_template_that_fails_is_named_with_its_line(office):
    office.set(skills=skill("odd-one", "name: odd-one\ndescription: Odd.", en="\n{{ ''.__class__.__mro__ }}"))
    failed = office.run("ask", "run the odd one")
    assert (failed.returncode, "en.txt.j2, line 2" in failed.stderr) == (2, True)


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("name: Other\ndescription: x", "its name must be its folder's"),
        ("name: own", "it needs a description"),
        ("name: [own", "is no YAML"),
        ("- own", "must be lines of name: value"),
        ("name: own\ndescription: x\nmetadata:\n  needs: luck", '"needs" must be one of'),
        ("name: own\ndescription: x\nmetadata:\n  days: 0", '"days" must be a number'),
        ("name: own\ndescription: x\nmetadata:\n  triggers: [[a]]", '"triggers" must be text'),
        ("a: " + "[" * 5000, "is no YAML"),
    ],
    ids=range(8),
)
def test_a_broken_skill_is_named_and_the_others_stay(run, front, cause):
    listed = run("skills", "--skills", skill("own", front), "--format", "json")
    assert (cause in listed.stderr, "own/SKILL.md" in listed.stderr, len(rows_of(listed.stdout))) == (True, True, 5)


def test_a_skill_as_people_write_it_is_the_same_and_gets_no_tool_that_writes():
    clean = "name: own\ndescription: Mine.\nallowed-tools: get_incident\nmetadata:\n  triggers: a b; c"
    expected = skills_in(folder := skill("own", clean)).by_name["own"]
    typed = "Name: own\nDescription: >\n  Mine.\nallowed_tools: [Bash, send_notification, get_incident]"
    typed = f"\n---\n{typed}\nmetadata:\n  Triggers:\n    - a b\n    - c\n---"
    (folder / "own/SKILL.md").write_bytes(typed.replace("\n", "\r\n").encode("utf-8-sig"))
    assert skills_in(folder).by_name["own"] == expected


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("Is the weekly report cancelled?", None),
        ("周报要包含什么？", None),
        ("Does legal need to review the post-mortem draft?", None),
        ("Who will send the follow-up email to the team?", None),
        ("Send the minutes of the incident review to the team", None),
        ("Don't draft a follow-up email", None),
        ("Catch me up on what was decided", "catch-me-up"),
        ("Sorry, late. What did I miss?", "catch-me-up"),
        ("Could you draft a follow-up email with who owes what?", "follow-up-mail"),
        ("能帮我写个周报吗", "weekly-digest"),
    ],
)
def test_a_request_that_only_speaks_of_a_skills_subject_does_not_ask_for_it(words, wanted):
    assert [name for name, each in skills_in(None).by_name.items() if trigger_in(words, each)] == [wanted] * bool(
        wanted
    )


def test_a_trigger_of_many_words_takes_no_exponential_time():
    skill = replace(next(iter(skills_in(None).by_name.values())), triggers=("a " * 40 + "z",))
    assert (trigger_in("a " * 200, skill), bool(trigger_in("a " * 40 + "z", skill))) == (None, True)
