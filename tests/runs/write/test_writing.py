import pytest

from minutestream.render.minutes import fold_minutes
from minutestream.schemas.corrections import ItemAdded, ItemEdited, ItemRemoved, SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.drafts import DraftEntry, WritingRequested
from minutestream.schemas.inputs import MeetingDescribed, MeetingEnded, SpeechReceived
from minutestream.schemas.runs import ContextMeasured, ContextSelected, RunFinished, RunStarted
from minutestream.schemas.standing import MeetingRestricted
from minutestream.streams.step import Step
from minutestream.topics.catalogue import MINUTES
from minutestream.topics.live_minutes import LiveMinutes
from tests.builders import KEY, NOW, ScriptedTagger, cited, inputs, only, tagged
from tests.chat_server import Raw
from tests.runs.asker import Asker
from tests.runs.write.script import (
    INVENTED,
    OVERVIEW,
    PRICE,
    QUOTE,
    STORAGE,
    TALK,
    TYRES,
    item,
    minutes,
    model,
    verdicts,
)
from tools import llama

TAGS = [
    tagged("task", "Get a second quote.", "2", owner="Ola Berg"),
    tagged("decision", "It has done that since the summer.", "1"),
    tagged("task", "Store the set.", "5", likelihood=0.2),
]
BUILT_IN = ["It has done that since the summer.", "Get a second quote."]
LONG = [
    SpeechReceived(str(n), f"Crate {n} holds apples from the north field, and it goes to the market hall.", "Raj")
    for n in range(150)
]


class Meeting(Asker):
    def __init__(self, commits, step, chat):
        super().__init__(commits, step)
        self._scripted = Step(step.encoder, step.heads, tagger=ScriptedTagger(TAGS), rewrites=True)
        self._chat = chat

    def use(self, *scripts, **tier):
        tiers = [
            self._chat.tier(f"m{n}", script, jobs=["rewrite", "answer"], **tier) for n, script in enumerate(scripts)
        ]
        self.restart(self._scripted, tiers=tiers)

    def hold(self, *scripts, talk=TALK, header=(), **tier):
        self.use(*scripts, **tier)
        self.runtime.send(inputs(*header, MeetingDescribed(date=NOW.date(), is_finished=True), *talk, MeetingEnded()))
        return self

    @property
    def minutes(self):
        self.runtime.finish(KEY)
        return fold_minutes("m", self.commits.history(KEY))

    @property
    def texts(self):
        found = self.minutes
        return [each.text for each in (*found.decisions, *found.actions, *found.questions)]

    def steps(self, kind):
        self.runtime.finish(KEY)
        return only(kind, [event.body for event in self.commits.history(KEY)])


@pytest.fixture
def meeting(commits, step, chat):
    meeting = Meeting(commits, step, chat)
    yield meeting
    meeting.runtime.close()


def test_a_model_adds_rewords_reassigns_and_withdraws_and_a_subscriber_sees_it(meeting, chat):
    found = meeting.hold(model()).minutes
    assert (meeting.texts, found.overview, found.written_by, found.suggestions) == (
        [TYRES, QUOTE, STORAGE],
        OVERVIEW,
        "m0",
        (),
    )
    assert [(a.id, a.revision, a.owner, str(a.due), a.evidence) for a in found.actions] == [
        ("A1", 2, "Raj", "2026-03-06", cited(2, 3))
    ]
    assert [(t.title, (t.first, t.last), t.points[0].speaker) for t in found.topics] == [
        ("Van gearbox", cited(0, 3), "Raj"),
        ("Winter tyres", cited(4, 5), "Ola Berg"),
    ]
    assert [request.shape for request in chat.requests] == ["Minutes", "Verdicts"]
    live = LiveMinutes()
    for event in meeting.commits.history(KEY, MINUTES.types):
        live.apply(event)
    assert (live.decisions, live.topics, live.issued.overview) == ([*found.decisions], [*found.topics], OVERVIEW)


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (item("task", "Pay the garage 2,400.", 2), "the number 2400"),
        (item("task", "Ring the garage.", 2, owner="Priya"), "its owner, Priya"),
        (item("task", "Ring the garage.", 2, due="by Thursday"), "its deadline"),
        (item("decision", "Sell the van.", 2, 99), "not shown"),
        (item("decision", "Ola Berg is against studded tyres.", 5), "It was not said"),
    ],
)
def test_an_entry_that_fails_becomes_a_suggestion_with_its_reason_and_costs_no_other(meeting, entry, reason):
    (suggestion,) = meeting.hold(model(minutes(entry, {"kind": "wish"}))).minutes.suggestions
    assert (meeting.texts, suggestion.text, reason in suggestion.reason) == (
        [TYRES, QUOTE, STORAGE],
        entry["text"],
        True,
    )


