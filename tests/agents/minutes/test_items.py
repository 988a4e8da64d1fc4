"""What the minutes make of a tagger's lines. The lines are scripted."""

import datetime as dt
from dataclasses import replace

import pytest

from minutestream.errors import InputError
from minutestream.render.minutes import MinutesFold
from minutestream.schemas.corrections import ItemEdited, ItemRemoved, SuggestionAccepted, UtteranceCorrected
from minutestream.schemas.inputs import MeetingDescribed, MeetingEnded
from minutestream.streams.step import Step
from tests.builders import ScriptedTagger, cited, dialogue, tagged, through

TALK = dialogue("""
    Ola: Item four is a resolution to buy a snow plough.
    Raj: The old one is twenty years old.
    Ola: All in favour? The motion fails.
    Raj: I might look at the heating contract by Friday.
    Ola: All in favour? Motion carries.
    Raj: So, I will look at the heating contract.
""")
MOTION = tagged("motion", "Resolution to buy a snow plough.", "0")
DOUBTFUL = tagged("task", "Look at the heating contract.", "3", likelihood=0.2, owner="Raj", due_text="by Friday")


@pytest.fixture
def minutes(step):
    def minutes(lines, *corrections):
        fold, scripted = MinutesFold("m"), Step(step.encoder, step.heads, tagger=ScriptedTagger(lines))
        for body in through(
            scripted, [MeetingDescribed(date=dt.date(2026, 3, 3)), *TALK, MeetingEnded(), *corrections]
        ):
            fold.take(body)
        return fold.minutes()

    return minutes


def test_a_vote_is_a_decision_on_the_last_motion_and_settles_it(minutes):
    votes = [tagged("vote", "The motion fails.", "2"), tagged("vote", "Motion carries.", "4")]
    (decision,) = minutes([MOTION, *votes]).decisions
    assert decision.text == "Resolution to buy a snow plough: The motion fails."
    assert set(decision.evidence) == set(cited(0, 2))


def test_a_single_aye_is_no_outcome(minutes):
    assert minutes([MOTION, tagged("vote", "The chair votes aye.", "2")]).decisions == ()


def test_a_vote_after_a_motion_to_postpone_does_not_adopt_the_resolution(minutes):
    lines = [MOTION, tagged("vote", "Motion carries.", "4")]
    assert len(minutes(lines).decisions) == 1
    assert minutes(lines, UtteranceCorrected("1", "I move that we postpone it.")).decisions == ()


def test_a_motion_that_is_explained_after_its_postponement_was_moved_is_not_adopted(minutes):
    lines = [MOTION, tagged("motion", "Look at the heating contract.", "5"), tagged("vote", "Motion carries.", "5")]
    assert len(minutes(lines).decisions) == 1
    assert minutes(lines, UtteranceCorrected("1", "I move that we postpone it.")).decisions == ()


def test_an_outcome_that_runs_on_into_the_next_item_is_cut_short(minutes):
    vote = tagged("vote", "Motion carries item five is a resolution to sell the old one to the county for parts", "4")
    assert [each.text for each in minutes([MOTION, vote]).decisions] == [
        "Resolution to buy a snow plough: Motion carries."
    ]


def test_a_motion_without_a_vote_is_no_decision(minutes):
    assert minutes([MOTION]).decisions == ()


def test_what_is_unlikely_or_unclear_is_only_suggested_the_likeliest_first(minutes):
    found = minutes([tagged("decision", "Buy that plough.", "0", clarity=0.1), DOUBTFUL])
    assert (found.decisions, found.actions) == ((), ())
    assert [(s.kind, s.text) for s in found.suggestions] == [("decision", "Buy that plough."), ("task", DOUBTFUL.text)]


def test_a_plain_statement_takes_its_suggestions_place(minutes):
    found = minutes([DOUBTFUL, replace(DOUBTFUL, likelihood=0.9, utterances=("5",))])
    assert ([task.text for task in found.actions], found.suggestions) == ([DOUBTFUL.text], ())


def test_an_accepted_suggestion_is_one_task_and_outlives_a_correction(minutes):
    accept = SuggestionAccepted("S1", owner="Ola")
    found = minutes([DOUBTFUL], accept, replace(accept, owner="Mia"), UtteranceCorrected("2", "It fails."))
    (task,) = found.actions
    assert (task.text, task.owner, task.due, task.evidence) == (DOUBTFUL.text, "Ola", dt.date(2026, 3, 6), cited(3))
    assert found.suggestions == ()


def test_a_dismissed_suggestion_stays_away_but_can_still_be_accepted(minutes):
    assert minutes([DOUBTFUL], ItemRemoved("S1"), UtteranceCorrected("2", "It fails.")).suggestions == ()
    found = minutes([DOUBTFUL], ItemRemoved("S1"), SuggestionAccepted("S1", "decision"))
    assert [decision.text for decision in found.decisions] == [DOUBTFUL.text]


@pytest.mark.parametrize(
    ("corrections", "cause"),
    [
        ([SuggestionAccepted("S2")], "no suggestion 'S2'"),
        ([SuggestionAccepted("S1", "decision", owner="Ola")], "has no owner"),
        ([ItemEdited("S1", text="Other words.")], "is a suggestion"),
        ([SuggestionAccepted("S1"), ItemRemoved("S1")], "was accepted"),
    ],
)
def test_a_wrong_review_is_refused(minutes, corrections, cause):
    with pytest.raises(InputError, match=cause):
        minutes([DOUBTFUL], *corrections)


def test_a_summary_is_its_clear_points_until_a_person_writes_one(minutes):
    point = tagged("point", "The old plough is twenty years old.", "1")
    lines = [point, tagged("point", "It is, so.", "2", clarity=0.1), tagged("title", "Snow plough", "0")]
    found = minutes(lines)
    (topic,) = found.topics
    assert (topic.summary, [(p.speaker, p.evidence) for p in topic.points]) == (point.text, [("Raj", cited(1))])
    assert found.overview == "Main topics: Snow plough."
    (topic,) = minutes(lines, ItemEdited("T1", text="No plough."), UtteranceCorrected("2", "It fails.")).topics
    assert (topic.summary, topic.points) == ("No plough.", ())


@pytest.mark.parametrize(("link", "owner"), [(0.6, "Ola"), (0.9, "Raj")])
def test_a_distant_task_is_handed_over_only_on_a_sure_link(minutes, step, monkeypatch, link, owner):
    monkeypatch.setattr(type(step.heads), "links", lambda _heads, _said, _lead, items: [link] * len(items))
    handover = tagged("task", "Give that to me.", "5", likelihood=0.01, owner="Raj", hands_over=0.8)
    (task,) = minutes([tagged("task", "Buy a snow plough.", "0", owner="Ola"), handover]).actions
    assert task.owner == owner


@pytest.mark.parametrize(("hands_over", "owner"), [(0.0, "Raj"), (0.2, None)])
def test_a_task_that_another_may_have_taken_over_has_no_owner(minutes, hands_over, owner):
    given = tagged("task", "Look at the heating contract.", "3", owner="Raj")
    taken = tagged("task", "The heating is better left to me.", "4", clarity=0.1, hands_over=hands_over)
    assert [task.owner for task in minutes([given, taken]).actions] == [owner]


def test_work_that_is_only_told_of_is_no_task(minutes):
    found = minutes([tagged("task", "Looking at the heating contract.", "3")])
    assert (found.actions, len(found.suggestions)) == ((), 1)
