"""The transcript agent: words, phrases, drafts and finals become utterances, in the order they were spoken.

A line waits a little before it is recorded, so that a late one can slip in ahead of it, a draft can be
replaced, and the rest of its sentence can arrive.
"""

from dataclasses import dataclass, field, replace

from minutestream.agents.assembly import Waiting, next_utterance
from minutestream.agents.clock import Clock
from minutestream.errors import InputError
from minutestream.language.names import Names
from minutestream.language.text import count_words, join, tokens
from minutestream.schemas.corrections import SpeakerRenamed, UtteranceCorrected
from minutestream.schemas.events import Body
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.outputs import (
    Output,
    TranscriptClosed,
    UtteranceRecorded,
    UtteranceRevised,
    UtterancesReattributed,
)
from minutestream.schemas.recognisers import FallbackChanged

RETIMING = 1.0  # seconds by which a line's start may move when it is sent again


@dataclass
class Transcript:
    lines: dict[str, SpeechReceived] = field(default_factory=dict)  # each as it stands, by line id
    waiting: list[Waiting] = field(default_factory=list)  # in speaking order
    recorded: dict[str, UtteranceRecorded] = field(default_factory=dict)  # each as it stands, by the id of any line
    corrected: set[str] = field(default_factory=set)  # lines in which a person's word stands over the recogniser's
    names: Names = field(default_factory=Names)
    clock: Clock = field(default_factory=Clock)
    hurries: bool = False  # the finals are late, so drafts do not wait for them
    recorded_until: float = 0.0
    utterances: int = 0
    is_open: bool = True


def evolve(state: Transcript, event: Body) -> Transcript:
    state.names.take(event)
    match event:
        case SpeechReceived():
            state.is_open = True
            _receive(state, event)
        case UtteranceRecorded():
            state.waiting = [line for line in state.waiting if line.id not in event.lines]
            state.recorded_until = event.start or state.recorded_until
            state.utterances += 1
            state.recorded |= dict.fromkeys(event.lines, event)
        case UtteranceRevised():
            _change(state, state.recorded[event.id].after(event))
        case UtterancesReattributed():
            for name in event.utterances:
                _change(state, replace(state.recorded[name], speaker=event.speaker))
        case UtteranceCorrected():
            state.corrected.add(event.utterance)
        case FallbackChanged():
            state.hurries = event.fallback == "drafts"
        case TranscriptClosed():
            state.is_open = False
    return state


def decide(state: Transcript, event: Body) -> list[Output]:
    match event:
        case SpeechReceived():
            return [*_revisions(state, event.line_id), *_record(state, ending=False)]
        case MeetingEnded() if state.is_open:
            rest = _record(state, ending=True)
            return [*rest, TranscriptClosed(state.utterances + len(rest))]
        case SpeakerRenamed():
            theirs = (u.id for u in state.recorded.values() if _is_renamed(state, u))
            return [UtterancesReattributed(ids, event.name)] if (ids := tuple(dict.fromkeys(theirs))) else []
        case UtteranceCorrected():
            return _corrected(state, event)
    return []


def _is_renamed(state: Transcript, utterance: UtteranceRecorded) -> bool:
    former, sources, is_split = state.names.latest
    source = state.names.source_of(utterance.lines, state.lines[utterance.id].speaker)
    return utterance.speaker == former and (source in sources or not is_split)


def same_words(one: SpeechReceived, other: SpeechReceived) -> bool:
    return tokens(one.text) == tokens(other.text)


def _same_moment(one: SpeechReceived, other: SpeechReceived) -> bool:
    return one.start is None or other.start is None or abs(one.start - other.start) <= RETIMING