@pytest.mark.parametrize(("repair", "is_kept"), [("Pay the garage 1,800.", True), ("Pay the garage 2,500.", False)])
def test_a_failed_entry_gets_one_repair(meeting, chat, repair, is_kept):
    meeting.hold(model(minutes(item("task", "Pay the garage 2,400.", 2)), [{"text": repair, "cites": [2]}]))
    assert (repair in meeting.texts, len(meeting.minutes.suggestions)) == (is_kept, not is_kept)
    assert [request.shape for request in chat.requests].count("Repairs") == 1


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (model(minutes(*[item("task", f"Sell {n} vans.", 1) for n in range(50, 60)])), "of its entries passed"),
        (model(Verdicts=lambda request: verdicts(request.lines, ())), "let an invented entry pass"),
        (model({"topics": [], "items": []}), "it wrote 0 entries"),
        (lambda _: Raw(status=400, body=b"no such model"), "no such model"),
    ],
)
def test_a_poor_or_failing_writer_leaves_the_built_in_minutes_until_it_is_asked_again(meeting, script, reason):
    assert (meeting.hold(script).texts, meeting.minutes.written_by) == (BUILT_IN, None)
    assert reason in meeting.steps(RunFinished)[-1].reason
    meeting.use(script, model())
    meeting.send(WritingRequested())
    assert (meeting.texts, meeting.minutes.written_by) == ([TYRES, QUOTE, STORAGE], "m1")


def test_what_a_person_has_edited_added_or_removed_stands(meeting):
    assert meeting.hold(model()).texts
    changes = [ItemEdited("A1", owner="Mia"), ItemRemoved("D2"), ItemAdded("task", "Wash the van.")]
    for change in [*changes, ItemEdited("T2", title="Our tyres"), ItemEdited("O1", "A short one.")]:
        meeting.send(change)
    again = minutes()
    again["topics"] = [again["topics"][0], {"start": 3, "title": "Quotes"}, {"start": 6, "title": "Storage"}]
    meeting.use(model(again))
    meeting.send(WritingRequested())
    found = meeting.minutes
    assert (meeting.texts, found.actions[0].owner, found.overview) == (
        [QUOTE, "Wash the van.", STORAGE],
        "Mia",
        "A short one.",
    )
    assert [(t.id, t.title, t.first_position) for t in found.topics] == [
        ("T1", "Van gearbox", 0),
        ("T3", "Quotes", 2),
        ("T2", "Our tyres", 4),
    ]


def test_written_entries_take_a_new_name_and_lapse_with_their_evidence_and_no_junk_returns(meeting):
    assert meeting.hold(model()).texts
    meeting.send(SpeakerRenamed("Ola Berg", "Ola Berg-Lund"))
    meeting.send(UtteranceCorrected("3", "Yes, will do!"))
    assert (meeting.texts, meeting.minutes.topics[1].summary) == (
        [TYRES, QUOTE, STORAGE],
        "Ola Berg-Lund favours studs.",
    )
    meeting.send(UtteranceCorrected("1", "The garage wants eight hundred."))
    meeting.send(UtteranceCorrected("2", "Could you get a second quote by Monday?"))
    found = meeting.minutes
    assert (meeting.texts, found.topics[0].summary, found.overview) == ([TYRES, STORAGE], "", OVERVIEW)
    assert [(each.text, "corrected" in each.reason) for each in found.suggestions] == [(QUOTE, True)]
    meeting.send(ItemRemoved("D2"))
    assert OVERVIEW not in meeting.minutes.overview


def test_speech_that_is_corrected_while_the_model_writes_is_read_again(meeting, chat):
    meeting.hold(chat.stalling(model()))
    assert chat.is_stalled.wait(60)
    meeting.send(UtteranceCorrected("1", "The garage wants eight hundred."))
    chat.released.set()
    assert (QUOTE in meeting.texts, PRICE in meeting.minutes.topics[0].summary) == (True, False)


