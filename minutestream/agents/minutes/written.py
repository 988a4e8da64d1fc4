"""What a chat model or an import wrote follows later corrections: it takes a new name, and lapses with its evidence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from minutestream.agents.ledger import Record, revised
from minutestream.agents.notes import Notes
from minutestream.agents.review import attributed
from minutestream.language.text import join
from minutestream.language.vocabulary import content_words
from minutestream.schemas.outputs import (
    ActionRecorded,
    ItemWithdrawn,
    Output,
    OverviewRecorded,
    Point,
    QuestionRecorded,
    SuggestionRecorded,
    TopicSummarised,
)

Entry = Record | TopicSummarised | OverviewRecorded

CORRECTED = "the words that it cites were corrected"


def lapsed(state: Notes, position: int) -> Iterator[Entry | ItemWithdrawn]:
    """What cites the utterance may now be false. A decision or a task becomes a suggestion, and the rest goes."""

    def cites(evidence: Iterable[str]) -> bool:
        return any(said.position == position for said in state.cited(evidence))

    numbering = state.ledger.copy()
    for record in (item.record for name, item in state.ledger.items.items() if name not in state.removed):
        if isinstance(record, SuggestionRecorded) or record.edited:
            continue
        if cites(record.evidence) and state.is_written(record):
            yield withdrawal(record)
            if not isinstance(record, QuestionRecorded):
                numbering.put(state.item_of(suggestion := _suggested(numbering.next_id(SuggestionRecorded), record)))
                yield suggestion
    for topic in state.topics.values():
        is_whole = not topic.points and position in state.span_of(topic)
        is_cited = any(cites(point.evidence) for point in topic.points)
        if topic.worded_by and "summary" not in topic.edited and (is_whole or is_cited):
            yield from revised(topic, with_points(topic, [p for p in topic.points if not cites(p.evidence)]))
    if (overview := state.overview) and not overview.edited and cites(overview.evidence):
        yield from revised(overview, replace(overview, text="", evidence=()))


def overview_after(state: Notes, changes: Iterable[Output]) -> Iterator[Output]:
    """It goes when a person takes an item away that it rests on, or changes an owner or a deadline that it gives."""
    if not (overview := state.overview) or overview.edited:
        return
    for change in changes:
        if isinstance(change, ItemWithdrawn | ActionRecorded) and change.id in state.ledger.items:
            before = state.ledger.items[change.id].record
            former = [getattr(before, name, None) for name in ("owner", "due_text")]
            kept = [getattr(change, name, None) for name in ("owner", "due_text")]
            is_outdated = any(words and words not in kept and words in overview.text for words in former)
            if (isinstance(change, ItemWithdrawn) or is_outdated) and set(before.evidence) & set(overview.evidence):
                yield from revised(overview, replace(overview, text="", evidence=()))
                return


def renamed(state: Notes) -> Iterator[Output]:
    """Another name for a speaker changes nothing of what was said, so no item comes or goes."""
    for before in (item.record for item in state.ledger.items.values()):
        is_written = getattr(before, "worded_by", None) and "text" not in before.edited
        record = replace(before, text=_with_new_name(state, before.text)) if is_written else before
        yield from revised(before, attributed(record, state))
    if (overview := state.overview) and not overview.edited:
        yield from revised(overview, replace(overview, text=_with_new_name(state, overview.text)))


def with_wording_of(written: TopicSummarised, derived: TopicSummarised, state: Notes) -> TopicSummarised:
    """The topic as the tagger would now have it, in the writer's words and with the speakers' present names."""
    points = tuple(
        Point(_with_new_name(state, point.text), state.cited(point.evidence)[0].speaker, point.evidence)
        for point in written.points
    )
    title, summary = (_with_new_name(state, text) for text in (written.title, written.summary))
    return replace(
        derived, title=title, summary=summary, points=points, evidence=written.evidence, worded_by=written.worded_by
    )


def with_points(topic: TopicSummarised, points: Sequence[Point]) -> TopicSummarised:
    evidence = tuple(dict.fromkeys(point.evidence[0] for point in points)) or (topic.first,)
    return replace(topic, points=tuple(points), summary=join(point.text for point in points), evidence=evidence)


def withdrawal(record: Record) -> SuggestionRecorded | ItemWithdrawn:
    if isinstance(record, SuggestionRecorded):
        return replace(record, revision=record.revision + 1, status="withdrawn")
    return ItemWithdrawn(record.id, record.revision + 1, is_by_hand=False)


def _suggested(name: str, record: Record) -> SuggestionRecorded:
    source = (record.speaker, record.start, record.evidence)
    if isinstance(record, ActionRecorded):
        return SuggestionRecorded(
            name, 1, "task", record.text, 1.0, record.owner, record.due_text, *source, reason=CORRECTED
        )
    return SuggestionRecorded(name, 1, "decision", record.text, 1.0, None, None, *source, reason=CORRECTED)


def _with_new_name(state: Notes, text: str) -> str:
    """The present names are looked for too, so that "Ana Ruiz" does not become "Ana Ruiz Ruiz"."""
    speakers = state.talk.speakers
    # A label such as "A" or "2" is also a word or a number.
    distinct = [name for name in speakers if len(name) > 1 and not name.isdecimal() and content_words(name)]
    if all(name == speakers[name] for name in distinct):
        return text
    names = "|".join(map(re.escape, sorted(distinct, key=len, reverse=True)))
    return re.sub(rf"(?<![A-Za-z0-9])(?:{names})(?![A-Za-z0-9])", lambda found: speakers[found[0]], text)
