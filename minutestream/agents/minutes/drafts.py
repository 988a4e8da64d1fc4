"""Take a checked draft into the minutes. Ids are kept, and what a person has set, added or removed stands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from minutestream.agents.ledger import Ledger, Record, revised, with_due_date, with_edits_of
from minutestream.agents.minutes.topics import write_up
from minutestream.agents.minutes.written import with_points, withdrawal
from minutestream.agents.notes import Notes
from minutestream.agents.talk import digest_of
from minutestream.language.text import join
from minutestream.language.vocabulary import overlap
from minutestream.models.heads import Heads
from minutestream.privacy.masking import masked_kinds, restore
from minutestream.schemas.drafts import DraftEntry, MinutesProposed
from minutestream.schemas.outputs import (
    OVERVIEW,
    ActionRecorded,
    DecisionRecorded,
    ItemWithdrawn,
    Output,
    OverviewRecorded,
    Point,
    QuestionRecorded,
    SuggestionRecorded,
    TopicSummarised,
)

HELD_BACK = 0.5  # the likelihood of a suggestion that failed a check
# The share of words from which an entry is a known item: wherever it is cited, and within NEAR utterances of it.
SAME_WORDS, NEAR_WORDS, NEAR = 0.7, 0.35, 3

_TYPES: dict[str, type[Record]] = {"decision": DecisionRecorded, "task": ActionRecorded, "question": QuestionRecorded}


def adopted(heads: Heads, state: Notes, proposal: MinutesProposed) -> Iterator[Output]:
    """Nothing, if the speech was corrected meanwhile, or a topic's draft comes after that of the whole meeting."""
    span = range(proposal.first_position, proposal.last_position + 1)
    is_late = proposal.topic and state.overview and span.start <= state.overview.last_position
    if is_late or digest_of(state.talk.utterances[span.start : span.stop]) != proposal.basis:
        return
    entries = [_unmasked(state, entry) for entry in proposal.entries]
    yield from _items(state, proposal, span, entries)
    if any(entry.kind == "topic" for entry in entries):
        yield from _topics(heads, state, proposal.writer, span, entries)
    if proposal.topic is None:
        yield from _overview(state, proposal, [e for e in entries if e.kind == "overview" and not e.doubt])


def _unmasked(state: Notes, entry: DraftEntry) -> DraftEntry:
    """A writer sees "[email]". Readers of the minutes may read the transcript, and so get the address."""
    if not masked_kinds(f"{entry.text} {entry.owner}"):
        return entry
    originals = [text for said in state.cited(entry.evidence) for text in (said.text, said.speaker or "")]
    return replace(entry, text=restore(entry.text, originals), owner=entry.owner and restore(entry.owner, originals))


def _overview(state: Notes, proposal: MinutesProposed, sentences: Sequence[DraftEntry]) -> Iterator[Output]:
    overview = OverviewRecorded(
        id=OVERVIEW,
        revision=1,
        text=join(sentence.text for sentence in sentences),
        evidence=tuple(dict.fromkeys(line for sentence in sentences for line in sentence.evidence)),
        language="zh" if proposal.language == "zh" else "en",
        last_position=proposal.last_position,
        worded_by=proposal.writer,
    )
    yield from revised(state.overview, with_edits_of(state.overview, overview)) if state.overview else [overview]


def _items(state: Notes, proposal: MinutesProposed, span: range, draft: Sequence[DraftEntry]) -> Iterator[Output]:
    entries = [e for e in draft if e.kind in _TYPES and e.evidence and not (e.doubt and e.kind == "question")]
    records = [item.record for item in state.ledger.items.values()]
    records = [r for r in records if not isinstance(r, SuggestionRecorded) or r.status in ("open", "dismissed")]
    persons = [record for record in records if record.edited or record.id in state.removed]
    named = {*proposal.withdrawn, *(entry.id for entry in entries if not entry.doubt)}
    replaceable = {
        record.id: record
        for record in records
        if record not in persons and (record.id in named or state.cited(record.evidence)[0].position in span)
    }
    matches = _matches(state, entries, persons, {})
    matches = _matches(state, entries, list(replaceable.values()), matches)
    numbering = state.ledger.copy()
    for place, entry in enumerate(entries):
        record, before = _record(state, numbering, entry, proposal.writer), matches.get(place)
        is_dismissed = isinstance(before, SuggestionRecorded) and before.status == "dismissed"
        if before and type(before) is type(record) and not is_dismissed:
            replaceable.pop(before.id, None)
            yield from revised(before, with_edits_of(before, record))
        elif before not in persons:
            numbering.put(state.item_of(record))
            yield record
    yield from map(withdrawal, replaceable.values())


def _matches(
    state: Notes, entries: Sequence[DraftEntry], records: Sequence[Record], matches: dict[int, Record]
) -> dict[int, Record]:
    """More pairs of an entry's place and the item that it is, the likest first."""
    pairs = [
        (likeness, place, record)
        for place, entry in enumerate(entries)
        for record in records
        if (likeness := _likeness(state, entry, record))
    ]
    matches = dict(matches)
    for _, place, record in sorted(pairs, key=lambda pair: -pair[0]):
        if place not in matches and record not in matches.values():
            matches[place] = record
    return matches


def _likeness(state: Notes, entry: DraftEntry, record: Record) -> float:
    shared = overlap(entry.text, record.text)
    theirs = [said.position for said in state.cited(record.evidence)]
    distance = min((abs(said.position - other) for said in state.cited(entry.evidence) for other in theirs), default=99)
    is_same_kind = type(record) is _TYPES[entry.kind]
    is_same_line = record.evidence[:1] == entry.evidence[:1] and (is_same_kind or shared > 0)
    is_other_work = None not in (entry.owner, owner := getattr(record, "owner", None)) and entry.owner != owner
    is_alike = shared >= (NEAR_WORDS if distance <= NEAR else SAME_WORDS) and not is_other_work
    # An import's ids may come from another store, so one alone does not put a person's edits on other words.
    is_named = entry.id == record.id and (distance == 0 or shared > 0 or not record.edited)
    if not (is_named or is_same_line or is_alike):
        return 0.0
    return 4 * is_named + is_same_kind + is_same_line / 2 + 2 * shared


def _record(state: Notes, numbering: Ledger, entry: DraftEntry, writer: str) -> Record:
    said = state.cited(entry.evidence)[0]
    source = (said.speaker, said.start, entry.evidence)
    name = numbering.next_id(SuggestionRecorded if entry.doubt else _TYPES[entry.kind])
    if entry.doubt:
        return SuggestionRecorded(
            *(name, 1, "task" if entry.kind == "task" else "decision", entry.text, HELD_BACK),
            *(entry.owner, entry.due_text, *source),
            reason=entry.doubt,
        )
    if entry.kind == "question":
        return QuestionRecorded(name, 1, entry.text, *source, worded_by=writer)
    if entry.kind == "decision":
        decision = DecisionRecorded(name, 1, entry.text, "standing", *source, worded_by=writer)
        return replace(decision, status="superseded") if entry.status == "superseded" else decision
    task = ActionRecorded(name, 1, entry.text, entry.owner, None, entry.due_text, *source, worded_by=writer)
    return with_due_date(replace(task, status="done") if entry.status == "done" else task, state.date)


class _Section(NamedTuple):
    start: int
    heading: DraftEntry
    lines: list[DraftEntry]


def _topics(heads: Heads, state: Notes, writer: str, whole: range, entries: Sequence[DraftEntry]) -> Iterator[Output]:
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
