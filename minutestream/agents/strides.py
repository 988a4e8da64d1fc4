"""Which utterances the tagger reads next. They are cut by the speech alone, so batching changes nothing."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from minutestream.agents.hard_boundaries import Floor
from minutestream.agents.talk import Talk
from minutestream.language.text import count_words
from minutestream.models.tagger.protocol import Passage
from minutestream.schemas.corrections import SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.outputs import TranscriptClosed, UtteranceRecorded, UtteranceRevised, UtterancesReattributed
from minutestream.schemas.tags import SpeechTagged

STRIDE = 180  # words. The first are shorter, so that a live meeting soon shows something
BEFORE, AFTER = 110, 45  # words of context. The replies decide what a request or a proposal was
REPLIES = 6  # utterances, which are context enough however short they are
MOST_WAITING = 400  # words; under the segmenter's horizon, so that a topic is tagged before it closes


@dataclass
class Strides:
    talk: Talk = field(default_factory=Talk)
    words_before: list[int] = field(default_factory=lambda: [0])  # for each utterance, and after the last
    edges: list[int] = field(default_factory=lambda: [0])  # each stride's first position, and the first untagged one
    stale: set[int] = field(default_factory=set)  # the first positions of strides that read words since revised
    floor: Floor = field(default_factory=Floor)
    is_at_boundary: bool = False  # a hard boundary lies just before the latest utterance
    is_live: bool = True
    is_correcting: bool = False  # the latest input is a person's correction of an utterance


def evolve(state: Strides, event: Body) -> Strides:
    state.talk.take(event)
    match event:
        case SpeechReceived() | MeetingEnded() | UtteranceCorrected() | SpeakerRenamed():
            state.is_correcting = isinstance(event, UtteranceCorrected)
        case TranscriptClosed():
            state.is_live = False
        case UtteranceRecorded():
            state.is_live = True
            state.words_before.append(state.words_before[-1] + count_words(event.text))
            state.is_at_boundary, state.floor = bool(state.floor.boundary_before(event)), state.floor.after(event)
        case UtteranceRevised():
            state.stale |= _reading(state, event.id)
        case SpeechTagged():
            take_stride(state, range(event.first_position, event.last_position + 1))
    return state


def take_stride(state: Strides, stride: range) -> None:
    state.stale.discard(stride.start)
    if stride.stop > state.edges[-1]:
        state.edges.append(stride.stop)


def due(state: Strides, event: Body) -> list[range]:
    """The positions of each stride to tag, or to tag again, now that the event is in the state.

    A recogniser's late finals wait for the meeting's end: tagging again for each would take too long.
    """
    if not isinstance(event, UtteranceRecorded | UtteranceRevised | UtterancesReattributed | TranscriptClosed):
        return []
    takes_revisions = state.is_correcting or isinstance(event, TranscriptClosed)
    if isinstance(event, UtteranceRevised) and not takes_revisions:
        return []
    starts = set(state.stale) if takes_revisions else set()
    if isinstance(event, UtterancesReattributed) and state.is_correcting:
        starts |= _reading(state, event.utterances[0])
    stale = [range(start, state.edges[bisect_right(state.edges, start)]) for start in sorted(starts)]
    ready = range(state.edges[-1], _ready_until(state))  # all of a meeting that was stored without tags
    return [*stale, ready] if ready else stale


def passage(state: Strides, stride: range) -> Passage:
    said, context = state.talk.utterances, _with_context(state, stride)
    before, after = said[context.start : stride.start], said[stride.stop : context.stop]
    return Passage(before, said[stride.start : stride.stop], after, dict(state.talk.speakers))


def _ready_until(state: Strides) -> int:
    """The position up to which the meeting is to be tagged."""
    if not state.is_live:
        return len(state.talk.utterances)
    words, first = state.words_before, state.edges[-1]
    if state.is_at_boundary:
        return len(state.talk.utterances) - 1
    end = max(first, bisect_right(words, words[-1] - AFTER) - 1, len(state.talk.utterances) - REPLIES)
    is_due = words[end] - words[first] >= min(STRIDE, words[first] // 2) or words[-1] - words[first] >= MOST_WAITING
    return end if is_due else first


def _with_context(state: Strides, stride: range) -> range:
    words = state.words_before
    first = max(0, bisect_right(words, words[stride.start] - BEFORE) - 1)
    return range(first, min(len(words) - 1, bisect_left(words, words[stride.stop] + AFTER)))


def _reading(state: Strides, utterance: str) -> set[int]:
    """The first positions of the strides that have read an utterance, also as context."""
    position = state.talk.positions[utterance]
    own = bisect_right(state.edges, position) - 1
    near = pairwise(state.edges[max(0, own - 2) : own + 4])
    return {start for start, end in near if position in _with_context(state, range(start, end))}
