"""A draft's decisions, tasks and questions: which known item each is, and which known items go."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from minutestream.agents.ledger import Ledger, Record, revised, with_due_date, with_edits_of
from minutestream.agents.minutes.written import withdrawal
from minutestream.agents.notes import Notes
from minutestream.language.text import language_of
from minutestream.language.vocabulary import overlap
from minutestream.schemas.drafts import DraftEntry, MinutesProposed
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    Output,
    QuestionRecorded,
    SuggestionRecorded,
)

HELD_BACK = 0.5  # the likelihood of a suggestion that failed a check
# The share of words from which an entry is a known item: wherever it is cited, and within NEAR utterances of it.
SAME_WORDS, NEAR_WORDS, NEAR = 0.7, 0.35, 3

_TYPES: dict[str, type[Record]] = {"decision": DecisionRecorded, "task": ActionRecorded, "question": QuestionRecorded}


def adopted_items(
    state: Notes, proposal: MinutesProposed, span: range, draft: Sequence[DraftEntry]
) -> Iterator[Output]:
    entries = [e for e in draft if e.kind in _TYPES and e.evidence and not (e.doubt and e.kind == "question")]
    records = [item.record for item in state.ledger.items.values()]
    records = [r for r in records if not isinstance(r, SuggestionRecorded) or r.status in ("open", "dismissed")]
    persons = {record.id: record for record in records if record.edited or record.id in state.removed}
    named = {*proposal.withdrawn, *(entry.id for entry in entries if not entry.doubt)}
    replaceable = {
        record.id: record
        for record in records
        if record.id not in persons and (record.id in named or state.cited(record.evidence)[0].position in span)
    }
    matches = _matches(state, entries, list(persons.values()), {})
    matches = _matches(state, entries, list(replaceable.values()), matches)
    numbering = state.ledger.copy()
    for place, entry in enumerate(entries):
        record, before = _record(state, numbering, entry, proposal.writer), matches.get(place)
        is_dismissed = isinstance(before, SuggestionRecorded) and before.status == "dismissed"
        if before and type(before) is type(record) and not is_dismissed:
            replaceable.pop(before.id, None)
            yield from revised(before, with_edits_of(before, record))
        elif not (before and before.id in persons):
            numbering.put(state.item_of(record))
            yield record
    yield from map(withdrawal, replaceable.values())


class _Cited(NamedTuple):
    """An entry or a record, with the positions of its evidence."""

    text: str
    owner: str | None
    positions: list[int]


def _matches(
    state: Notes, entries: Sequence[DraftEntry], records: Sequence[Record], matches: dict[int, Record]
) -> dict[int, Record]:
    """More pairs of an entry's place and the item that it is, the likest first."""

    def cited(line: DraftEntry | Record) -> _Cited:
        return _Cited(line.text, getattr(line, "owner", None), [said.position for said in state.cited(line.evidence)])

    known = [(record, cited(record), bool(record.edited) or record.id in state.removed) for record in records]
    pairs = [
        (likeness, place, record)
        for place, (entry, ours) in enumerate(zip(entries, map(cited, entries), strict=True))
        for record, theirs, is_persons in known
        if (likeness := _likeness(entry, ours, record, theirs, is_persons=is_persons))
    ]
    matches, taken = dict(matches), set[str]()
    for _, place, record in sorted(pairs, key=lambda pair: -pair[0]):
        if place not in matches and record.id not in taken:
            matches[place] = record
            taken.add(record.id)
    return matches


def _likeness(entry: DraftEntry, ours: _Cited, record: Record, theirs: _Cited, *, is_persons: bool) -> float:
    """0 for another item."""
    shared, is_same_kind = overlap(ours.text, theirs.text), type(record) is _TYPES[entry.kind]
    is_same_line, is_named = ours.positions[:1] == theirs.positions[:1], entry.id == record.id
    if not (is_same_line or is_named or shared >= NEAR_WORDS):
        return 0.0
    is_near = any(abs(one - other) <= NEAR for one in ours.positions for other in theirs.positions)
    # A wrong owner is often the very reason why a person changed or removed an item.
    is_other_work = None not in (ours.owner, theirs.owner) and ours.owner != theirs.owner
    is_alike = shared >= (NEAR_WORDS if is_near else SAME_WORDS) and (not is_other_work or (is_persons and is_near))
    # One line can state two items, and an import's ids may be another store's. So what a person did passes to other
    # words only where the words can show nothing: the person's own, or a translation.
    may_differ = not is_persons or "text" in record.edited or language_of(ours.text) != language_of(theirs.text)
    if is_alike or ((is_named or is_same_line) and (shared > 0 or (may_differ and is_same_kind))):
        return 4 * is_named + is_same_kind + is_same_line / 2 + 2 * shared
    return 0.0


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
