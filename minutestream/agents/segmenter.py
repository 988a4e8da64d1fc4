"""The segmenter agent: closes a topic where the talk drifts, or at a hard boundary.

Each place between two utterances is judged once, when HORIZON words have followed its stride, or sooner if a
hard boundary or the meeting's end comes first.
"""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from minutestream.agents.hard_boundaries import Floor
from minutestream.models import drift
from minutestream.models.heads import Heads
from minutestream.models.sentence import Sentence, sentences_of
from minutestream.schemas.events import Body
from minutestream.schemas.outputs import CloseReason, TopicClosed, TranscriptClosed, UtteranceEncoded, UtteranceRecorded
from minutestream.schemas.tags import SpeechTagged

HORIZON = 450  # words; with a stride and those that wait in the transcript agent, under 600
STRIDE = 60  # words whose places are judged together, which costs little more than judging one
SHORTEST = 20  # words in a topic
LONGEST = 6000  # forty minutes

# A meeting is judged as a short one, by its shifts of subject, and more and more as a long one, by its sections.
# While it runs, more is likely to come than has been said. At its end, its length is known.
RUNNING, ENDED = (450, 1500), (1500, 3500)  # words
UNMISTAKABLE = 0.5  # by which a shift must be surer than a section, to cut a long meeting
TAG_WEIGHT, USUAL_TAG = 0.5, -2.5  # what the tagger's log odds count beside the drift, and where they count nothing
RULED_OUT = -4.0  # below these log odds of the tagger, the drift is not worth working out
RIVALS_SHARE, MOST_RIVALS = 1 / 8, 200  # a cut must be the best one in this share of the meeting, or so many words


class Threshold(NamedTuple):
    """The log odds that a cut needs. It falls as the topic grows, until that has its full length."""

    odds: float  # at the usual length
    fall: float
    usual_words: int
    full_words: int

    def at(self, topic_words: int) -> float:
        return self.odds - self.fall * math.log(min(topic_words, self.full_words) / self.usual_words)


SHIFT, SECTION = Threshold(-1.0, 1.2, 100, LONGEST), Threshold(-0.9, 0.8, 1500, 1500)


class Place(NamedTuple):
    """The start of an utterance."""

    position: int
    words_before: int
    is_clean: bool  # no speech was reordered across it, so a cut here is one in the producer's order too


@dataclass
class Segmenter:
    sentences: list[Sentence] = field(default_factory=list)  # as far back as a judgement looks
    places: list[Place] = field(default_factory=list)  # for each of those sentences, its utterance's start
    latest: UtteranceRecorded | None = None
    latest_place: Place = Place(0, 0, True)  # noqa: RUF009
    hard_boundary: CloseReason | None = None  # just before the latest utterance
    tagged: dict[int, float] = field(default_factory=dict)  # by position, the log odds that a topic starts there
    floor: Floor = field(default_factory=Floor)
    words: int = 0
    topics: int = 0
    opened: Place = Place(0, 0, True)  # noqa: RUF009


def evolve(state: Segmenter, event: Body) -> Segmenter:
    match event:
        case UtteranceRecorded():
            is_clean = not (event.out_of_turn or (state.latest and state.latest.out_of_turn))
            state.latest, state.latest_place = event, Place(event.position, state.words, is_clean)
            state.hard_boundary, state.floor = state.floor.boundary_before(event), state.floor.after(event)
            unneeded = _index(state, _judged(state.words) - drift.BEHIND) - 1
            if unneeded > 0:
                unneeded = _index(state, state.places[unneeded].words_before)
                del state.sentences[:unneeded], state.places[:unneeded]
        case UtteranceEncoded(is_revision=False) if state.latest:
            sentences = sentences_of(state.latest, event)
            state.sentences += sentences
            state.places += [state.latest_place] * len(sentences)
            state.words += sum(sentence.words for sentence in sentences)
        case SpeechTagged(is_revision=False):
            oldest = state.places[0].position if state.places else 0
            state.tagged = {position: odds for position, odds in state.tagged.items() if position >= oldest}
            state.tagged |= enumerate(event.topic_starts, event.first_position)
        case TopicClosed():
            after = (place for place in [*state.places, state.latest_place] if place.position > event.last_position)
            state.opened = Place(
                event.last_position + 1, min((p.words_before for p in after), default=state.words), True
            )
            state.topics += 1
    return state