def test_a_topic_is_written_as_it_closes_and_may_change_the_items_so_far(meeting, chat):
    def written(request):
        task = item("task", QUOTE, 3, owner="Raj", replaces=[request.number("second quote", "task")])
        return {"topics": minutes()["topics"][:1], "items": [task], "withdrawn": [request.number("summer", "decision")]}

    meeting.use(model(written))
    later = [SpeechReceived(str(n), line.text, "Raj", 900 + 9 * n, 905 + 9 * n) for n, line in enumerate(LONG[:60], 6)]
    first = [SpeechReceived(s.id, s.text, s.speaker, 9 * n, 9 * n + 5) for n, s in enumerate(TALK)]
    meeting.runtime.send(inputs(MeetingDescribed("Fleet"), *first, *later))
    found = meeting.minutes
    assert (found.is_live, meeting.texts, found.actions[0].id, found.topics[0].summary) == (True, [QUOTE], "A1", PRICE)
    assert "Fleet" in chat.requests[0].lines[-1]["request"]


def in_parts(request):
    last = [line for line in request.lines if "by" in line][-1]
    point = {"text": last["text"], "cites": [last["n"]]}
    is_first = not any(line.get("kind") == "topic" for line in request.lines)
    return {"topics": [{"start": 1 if is_first else None, "title": "Crates", "points": [point]}], "items": []}


def settle(request):
    return {"overview": [{"text": "The apples go to market.", "cites": [request.lines[1]["n"]]}]}


def spoken_to(chat):
    return {
        line["n"] for request in chat.requests if request.shape == "Minutes" for line in request.lines if "by" in line
    }


def test_a_small_window_gets_every_line_in_parts_also_of_one_long_utterance(meeting, chat):
    talk = [*LONG, SpeechReceived("150", " ".join(f"Pallet {n} is stacked." for n in range(600)), "Raj")]
    found = meeting.hold(model(in_parts, Settlement=settle), talk=talk, window=4096).minutes
    assert (spoken_to(chat), "Pallet 599" in str([r.lines for r in chat.requests])) == (set(range(1, 152)), True)
    assert (found.overview, [topic.title for topic in found.topics]) == ("The apples go to market.", ["Crates"])
    packages = zip(meeting.steps(ContextSelected), meeting.steps(ContextMeasured), strict=True)
    assert all(package.tokens <= limits.budget for package, limits in packages)
    (count,) = meeting.commits.rows("SELECT topics FROM meetings")
    assert int(count["topics"]) == len(meeting.commits.rows("SELECT id FROM topics")) == 1


def test_a_reply_that_is_cut_off_is_asked_for_in_smaller_parts(meeting, chat):
    def written(request):
        return Raw("{", finish_reason="length") if len(request.lines) > 100 else in_parts(request)

    assert meeting.hold(model(written, Settlement=settle), talk=LONG, window=32_000).minutes.written_by == "m0"


def test_after_a_crash_the_parts_that_were_written_are_not_asked_for_again(meeting, chat):
    def first_only(request):
        return (in_parts if request.lines[0]["n"] == 1 else chat.stalling(in_parts))(request)

    meeting.hold(model(first_only), talk=LONG, window=4096)
    assert chat.is_stalled.wait(60)
    meeting.use(model(in_parts, Settlement=settle), window=4096)
    chat.requests.clear()
    assert (meeting.minutes.written_by, meeting.steps(RunStarted)[-1].attempt, 1 in spoken_to(chat)) == ("m0", 2, False)


def test_personal_data_is_masked_for_the_model_and_restored_in_the_minutes(meeting, chat):
    talk = [*TALK, SpeechReceived("6", "Send the order to tyres@example.com today.", "Raj")]
    meeting.hold(model(minutes(item("task", "Send the order to [email].", 7))), talk=talk)
    assert "Send the order to tyres@example.com." in meeting.texts
    assert "example.com" not in str([request.body for request in chat.requests])


def test_a_restricted_meeting_reaches_no_external_model(meeting, chat):
    assert meeting.hold(model(), header=[MeetingRestricted(("tester",))], external=True).texts == BUILT_IN
    assert chat.requests == []


@pytest.mark.parametrize("question", ["Summarise this call", "What is still open?", "What were the main concerns?"])
def test_a_question_about_the_whole_meeting_gets_the_minutes_and_the_speech(meeting, chat, question):
    def answer(request):
        claims = {"Storing the summer tyres is open.": request.number(STORAGE, "open_question"), "The van slips.": 1}
        return {"claims": [{"text": text, "cites": [n]} for text, n in (claims | {"Raj is against it.": 2}).items()]}

    assert meeting.hold(model(Answer=answer)).texts
    given = meeting.ask(question).answer
    assert (given.answer, given.evidence, given.tier) == (
        "Storing the summer tyres is open. The van slips.",
        cited(5, 0),
        "m0",
    )
    assert sum("by" in line for line in chat.requests[2].lines) == len(TALK)


