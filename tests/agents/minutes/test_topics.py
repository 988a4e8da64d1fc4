"""How a topic gets its title. The tagger's lines are scripted."""

from dataclasses import replace

import pytest

from minutestream.agents.minutes.topics import write_up
from minutestream.agents.notes import Notes, evolve
from minutestream.render.overview import overview_of
from minutestream.schemas.outputs import UtteranceRecorded
from minutestream.schemas.tags import SpeechTagged
from tests.builders import tagged

AGENDA = "Today we have the boiler and then the car park."
BOILER = "The boiler leaks at night and the plumber wants a new valve before the frost comes back."


def titles(step, *topics):
    """Each topic is its utterances and its tagged lines."""
    notes, found = Notes("m"), []
    for texts, lines in topics:
        first = len(notes.talk.utterances)
        for place, text in enumerate(texts, first):
            evolve(notes, UtteranceRecorded(str(place), place, "Ola", text, None, None, (str(place),), False))
        evolve(notes, SpeechTagged(first, place, (0.0,) * len(texts), tuple(lines)))
        found.append(write_up(step.heads, notes, f"T{len(found) + 1}", notes.talk.utterances[first:], []))
        evolve(notes, found[-1])
    return [topic.title for topic in found]


@pytest.mark.parametrize(("length", "title"), [(5, "Car park"), (60, "Boiler")])
def test_an_item_of_the_agenda_does_not_name_a_long_topic_that_never_comes_to_it(step, length, title):
    lines = [tagged("title", "Car park", "0"), tagged("title", "Boiler", "1", likelihood=0.2)]
    assert titles(step, ([AGENDA, *[BOILER] * length], lines)) == [title]


def test_a_last_word_on_the_topic_before_does_not_name_the_next(step):
    later = ["That was the boiler.", *["The car park is full by eight."] * 6]
    topics = ([BOILER] * 6, []), (later, [tagged("title", "Boiler", "6")])
    assert titles(step, *topics)[1] == "Other discussion"


def test_an_unlikely_phrase_does_not_name_a_topic_of_which_nothing_is_written(step):
    assert titles(step, (["Can you see my slides?"], [tagged("title", "Slides", "0", likelihood=0.03)])) == ["Opening"]


def test_an_overview_does_not_give_a_minor_topic_as_the_main_one(step):
    notes = Notes("m")
    evolve(notes, said := UtteranceRecorded("0", 0, "Ola", BOILER, None, None, ("0",), False))
    minor = replace(write_up(step.heads, notes, "T1", [said], []), title="Car park", summary="It is full.")
    main = replace(minor, title="Other discussion", summary=BOILER)
    assert (overview_of("en", [minor]), overview_of("en", [minor, main])) == ("Main topics: Car park.", "")
