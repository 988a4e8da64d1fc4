from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest

from minutestream.agents import segmenter
from minutestream.language.text import count_words
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.outputs import TopicClosed
from tests.builders import dialogue, only, through

GARDEN = [
    "The tomatoes in the north greenhouse have blight on the lower leaves again.",
    "We should water the seedlings less and open the greenhouse vents earlier.",
    "The compost for the vegetable beds is too wet to dig in this week.",
    "Slugs have eaten half of the lettuce and most of the young beans.",
    "The apple trees need pruning before the buds begin to open.",
]
SERVERS = [
    "The database server ran out of memory during the nightly backup job.",
    "Query latency doubled after the index on the orders table was dropped.",
    "The replica falls behind whenever the batch import locks those tables.",
    "Our monitoring did not alert because the disk metric was misconfigured.",
    "Connection pools on the application servers were exhausted for ten minutes.",
]


def talk(*subjects, speakers="ABC"):
    """So many lines on each subject, five seconds each."""
    texts = [sentences[n % len(sentences)] for sentences, count in subjects for n in range(count)]
    return [
        SpeechReceived(str(n), text, speakers[n % len(speakers)], 5.0 * n, 5.0 * n + 4.5)
        for n, text in enumerate(texts)
    ]


def topics(step, lines, **options):
    return [(topic.last_position + 1, topic.reason) for topic in only(TopicClosed, through(step, lines, **options))]


@pytest.mark.parametrize("length", [12, 80])
def test_an_unannounced_change_of_subject_closes_the_topic_within_600_words(step, length):
    lines = talk((GARDEN, length), (SERVERS, 80))
    words_after = accumulate(count_words(line.text) for line in lines[length:])
    heard = length + sum(words <= 600 for words in words_after)
    assert (length, "drift") in topics(step, lines[:heard], end=False)


def test_the_end_closes_the_last_topic_and_settles_the_undecided(step):
    assert topics(step, talk((GARDEN, 12), (SERVERS, 12)), end=False) == []
    assert topics(step, talk((GARDEN, 12), (SERVERS, 12))) == [(12, "drift"), (24, "end")]


@pytest.mark.parametrize("cue", ["Next item, the orchard.", "好，下一个议题是果园。"])
def test_an_agenda_cue_closes_it_at_once(step, cue):
    assert topics(step, talk((GARDEN, 6), ([cue], 1), (GARDEN, 4)), end=False) == [(6, "cue")]


def test_a_cue_in_the_first_words_makes_no_empty_topic(step):
    assert topics(step, dialogue("A: Hello.\nB: Next item, the orchard.\nA: It needs pruning.")) == [(3, "end")]


def test_a_long_silence_closes_it(step):
    lines = talk((GARDEN, 10))
    lines[6:] = [replace(line, start=line.start + 120, end=line.end + 120) for line in lines[6:]]
    assert topics(step, lines) == [(6, "silence"), (10, "end")]


def test_the_end_of_a_long_monologue_closes_it_but_an_interjection_does_not(step):
    lines = talk((GARDEN, 130), (["Mm-hmm."], 1), (GARDEN, 10), speakers="A")
    lines[130], lines[135] = replace(lines[130], speaker="B"), replace(lines[135], speaker="B")
    assert [cut for cut in topics(step, lines) if cut[1] == "monologue"] == [(135, "monologue")]


def test_a_four_hour_hearing_on_one_subject_has_bounded_topics_that_cover_it(step, monkeypatch):
    vectors = dict(zip(GARDEN, step.encoder.encode(GARDEN), strict=True))
    monkeypatch.setattr(step.encoder, "encode", lambda texts: np.stack([vectors[text] for text in texts]))
    lines = talk((GARDEN, 2900))
    found = only(TopicClosed, through(step, lines))
    assert [n for topic in found for n in range(topic.first_position, topic.last_position + 1)] == list(range(2900))
    sizes = [sum(count_words(line.text) for line in lines[t.first_position : t.last_position + 1]) for t in found]
    assert max(sizes) <= segmenter.LONGEST + segmenter.HORIZON
    assert len(found) < 40


def test_speech_after_the_end_opens_a_new_topic(step):
    lines = talk((GARDEN, 6))
    assert topics(step, [*lines[:3], MeetingEnded(), *lines[3:]], end=False) == [(3, "end")]