def _receive(state: Transcript, speech: SpeechReceived) -> None:
    original_id, copies = speech.id, 1
    while (known := state.lines.get(speech.line_id)) and known.final:
        if not speech.final:
            return  # a draft that its own final overtook
        if same_words(known, speech) and _same_moment(known, speech):
            break
        copies += 1  # an id used again for other speech: keep both
        speech = replace(speech, id=f"{original_id}~{copies}")

    arrival = len(state.lines)
    state.lines[speech.line_id] = speech
    if known is None:
        _queue(state, _on_meeting_clock(state, speech, arrival))
    for place, line in enumerate(state.waiting if known else ()):
        if line.id == speech.line_id:
            state.waiting[place] = _on_meeting_clock(state, speech, line.arrival, draft=line)


def _on_meeting_clock(state: Transcript, speech: SpeechReceived, arrival: int, draft: Waiting | None = None) -> Waiting:
    start, end = (draft.start, draft.end) if draft else (None, None)
    if speech.start is not None:
        state.clock.take(speech)
        start, end = state.clock.times_of(speech)
    speaker = speech.speaker or (draft.speaker if draft else None)
    words = count_words(speech.text)
    return Waiting(speech.line_id, speech.source, speaker, speech.text, words, start, end, speech.final, arrival)


def _queue(state: Transcript, line: Waiting) -> None:
    """Put a line ahead of later speech. One that is too late for that stays where it arrived."""
    place = len(state.waiting)
    if line.start is not None and line.start >= state.recorded_until:
        for index, other in reversed(list(enumerate(state.waiting))):
            if other.speaker != line.speaker and other.overlaps(line) and not _has_later_line(state, line):
                place = len(state.waiting)  # crosstalk has no true order, so the other's turn is left whole
                break
            if other.start is None or other.start <= line.start:
                break
            place = index
    state.waiting.insert(place, line)


def _has_later_line(state: Transcript, line: Waiting) -> bool:
    own = (other for other in state.waiting if (other.source, other.speaker) == (line.source, line.speaker))
    return any((other.start or 0.0) > (line.start or 0.0) for other in own)


def _revisions(state: Transcript, line_id: str) -> list[UtteranceRevised]:
    line, known = state.lines[line_id], state.recorded.get(line_id)
    if known is None or len(known.lines) > 1 or line_id in state.corrected:
        return []
    now = (state.names.of(line.speaker) or known.speaker, line.text, not line.final)
    return [] if now == (known.speaker, known.text, known.provisional) else [UtteranceRevised(line_id, *now)]


def _corrected(state: Transcript, correction: UtteranceCorrected) -> list[Output]:
    if not (known := state.recorded.get(correction.utterance)):
        if correction.utterance in state.lines:
            raise InputError(f"line {correction.utterance} may still change. Correct it when more has been said.")
        raise InputError(f"the meeting has no utterance {correction.utterance!r}.")
    if correction.text and correction.text != known.text:
        return [UtteranceRevised(known.id, correction.speaker or known.speaker, correction.text)]
    if correction.speaker and correction.speaker != known.speaker:
        return [UtterancesReattributed((known.id,), correction.speaker)]
    return []


def _change(state: Transcript, utterance: UtteranceRecorded) -> None:
    state.recorded |= dict.fromkeys(utterance.lines, utterance)


def _record(state: Transcript, *, ending: bool) -> list[UtteranceRecorded]:
    waiting = state.waiting
    recorded: list[UtteranceRecorded] = []
    while lines := next_utterance(waiting, ending=ending, hurries=state.hurries):
        due = len(state.lines) - len(waiting)  # the arrival that is next if nothing was reordered
        waiting = [line for line in waiting if line not in lines]
        in_turn = [line.arrival for line in lines] == list(range(due, due + len(lines)))
        recorded.append(
            UtteranceRecorded(
                id=lines[0].id,
                position=state.utterances + len(recorded),
                speaker=state.names.of(lines[0].speaker),
                text=join(line.text for line in lines),
                start=lines[0].start,
                end=lines[-1].end,
                lines=tuple(line.id for line in lines),
                out_of_turn=not in_turn or any(line.arrival < due for line in waiting),
                provisional=not lines[0].final,
            )
        )
    return recorded
