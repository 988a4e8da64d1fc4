"""The shipped tagger on plain cases. tests/quality has a floor for halting talk."""

import datetime as dt
from dataclasses import replace

import pytest

from minutestream.language.text import tokens
from minutestream.schemas.corrections import ItemRemoved
from minutestream.schemas.inputs import MeetingDescribed, MeetingEnded, MinutesRequested
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemWithdrawn,
    MinutesIssued,
    QuestionRecorded,
    TopicSummarised,
)
from tests.builders import cited, dialogue, only, through

OPENING = "Ola: The delivery van broke down twice last week.\nRaj: The garage says that the gearbox is worn out.\n"
SMALL_TALK = "\nOla: It has been a long winter.\nRaj: It certainly has." * 4


def found(step, kind, text, **options):
    events = through(step, [MeetingDescribed(date=dt.date(2026, 3, 3)), *dialogue(text)], **options)
    return list({item.id: item for item in only(kind, events)}.values())


@pytest.mark.parametrize(
    ("exchange", "owner", "due", "evidence"),
    [
        ("Ola: Could you get a quote for a new gearbox by Friday?\nRaj: Yes, will do.", "Raj", 6, ("2", "3")),
        ("Raj: I'll call the leasing company tomorrow.\nOla: It rained all day.", "Raj", 4, ("2",)),
        ("ola: can you send me the repair invoices by thursday\nraj: sure no problem", "raj", 5, ("2", "3")),
        ("Ola: Raj，你下周三之前把 gearbox 的报价发给我。\nRaj: 好的，没问题。", "Raj", 11, ("2", "3")),
    ],
)
def test_a_task_has_its_owner_date_and_evidence(step, exchange, owner, due, evidence):
    (task,) = found(step, ActionRecorded, OPENING + exchange)
    assert (task.owner, task.due, task.evidence) == (owner, dt.date(2026, 3, due), cited(*evidence))


@pytest.mark.parametrize(
    ("exchange", "owner", "due"),
    [
        ("Ola: Marit will renew the van's insurance by Friday.\nRaj: Good.", "Marit", 6),
        (
            "Ola: Raj, could you book the tow truck by Thursday?\nRaj: Sorry, I am off all week.\nMia: I can do that.",
            "Mia",
            5,
        ),
        (
            "Raj: I will order the gearbox by Wednesday.\nOla: That is too soon.\nRaj: Okay, make it Friday then.",
            "Raj",
            6,
        ),
        ("Ola: Mia will call the garage tomorrow.\nRaj: I won't be able to send the invoices by Friday.", "Mia", 4),
    ],
)
def test_a_task_goes_to_whoever_has_it_in_the_end_and_by_its_own_last_date(step, exchange, owner, due):
    (task,) = found(step, ActionRecorded, OPENING + exchange)
    assert (task.owner, task.due) == (owner, dt.date(2026, 3, due))
    assert "Wednesday" not in task.text


def test_a_line_keeps_the_number_that_ends_it(step):
    (decision,) = found(step, DecisionRecorded, OPENING + "Ola: Then let's move the repair to March 17.\nRaj: Agreed.")
    assert decision.text == "Move the repair to March 17."


def test_what_was_not_said_is_none(step):
    (task,) = found(step, ActionRecorded, OPENING + "Ola: Somebody needs to ring the leasing company about the van.")
    assert (task.owner, task.due, task.due_text) == (None, None, None)


@pytest.mark.parametrize(
    "exchange",
    [
        "Raj: I'll share my screen so you can see the invoice.\nOla: It is rather small.",
        "Raj: I called the leasing company yesterday.\nOla: Good.",
        "Ola: We could sell the van.\nRaj: No, we can't, it belongs to the bank.\nOla: Forget it, then.",
    ],
)
def test_talk_that_only_sounds_like_an_item(step, exchange):
    assert found(step, ActionRecorded | DecisionRecorded, OPENING + exchange) == []


@pytest.mark.parametrize(
    ("said", "count"),
    [
        ("We have decided to host the new portal in Frankfurt.", 1),
        ("The decision is to launch on May 4.", 1),
        ("会议决定把门户放在法兰克福。", 1),
        ("Last week we decided to host the new portal in Frankfurt.", 0),
        ("So we decided to host the new portal in Frankfurt?", 0),
    ],
)
def test_a_decision_that_is_announced_needs_no_assent(step, said, count):
    assert len(found(step, DecisionRecorded, f"{OPENING}Ola: {said}{SMALL_TALK}")) == count


def test_a_decision_is_recorded_while_the_meeting_runs(step):
    exchange = "Ola: Then let's lease an electric van instead.\nRaj: Agreed."
    (decision,) = found(step, DecisionRecorded, OPENING + exchange + SMALL_TALK, end=False)
    assert (decision.text.removeprefix("Let's ").capitalize(), decision.speaker, decision.evidence) == (
        "Lease an electric van instead.",
        "Ola",
        cited(2, 3),
    )


def test_a_recap_adds_evidence_and_no_second_task(step):
    text = OPENING + "Raj: I'll get a quote for the gearbox." + SMALL_TALK
    (task,) = found(step, ActionRecorded, text + "\nRaj: So, to recap, I'll get the gearbox quote by Friday.")
    assert (task.revision, task.evidence[0], task.due_text) == (2, "utterance:m/2", "by Friday")


