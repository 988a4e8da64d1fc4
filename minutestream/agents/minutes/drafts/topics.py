"""A draft's topics: their boundaries, their ids and their points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from minutestream.agents.ledger import revised, with_edits_of
from minutestream.agents.minutes.topics import write_up
from minutestream.agents.minutes.written import with_points
from minutestream.agents.notes import Notes
from minutestream.models.heads import Heads
from minutestream.schemas.drafts import DraftEntry
from minutestream.schemas.outputs import (
    ItemWithdrawn,
    Output,
    Point,
    TopicSummarised,
)


class _Section(NamedTuple):
    start: int
    heading: DraftEntry
    lines: list[DraftEntry]


def adopted_topics(
    heads: Heads, state: Notes, writer: str, whole: range, entries: Sequence[DraftEntry]
) -> Iterator[Output]:
    """The draft's boundaries hold, except within a topic that a person has edited."""
    sections = _sections(state, whole, entries)
    known = {name: span for name, topic in state.topics.items() if (span := state.span_of(topic)).start in whole}
    edited = [span for name, span in known.items() if state.topics[name].edited]
    cuts = {section.start for section in sections if not any(section.start in span for span in edited)}
    cuts |= {whole.start, whole.stop, *(edge for span in edited for edge in (span.start, span.stop))}
    spans = [range(*edges) for edges in pairwise(sorted(cuts))]
    ids, number = _kept_ids(spans, known), state.last_topic
    ends = [*(section.start for section in sections[1:]), whole.stop]
    for span in spans:
        if span not in ids:
            ids[span] = f"T{(number := number + 1)}"
        topic = write_up(heads, state, ids[span], state.talk.utterances[span.start : span.stop], [])
        heading = next(section.heading for section in reversed(sections) if section.start <= span.start)
        lines = [
            line
            for section, end in zip(sections, ends, strict=True)
            for line in section.lines
            if min(max(state.cited(line.evidence)[0].position, section.start), end - 1) in span
        ]
        topic = _worded(state, replace(topic, worded_by=writer), heading, lines)
        before = state.topics.get(topic.id)
        yield from revised(before, with_edits_of(before, topic)) if before else [topic]
    for name in (name for name in known if name not in ids.values()):
        yield ItemWithdrawn(name, state.topics[name].revision + 1, is_by_hand=False)


def _sections(state: Notes, whole: range, entries: Sequence[DraftEntry]) -> list[_Section]:
    """In the order spoken, from the first utterance on. A topic with no start of its own joins the one before."""
    sections: dict[int, _Section] = {}
    section = None
    for entry in entries:
        if entry.kind == "topic" and (entry.evidence or section is None):
            start = next((said.position for said in state.cited(entry.evidence)), whole.start)
            section = sections.setdefault(start, _Section(start, entry, []))
        elif entry.kind in ("point", "summary") and section and not entry.doubt:
            section.lines.append(entry)
    first, *rest = (sections[start] for start in sorted(sections))
    return [first._replace(start=whole.start), *rest]


def _kept_ids(spans: Sequence[range], known: dict[str, range]) -> dict[range, str]:
    """A topic is the known one with which it shares most utterances."""
    pairs = [(min(a.stop, b.stop) - max(a.start, b.start), a, name) for a in spans for name, b in known.items()]
    ids: dict[range, str] = {}
    for shared, span, name in sorted(pairs, key=lambda pair: -pair[0]):
        if shared > 0 and span not in ids and name not in ids.values():
            ids[span] = name
    return ids


def _worded(state: Notes, topic: TopicSummarised, heading: DraftEntry, lines: Sequence[DraftEntry]) -> TopicSummarised:
    points = [Point(line.text, state.cited(line.evidence)[0].speaker, line.evidence) for line in lines]
    topic = with_points(replace(topic, title=topic.title if heading.doubt else heading.text or topic.title), points)
    return replace(topic, points=()) if any(line.kind == "summary" for line in lines) else topic
