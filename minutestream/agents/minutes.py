"""The minutes agent: records decisions, tasks and questions as they come, and writes each topic up when it closes.

A sentence is judged once REACH more have followed it, since the reply decides what a request or proposal was.
What lies around an utterance that a person fixes is derived again, and so is everything at the meeting's end.
"""

from collections.abc import Iterable, Iterator, Sequence

from minutestream.agents import edits
from minutestream.agents.items import derive
from minutestream.agents.ledger import revised, with_due_date, with_edits_of
from minutestream.agents.notes import Notes
from minutestream.agents.review import reattributed, reviewed
from minutestream.agents.titling import Before
from minutestream.agents.write_up import write_up
from minutestream.models.heads import Heads
from minutestream.models.network import CONTEXT
from minutestream.models.titles import EARLIER
from minutestream.schemas.corrections import Correction
from minutestream.schemas.events import Body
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


def decide(heads: Heads, state: Notes, event: Body) -> Sequence[Output]:
    outputs = _outputs(heads, state, event)
    return [output for output in outputs if not (isinstance(output, ItemRecorded) and output.id in state.removed)]


def _outputs(heads: Heads, state: Notes, event: Body) -> Sequence[Output]:
    match event:
        case UtteranceEncoded(is_revision=False) if state.ripe:
            return list(derive(heads, state.recent, state.ripe, state.ledger.copy(), state))
        # A recogniser's late finals wait for the end: deriving all again for each would take quadratic time.
        case UtteranceEncoded(is_revision=True) | UtterancesReattributed() if state.corrected is not None:
            around = range(state.corrected - CONTEXT, state.corrected + CONTEXT + 1)
            theirs = [topic for topic in state.topics.values() if state.corrected in _positions(state, topic)]
            return [*reviewed(heads, state, around), *_topics_again(heads, state, theirs)]
        case UtterancesReattributed():
            return [*reattributed(state), *_topics_again(heads, state, state.topics.values())]
        case TranscriptClosed():
            everything = range(event.utterances)
            topics = state.topics.values() if state.has_revisions else ()
            return [*reviewed(heads, state, everything), *_topics_again(heads, state, topics)]
        case TopicClosed():
            titles = [topic.title for topic in state.topics.values()]
            return [_written_up(heads, state, event.id, range(event.first_position, event.last_position + 1), titles)]
        case MeetingDescribed():
            tasks = (item.record for item in state.ledger.of(ActionRecorded))
            return [record for task in tasks for record in revised(task, with_due_date(task, state.date))]
    return edits.decide(state, event) if isinstance(event, Correction) else []


def _topics_again(heads: Heads, state: Notes, topics: Iterable[TopicSummarised]) -> Iterator[TopicSummarised]:
    for topic in topics:
        earlier = list(state.topics.values())[: list(state.topics).index(topic.id)]
        again = _written_up(heads, state, topic.id, _positions(state, topic), [other.title for other in earlier])
        yield from revised(topic, with_edits_of(topic, again))


def _positions(state: Notes, topic: TopicSummarised) -> range:
    first, last = state.cited([topic.first, topic.last])
    return range(first.position, last.position + 1)


def _written_up(heads: Heads, state: Notes, topic_id: str, positions: range, titles: list[str]) -> TopicSummarised:
    said = state.talk.utterances[positions.start : positions.stop]
    earlier = state.talk.sentences(state.talk.utterances[max(0, positions.start - EARLIER) : positions.start])
    before = Before(titles, earlier[-EARLIER:])
    return write_up(heads, topic_id, said, state.talk.sentences(said), state.setting, before)