def test_a_task_is_worded_from_its_statement_and_not_from_the_remark_before(step):
    text = """
        Marta: Last thing, hiring. How did the designer interviews go?
        Dev: Really well. Both candidates were strong, and the second one's portfolio was the best I've seen.
        Ines: She also knows payments, which would help with the checkout.
        Marta: Good. I'll send her the offer letter tomorrow.
        Dev: Great news.
    """
    (task,) = found(step, ActionRecorded, text)
    assert (task.text, task.speaker, task.evidence[0]) == ("Send her the offer letter.", "Marta", "utterance:m/3")


def test_a_reassigned_task_has_its_last_owner_once(step):
    request = "Ola: Raj, could you get the gearbox quote by Friday?\nRaj: Sure."
    handover = "\nMia: Actually, Raj is away on Friday, so give the gearbox quote to me instead.\nRaj: Thanks, Mia."
    (task,) = found(step, ActionRecorded, OPENING + request + SMALL_TALK + handover)
    assert (task.owner, task.due) == ("Mia", dt.date(2026, 3, 6))


def test_a_reversed_decision_points_at_the_one_that_replaced_it(step):
    first = "Ola: Then let's lease an electric van.\nRaj: Agreed."
    second = (
        "\nRaj: Hang on, the yard has no charger for an electric van."
        "\nOla: Then forget the electric van, we lease a diesel van instead.\nRaj: Agreed."
    )
    decisions = found(step, DecisionRecorded, OPENING + first + SMALL_TALK + second)
    assert [(d.id, d.status, d.replaced_by) for d in decisions] == [
        ("D1", "superseded", "D2"),
        ("D2", "standing", None),
    ]


def test_only_a_question_that_nobody_answers_is_open(step):
    asked = OPENING + "Ola: And who pays for the repair, us or the leasing company?\n"
    (question,) = found(step, QuestionRecorded, asked + "Raj: No idea. Nobody knows yet.\nOla: That stays open, then.")
    assert question.text in ("Who pays for the repair?", "Who pays for the repair, us or the leasing company?")
    assert found(step, QuestionRecorded, asked + "Raj: They do, it's in the contract.\nOla: Good.") == []


def test_a_late_final_reaches_the_minutes_at_the_end(step):
    lines = dialogue(OPENING + "Raj: I'll call the fleecing company tomorrow." + SMALL_TALK * 5)
    final = replace(lines[2], text="I'll call the leasing company tomorrow.")
    events = through(step, [*lines[:2], replace(lines[2], final=False), *lines[3:], final])
    assert [(task.id, task.text) for task in only(ActionRecorded, events)] == [
        ("A1", "Call the fleecing company."),
        ("A1", "Call the leasing company."),
    ]


def test_a_topic_is_written_up_from_its_own_words(step):
    text = """
        Ola: Let's start with the delivery van.
        Raj: The van broke down twice last week, and we lost the Harbour Foods order.
        Ola: That's awful, they were furious, and it's the third failure this month.
        Raj: The garage says that the gearbox is ruined and the repair will cost $4,000.
    """
    (topic,) = found(step, TopicSummarised, text)
    assert (topic.title, topic.speakers, topic.sentiment) == ("Delivery van", ("Ola", "Raj"), "negative")
    assert topic.entities == ("Harbour Foods", "$4,000")
    assert topic.points
    for point in topic.points:
        said = [dialogue(text)[int(line.rpartition("/")[2])] for line in point.evidence]
        assert point.speaker == said[0].speaker
        assert set(tokens(point.text)) <= set(tokens(" ".join(line.text for line in said)))
        assert point.text in topic.summary


def test_a_removed_task_is_withdrawn_once_and_a_recap_does_not_revive_it(step):
    *lines, recap = dialogue(
        OPENING
        + "Raj: I'll get a quote for the gearbox."
        + SMALL_TALK
        + "\nRaj: So, I'll get the gearbox quote by Friday."
    )
    events = through(step, [*lines, ItemRemoved("A1"), recap, MeetingDescribed(date=dt.date(2026, 3, 3))])
    assert [type(item) for item in only(ActionRecorded | ItemWithdrawn, events)] == [ActionRecorded, ItemWithdrawn]
    assert only(ItemWithdrawn, events) == [ItemWithdrawn("A1", 2)]
    assert only(MinutesIssued, events)[-1].actions == ()


def test_the_whole_minutes_are_issued_at_the_start_on_request_at_the_end_and_after_it(step):
    lines = dialogue(OPENING + "Raj: I'll call the leasing company tomorrow." + SMALL_TALK)
    sent = [*lines, MinutesRequested(), MeetingEnded(), ItemRemoved("A1"), MeetingDescribed("Van")]
    issued = only(MinutesIssued, through(step, sent, end=False))
    assert [(m.revision, m.status, m.title, len(m.actions)) for m in issued] == [
        (1, "active", "m", 0),
        (2, "active", "m", 1),
        (3, "ended", "m", 1),
        (4, "ended", "m", 0),
        (5, "ended", "Van", 0),
    ]
