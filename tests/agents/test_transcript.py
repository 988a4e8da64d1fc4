from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from minutestream.agents import transcript
from minutestream.agents.agent import Agent
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.outputs import UtteranceRecorded, UtteranceRevised
from tests.builders import inputs, only


def events(*lines, end=True):
    sent = inputs(*lines, *[MeetingEnded()] * end)
    return [event.body for event in Agent(transcript.evolve, transcript.decide).run(transcript.Transcript(), sent)]


def texts(*lines, end=True):
    return [utterance.text for utterance in only(UtteranceRecorded, events(*lines, end=end))]


def words(text, speaker="Ana", start=0.0, source=None):
    return [
        SpeechReceived(f"{speaker}{start}-{n}", word, speaker, start + n * 0.4, start + n * 0.4 + 0.35, source=source)
        for n, word in enumerate(text.split())
    ]


def turns(count, first=0):
    return [
        SpeechReceived(str(n), f"This is turn {n}.", "AB"[n % 2], n * 4.0, n * 4.0 + 3)
        for n in range(first, first + count)
    ]


def test_words_become_sentences_that_keep_their_lines():
    first, second = only(UtteranceRecorded, events(*words("We ship on Monday. Any objections?")))
    assert (first.text, first.start, first.end, len(first.lines)) == ("We ship on Monday.", 0, 1.55, 4)
    assert (second.text, second.id, second.position) == ("Any objections?", "Ana0.0-4", 1)


def test_chinese_words_are_joined_without_spaces():
    assert texts(*words("我们 周一 上线 。 好吗 ？")) == ["我们周一上线。", "好吗？"]


def test_without_punctuation_a_pause_or_another_speaker_ends_an_utterance():
    lines = words("we ship monday") + words("any objections", start=4) + words("none", "Bo", 5)
    assert texts(*lines) == ["we ship monday", "any objections", "none"]


def test_a_speaker_who_never_stops_is_cut_into_bounded_utterances():
    assert [len(text.split()) for text in texts(*words("and so on " * 50))] == [60, 60, 30]


def test_crosstalk_on_two_sources_does_not_chop_either_sentence():
    ana, bo = words("We should ship it today.", source="a"), words("Not without the tests.", "Bo", 0.1, source="b")
    assert texts(*sorted(ana + bo, key=lambda line: line.start)) == [
        "We should ship it today.",
        "Not without the tests.",
    ]


def test_whole_turns_keep_their_own_ids():
    lines = [
        SpeechReceived("a", "so that is the plan for now", "Ana"),
        SpeechReceived("b", "next is the budget", "Ana"),
    ]
    assert [u.lines for u in only(UtteranceRecorded, events(*lines))] == [("a",), ("b",)]


def test_a_draft_is_replaced_in_its_place():
    draft, final = SpeechReceived("1", "We sh", "Ana", final=False), SpeechReceived("1", "We ship.", "Ana")
    later = SpeechReceived("2", "Good.", "Bo")
    assert texts(draft, later, end=False) == []
    assert texts(draft, replace(draft, text="We shi"), later, final, draft) == ["We ship.", "Good."]


def test_a_draft_that_is_never_finished_is_not_lost():
    assert texts(SpeechReceived("1", "We ship", final=False)) == ["We ship"]


def test_a_very_late_final_revises_its_draft():
    draft = SpeechReceived("x", "We sh", "Ana", 0.0, final=False)
    found = events(draft, *turns(60, first=1), replace(draft, text="We ship.", final=True))
    assert [u.id for u in only(UtteranceRecorded, found)].count("x") == 1
    assert only(UtteranceRevised, found) == [UtteranceRevised("x", "Ana", "We ship.")]


def test_a_repeat_is_dropped_but_other_words_under_the_same_id_are_kept():
    line = SpeechReceived("1", "Yes.", "Ana")
    found = only(UtteranceRecorded, events(line, line, replace(line, id="2"), replace(line, text="No.")))
    assert [(u.id, u.text) for u in found] == [("1", "Yes."), ("2", "Yes."), ("1~2", "No.")]


def test_slightly_late_speech_is_put_in_order_and_very_late_speech_is_kept():
    lines = turns(12)
    assert texts(lines[0], lines[2], lines[3], lines[1]) == [line.text for line in lines[:4]]
    assert texts(*lines[1:], lines[0]) == [line.text for line in (*lines[1:], lines[0])]


def test_a_reconnect_with_a_new_clock_continues_the_meetings():
    found = only(UtteranceRecorded, events(*turns(20), *(replace(line, source="again") for line in turns(2))))
    assert [(u.id, u.start) for u in found[-3:]] == [("19", 76), ("again.0", 79), ("again.1", 83)]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([None, "a", "b"]),
            st.sampled_from([None, "Ana", "Bo"]),
            st.none() | st.floats(0, 100),
            st.sampled_from(["", ".", " and a good many more words than a phrase has"]),
            st.booleans(),
        ),
        max_size=40,
    )
)
def test_whatever_arrives_every_line_is_recorded_exactly_once(shapes):
    lines = [
        SpeechReceived(str(n), f"w{n}{rest}", speaker, start, None, final, source)
        for n, (source, speaker, start, rest, final) in enumerate(shapes)
    ]
    found = only(UtteranceRecorded, events(*lines, *lines))
    assert sorted(name for u in found for name in u.lines) == sorted(line.line_id for line in lines)
    assert sorted(word for u in found for word in u.text.split()) == sorted(
        w for line in lines for w in line.text.split()
    )
    assert [u.position for u in found] == list(range(len(found)))


def test_the_same_id_and_word_at_another_time_is_other_speech():
    first = SpeechReceived("0", "Yes.", "Ana", 3.0)
    assert texts(first, replace(first, speaker="Bo", start=9.0), replace(first, start=3.2)) == ["Yes.", "Yes."]
