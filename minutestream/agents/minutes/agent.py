"""The minutes agent: records decisions, tasks and questions as they come, and writes each topic up when it closes.

What lies around an utterance that a person fixes is derived again. After a recogniser's revisions, so is everything
at the meeting's end.
"""

from collections.abc import Iterable, Iterator, Sequence

from minutestream.agents import edits, write_up_run
from minutestream.agents.ledger import revised, with_due_date, with_edits_of
from minutestream.agents.minutes.items import derive
from minutestream.agents.minutes.topics import write_up
from minutestream.agents.notes import Notes
from minutestream.agents.review import reattributed, reviewed
from minutestream.agents.rewording import keeping_wordings, reworded
from minutestream.models.heads import Heads
from minutestream.schemas.corrections import Correction, ItemRestored
from minutestream.schemas.events import Body, Result
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.schemas.outputs import (
    ActionRecorded,
    ItemRecorded,
    Output,
    TopicClosed,
    TopicSummarised,
    TranscriptClosed,
    UtteranceEncoded,
    UtterancesReattributed,
)
from minutestream.schemas.runs import RewriteProposed
from minutestream.schemas.tags import SpeechTagged

AROUND = 6  # utterances on each side of a corrected one


def decide(heads: Heads, state: Notes, event: Body, *, rewrites: bool = False) -> Sequence[Result]:
    """`rewrites` starts a run for each closed topic, in which a chat model words it again."""
    outputs: Iterable[Output]
    if isinstance(event, TopicClosed):
        return _closed(heads, state, event, rewrites)
    if isinstance(event, RewriteProposed):
        outputs = reworded(state, event)
    elif isinstance(event, Correction):
        outputs = edits.decide(state, event)
    else:
        outputs = keeping_wordings(state, _derived(heads, state, event))
    removed = state.removed - {event.item} if isinstance(event, ItemRestored) else state.removed
    return [output for output in outputs if not (isinstance(output, ItemRecorded) and output.id in removed)]


def _derived(heads: Heads, state: Notes, event: Body) -> Sequence[Output]:
    match event:
        case SpeechTagged(is_revision=False):
            return list(derive(heads, event.lines, state.ledger.copy(), state))
        # The tags of a correction come before its vectors, so all is known once those are here.
        case UtteranceEncoded(is_revision=True) | UtterancesReattributed() if state.corrected is not None:
            around = range(state.corrected - AROUND, state.corrected + AROUND + 1)
            corrected = state.talk.utterances[state.corrected]
            theirs = [topic for topic in state.topics.values() if corrected in state.said_in(topic)]
            return [*reviewed(heads, state, around), *_topics_again(heads, state, theirs)]
        case UtterancesReattributed():
            return [*reattributed(state), *_topics_again(heads, state, state.topics.values())]
        case TranscriptClosed() if state.has_revisions:
            everything = range(event.utterances)
            return [*reviewed(heads, state, everything), *_topics_again(heads, state, state.topics.values())]
        case MeetingDescribed():
            tasks = (item.record for item in state.ledger.of(ActionRecorded))
            return [record for task in tasks for record in revised(task, with_due_date(task, state.date))]
    return []


def _closed(heads: Heads, state: Notes, closed: TopicClosed, rewrites: bool) -> list[Result]:
    said = state.talk.utterances[closed.first_position : closed.last_position + 1]
    topic = write_up(heads, state, closed.id, said, [topic.title for topic in state.topics.values()])
    rewrite = [write_up_run.started(state, "rewrite", topic.id)] * rewrites
    return [topic, *write_up_run.steps(state, said, topic, heads.encoder), *rewrite]


def _topics_again(heads: Heads, state: Notes, topics: Iterable[TopicSummarised]) -> Iterator[TopicSummarised]:
    for topic in topics:
        earlier = list(state.topics.values())[: list(state.topics).index(topic.id)]
        again = write_up(heads, state, topic.id, state.said_in(topic), [other.title for other in earlier])
        yield from revised(topic, with_edits_of(topic, again))