def decide(heads: Heads, state: Segmenter, event: Body) -> list[TopicClosed]:
    match event:
        case UtteranceEncoded(is_revision=False):
            cuts = _after_utterance(heads, state)
        case TranscriptClosed() if event.utterances > state.opened.position:
            cuts = _drift_cuts(heads, state, state.opened, _judged(state.words), state.words, limit=state.words)
            cuts.append((Place(event.utterances, state.words, True), "end"))
        case _:
            return []
    firsts = [state.opened.position, *(place.position for place, _ in cuts)]
    return [
        TopicClosed(f"T{state.topics + number + 1}", firsts[number], place.position - 1, reason)
        for number, (place, reason) in enumerate(cuts)
    ]


Cut = tuple[Place, CloseReason]


def _after_utterance(heads: Heads, state: Segmenter) -> list[Cut]:
    here, cuts = state.latest_place, list[Cut]()
    judged = _judged(here.words_before)
    if state.hard_boundary and here.words_before - state.opened.words_before >= SHORTEST:
        cuts = _drift_cuts(heads, state, state.opened, judged, here.words_before, limit=here.words_before)
        return [*cuts, (here, state.hard_boundary)]
    return _drift_cuts(heads, state, state.opened, judged, _judged(state.words), limit=state.words)


def _judged(words: int) -> int:
    """The word up to which places are judged, once so many have been said."""
    return (words - HORIZON) // STRIDE * STRIDE


def _drift_cuts(heads: Heads, state: Segmenter, opened: Place, judged: int, due: int, *, limit: int) -> list[Cut]:
    """Judge the places after word `judged`, up to word `due`. The topic cannot go on past word `limit`."""
    spacing = min(max(SHORTEST, round(state.words * RIVALS_SHARE)), MOST_RIVALS)
    short, long = ENDED if due == state.words else RUNNING
    as_long = min(max((state.words - short) / (long - short), 0), 1)

    def odds(indexes: list[int]) -> list[float]:
        tags = {index: state.tagged.get(state.places[index].position, USUAL_TAG) for index in indexes}
        possible = [index for index in indexes if tags[index] >= RULED_OUT]
        found = zip(possible, heads.boundaries(state.sentences, possible) if possible else [], strict=True)
        drifts = {
            i: (1 - as_long) * shift + as_long * max(section, shift - UNMISTAKABLE) for i, (shift, section) in found
        }
        return [drifts.get(index, RULED_OUT) + TAG_WEIGHT * (tags[index] - USUAL_TAG) for index in indexes]

    cuts: list[Cut] = []
    due_starts = _starts(state, max(judged, opened.words_before + spacing - 1), min(due, limit - spacing))
    for index, own in zip(due_starts, odds(due_starts), strict=True):
        place = state.places[index]
        length = place.words_before - opened.words_before
        if length < spacing or not (place.is_clean or length >= LONGEST):
            continue
        is_drift = own > (1 - as_long) * SHIFT.at(length) + as_long * SECTION.at(length)
        if not is_drift and length < LONGEST - HORIZON:
            continue
        rivals = _starts(state, place.words_before, min(place.words_before + spacing, limit - spacing))
        if length >= LONGEST or own >= max(odds([r for r in rivals if state.places[r].is_clean]), default=own):
            cuts.append((opened := place, "drift" if is_drift else "length"))
    return cuts


def _starts(state: Segmenter, after: int, until: int) -> list[int]:
    """The sentences that open an utterance after one word of the meeting, up to and including another."""
    first, end = (bisect_right(state.places, word, key=lambda place: place.words_before) for word in (after, until))
    return [index for index in range(max(first, 1), end) if state.sentences[index].index == 0]


def _index(state: Segmenter, word: int) -> int:
    return bisect_left(state.places, word, key=lambda place: place.words_before)