def test_a_follow_up_about_the_whole_meeting_comes_after_a_question_back(meeting):
    assert meeting.hold(model(Answer=lambda _: {"claims": [{"text": "The van slips.", "cites": [1]}]})).texts
    first = meeting.ask("Summarise this call").answer
    second = meeting.ask("What are my tasks?", first.run).answer
    assert (second.status, meeting.ask("Raj", second.run).answer.answer) == (
        "clarify",
        "The van slips.",
    )


def test_a_refusal_without_a_reason_still_holds_the_entry_back(meeting):
    def terse(request):
        return {"verdicts": [v | {"reason": "..."} for v in verdicts(request.lines, (*INVENTED, TYRES))["verdicts"]]}

    assert meeting.hold(model(Verdicts=terse)).texts == [QUOTE, STORAGE]


@pytest.mark.parametrize(("change", "owners"), [(ItemEdited("A1", owner="Mia"), ["Mia"]), (ItemRemoved("A1"), [])])
def test_a_task_that_a_person_reassigned_or_removed_does_not_return_under_another_citation(meeting, change, owners):
    assert meeting.hold(model(minutes(items=[item("task", QUOTE, 3, 4, owner="Raj")]))).texts
    meeting.send(change)
    meeting.use(model(minutes(items=[item("task", QUOTE, 4, 3, owner="Ola Berg")])))
    meeting.send(WritingRequested())
    assert [task.owner for task in meeting.minutes.actions] == owners


def test_a_completed_task_does_not_pass_its_status_to_another_from_the_same_line(meeting):
    assert meeting.hold(model()).texts
    meeting.send(ItemEdited("A1", status="done"))
    meeting.use(model(minutes(items=[item("task", "Ring on Friday.", 3)])))
    meeting.send(WritingRequested())
    assert [(task.text, task.status) for task in meeting.minutes.actions] == [
        (QUOTE, "done"),
        ("Ring on Friday.", "open"),
    ]


@pytest.mark.parametrize("change", [UtteranceCorrected("3", speaker="Mia"), UtteranceCorrected("3", "Yes, will do $")])
def test_another_speaker_or_sign_in_the_evidence_makes_a_written_task_a_suggestion(meeting, change):
    assert meeting.hold(model()).texts
    meeting.send(change)
    assert (meeting.minutes.actions, [each.text for each in meeting.minutes.suggestions]) == ((), [QUOTE])


def test_an_import_is_not_replaced_by_a_model_that_was_still_writing(meeting, chat):
    meeting.hold(model(chat.stalling(lambda _: minutes())))
    assert chat.is_stalled.wait(60)
    meeting.trace(meeting.send(WritingRequested(entries=(DraftEntry("decision", TYRES, cited(5)),))))
    chat.released.set()
    meeting.runtime.drain()
    assert (meeting.texts, "cancelled" in [end.status for end in meeting.steps(RunFinished)]) == ([TYRES], True)


def test_an_address_that_could_be_either_of_two_stays_masked(meeting):
    said = ["We have a new one, ana@example.org.", "Use that, and never ana@example.com again."]
    talk = [*TALK, *(SpeechReceived(str(n), text, "Raj") for n, text in enumerate(said, 6))]
    assert "Write to [email]." in meeting.hold(model(minutes(item("task", "Write to [email].", 8))), talk=talk).texts


def test_what_a_person_typed_into_a_task_counts_for_privacy_too(meeting, chat):
    assert meeting.hold(model(), external=True).texts
    meeting.send(ItemEdited("A1", due="once 4111 1111 1111 1111 is charged"))
    chat.requests.clear()
    assert ("4111" in repr(meeting.ask("What is still open?")), chat.requests) == (False, [])


def test_a_single_line_whose_reply_is_always_cut_off_ends_the_run(meeting, chat):
    talk = [SpeechReceived("0", "变速箱又打滑了" * 100, "Raj")]
    meeting.hold(lambda _: Raw("{", finish_reason="length"), talk=talk, tokenizer=llama.MODEL)
    assert (meeting.steps(RunFinished)[-1].status, len(chat.requests)) == ("degraded", 1)


def test_a_thin_draft_does_not_replace_what_a_better_model_wrote(meeting):
    before = meeting.hold(model(minutes(*(item("task", f"{verb} the van.", 1) for verb in ("Wash", "Park"))))).texts
    meeting.use(model({"topics": [], "items": [item("decision", TYRES, 6)]}))
    meeting.send(WritingRequested())
    assert (meeting.texts, "it wrote 1 entries" in meeting.steps(RunFinished)[-1].reason) == (before, True)
