"""The minutes agent: records decisions, tasks and questions as they come, and writes each topic up when it closes.

What lies around an utterance that a person fixes is derived again. After a recogniser's revisions, so is everything
at the meeting's end.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from minutestream.agents import edits, write_up_run
from minutestream.agents.ledger import Record, revised, with_due_date, with_edits_of
from minutestream.agents.minutes import written
from minutestream.agents.minutes.drafts.adoption import adopted
from minutestream.agents.minutes.items import derive
from minutestream.agents.minutes.topics import write_up
from minutestream.agents.notes import Notes
from minutestream.agents.review import reviewed
from minutestream.models.heads import Heads
from minutestream.schemas.corrections import Correction, ItemEdited, ItemRemoved, ItemRestored
from minutestream.schemas.drafts import MEETING, MinutesProposed
from minutestream.schemas.events import Body, Result
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.schemas.outputs import (
    ActionRecorded,
    ItemRecorded,
    ItemWithdrawn,
    Output,
    TopicClosed,
    TopicSummarised,
    TranscriptClosed,
    UtteranceEncoded,
    UtteranceRevised,
    UtterancesReattributed,
)
from minutestream.schemas.tags import SpeechTagged

AROUND = 6  # utterances on each side of a corrected one


def decide(heads: Heads, state: Notes, event: Body, *, rewrites: bool = False) -> Sequence[Result]:
    """`rewrites` starts the runs in which a chat model writes: one for each topic that closes, and one at the end."""
    outputs: Iterable[Output]
    if isinstance(event, TopicClosed):
        return _closed(heads, state, event, rewrites)
    if isinstance(event, MinutesProposed):
        outputs = adopted(heads, state, event)
    elif isinstance(event, Correction):
        outputs = changes = edits.decide(state, event)
        if isinstance(event, ItemEdited | ItemRemoved):
            outputs = [*changes, *written.overview_after(state, changes)]
    else:
        outputs = _derived(heads, state, event)
    removed = state.removed - {event.item} if isinstance(event, ItemRestored) else state.removed
    results: list[Result] = [out for out in outputs if not (isinstance(out, ItemRecorded) and out.id in removed)]
    if rewrites and isinstance(event, TranscriptClosed) and event.utterances:
        results.append(write_up_run.started(state, "rewrite", MEETING, event.utterances))
    return results


def _derived(heads: Heads, state: Notes, event: Body) -> Sequence[Output]:
    match event:
        case SpeechTagged(is_revision=False):
            return list(derive(heads, event.lines, state.ledger.copy(), state))
        case UtteranceRevised() if state.changes_words:
            return list(written.lapsed(state, state.talk.positions[event.id]))
        # The tags of a correction come before its vectors, so all is known once those are here.
        case UtteranceEncoded(is_revision=True) | UtterancesReattributed() if state.corrected is not None:
            around = range(state.corrected - AROUND, state.corrected + AROUND + 1)
            corrected = state.talk.utterances[state.corrected]
            theirs = [topic for topic in state.topics.values() if corrected in state.said_in(topic)]
            lapses = [*written.lapsed(state, state.corrected)] if isinstance(event, UtterancesReattributed) else []
            lapsed = {lapse.id for lapse in lapses}
            again: list[Record | TopicSummarised | ItemWithdrawn] = [
                *reviewed(heads, state, around),
                *_topics_again(heads, state, theirs),
            ]
            return [*lapses, *(output for output in again if output.id not in lapsed)]
        case UtterancesReattributed():
            return [*written.renamed(state), *_topics_again(heads, state, state.topics.values())]
        case TranscriptClosed() if state.has_revisions:
            everything = range(event.utterances)
            return [*reviewed(heads, state, everything), *_topics_again(heads, state, state.topics.values())]
        case MeetingDescribed():
            tasks = (item.record for item in state.ledger.of(ActionRecorded))
            return [record for task in tasks for record in revised(task, with_due_date(task, state.date))]
    return []


def _closed(heads: Heads, state: Notes, closed: TopicClosed, rewrites: bool) -> list[Result]:
    said = state.talk.utterances[closed.first_position : closed.last_position + 1]
    name = f"T{state.last_topic + 1}"  # the segmenter's own, unless a writer has made more topics than it did
    topic = write_up(heads, state, name, said, [topic.title for topic in state.topics.values()])
    results: list[Result] = [topic, *write_up_run.steps(state, said, topic, heads.encoder)]
    if rewrites and not state.is_finished and closed.reason != "end":
        results.append(write_up_run.started(state, "rewrite", topic.id))
    return results


def _topics_again(heads: Heads, state: Notes, topics: Iterable[TopicSummarised]) -> Iterator[TopicSummarised]:
    for topic in topics:
        earlier = [other.title for other in state.topics.values() if other.place < topic.place]
        again = write_up(heads, state, topic.id, state.said_in(topic), earlier)
        if topic.worded_by:
            again = written.with_wording_of(topic, again, state)
        again = replace(again, first_position=topic.first_position, last_position=topic.last_position)
        yield from revised(topic, with_edits_of(topic, again))
