import pytest

from minutestream.agents import strides
from minutestream.language.text import count_words
from minutestream.render.minutes import fold_minutes
from minutestream.schemas.corrections import SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.outputs import TopicClosed
from minutestream.schemas.tags import SpeechTagged
from minutestream.streams.state import KeyState, fold
from minutestream.streams.step import Step
from tests.builders import KEY, ScriptedTagger, dialogue, inputs, only, tagged, through

WORDS = "the garage says that the gearbox of the delivery van is worn out".split()


def speech(*sizes):
    texts = (" ".join(WORDS[n % len(WORDS)] for n in range(size)) + "." for size in sizes)
    return [SpeechReceived(str(number), text, "AB"[number % 2]) for number, text in enumerate(texts)]


@pytest.fixture
def scripted(step):
    return Step(step.encoder, step.heads, tagger=ScriptedTagger([]))


@pytest.mark.parametrize("sizes", [[12] * 100, [5, 90, 700, 3, 3, 900, 20], [1]])
def test_each_utterance_is_tagged_once_and_before_its_topic_closes(scripted, sizes):
    positions = []
    for body in through(scripted, [*speech(*sizes), SpeechReceived("cue", "Next item, the orchard.", "C")]):
        if isinstance(body, SpeechTagged):
            positions += range(body.first_position, body.last_position + 1)
        elif isinstance(body, TopicClosed):
            assert body.last_position in positions
    assert positions == list(range(len(sizes) + 1))


def test_a_live_meeting_is_tagged_within_a_stride_and_its_replies(scripted):
    lines = speech(*[12] * 100)
    last = only(SpeechTagged, through(scripted, lines, end=False))[-1].last_position
    assert 0 < sum(count_words(line.text) for line in lines[last + 1 :]) <= strides.STRIDE + strides.AFTER + 24


def test_a_correction_tags_again_only_the_strides_that_read_it(scripted):
    bodies = through(scripted, [*speech(*[12] * 100), MeetingEnded(), UtteranceCorrected("70", "It is fine.")])
    again = [tags for tags in only(SpeechTagged, bodies) if tags.is_revision]
    assert 1 <= len(again) <= 3
    assert any(tags.first_position <= 70 <= tags.last_position for tags in again)


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_meeting_that_was_stored_without_tags_goes_on(step, has_ended):
    lines = dialogue(
        "Ola: The delivery van broke down twice last week.\nRaj: I'll call the leasing company tomorrow."
        + "\nOla: It has been a long winter.\nRaj: It certainly has." * 6
        + "\nOla: I'll order the winter tyres on Friday."
    )
    first = [*lines, MeetingEnded()] if has_ended else lines[:-1]
    stored = [e for e in step.run({KEY: KeyState(KEY)}, inputs(*first)) if not isinstance(e.body, SpeechTagged)]
    assert [task.text for task in fold_minutes("m", stored).actions][:1] == ["Call the leasing company."]
    fix = UtteranceCorrected(lines[-1].id, "I'll order the snow chains on Friday.")
    later = step.run({KEY: fold(KEY, stored)}, inputs(*([] if has_ended else [lines[-1], MeetingEnded()]), fix))
    tasks = fold_minutes("m", [*stored, *later]).actions
    assert [(task.id, task.text) for task in tasks] == [
        ("A1", "Call the leasing company."),
        ("A2", "Order the snow chains."),
    ]


def test_a_rename_in_a_meeting_that_was_stored_without_tags_keeps_its_summary_and_adds_no_item(step):
    lines = dialogue("Ola: The gearbox is worn out.\nRaj: I might call the garage.")
    found = [tagged("point", lines[0].text, "0"), tagged("task", "Call the garage.", "1")]
    before, now = (Step(step.encoder, step.heads, tagger=ScriptedTagger(each)) for each in (found[:1], found))
    events = before.run({KEY: KeyState(KEY)}, inputs(*lines, MeetingEnded()))
    stored = [event for event in events if not isinstance(event.body, SpeechTagged)]
    minutes = fold_minutes("m", [*stored, *now.run({KEY: fold(KEY, stored)}, inputs(SpeakerRenamed("Ola", "Mia")))])
    assert [(point.speaker, point.text) for point in minutes.topics[0].points] == [("Mia", lines[0].text)]
    assert minutes.actions == ()
