"""Derive all items again, and say how they differ from those that are published. Ids and people's edits are kept."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from minutestream.agents.ledger import Ledger, Record, revised, with_edits_of
from minutestream.agents.minutes.items import derive
from minutestream.agents.notes import Notes
from minutestream.language.vocabulary import content_words
from minutestream.models.heads import Heads
from minutestream.schemas.outputs import DecisionRecorded, ItemWithdrawn, SuggestionRecorded


def reviewed(heads: Heads, state: Notes, positions: range) -> Iterator[Record | ItemWithdrawn]:
    """Only the tagger's items that rest on these utterances change, and the decisions that those replaced."""
    ledger = Ledger()
    found = {record.id: record for tags in state.tags for record in derive(heads, tags.lines, ledger, state)}
    found = {name: record for name, record in found.items() if not state.is_written(record)}
    known = {name: item.record for name, item in state.ledger.items.items() if not state.is_written(item.record)}
    for written in (item.record for name, item in state.ledger.items.items() if name not in known):
        yield from revised(written, attributed(written, state))
    ids, numbering = _kept_ids(list(found.values()), list(known.values())), state.ledger.copy()
    touched = _resting_on(positions, known, state)
    fresh = _resting_on(positions, found, state) | {name for name in ids if ids[name] in touched}
    for record in (record for record in found.values() if record.id in fresh - ids.keys()):
        ids[record.id] = numbering.next_id(type(record))
        numbering.counts[type(record)] += 1

    for record in (record for record in found.values() if record.id in fresh):
        name = ids[record.id]
        if isinstance(record, DecisionRecorded) and record.replaced_by:
            record = _pointing_at(ids.get(record.replaced_by), record, state)
        if before := known.get(name):
            yield from revised(before, with_edits_of(before, record))
        else:
            yield replace(record, id=name, revision=1)
    for before in (known[name] for name in known if name in touched - set(ids.values()) - state.removed):
        if before.edited:
            yield from revised(before, attributed(before, state))
        elif isinstance(before, SuggestionRecorded):
            yield from revised(before, replace(before, status="withdrawn"))
        else:
            yield ItemWithdrawn(before.id, before.revision + 1, is_by_hand=False)


def _resting_on(positions: range, records: Mapping[str, Record], state: Notes) -> set[str]:
    names = {
        name for name, record in records.items() if any(u.position in positions for u in state.cited(record.evidence))
    }
    return names | {name for name, record in records.items() if getattr(record, "replaced_by", None) in names}


def _kept_ids(found: list[Record], known: list[Record]) -> dict[str, str]:
    """An item is the published one whose evidence it shares, the closest pairs first."""
    pairs = [
        (new, old)
        for new in found
        for old in known
        if type(new) is type(old) and not set(new.evidence).isdisjoint(old.evidence)
    ]
    ids: dict[str, str] = {}
    for new, old in sorted(pairs, key=lambda pair: _closeness(*pair), reverse=True):
        if new.id not in ids and old.id not in ids.values():
            ids[new.id] = old.id
    return ids


def _closeness(new: Record, old: Record) -> tuple[bool, bool, int]:
    return (
        new.evidence[0] == old.evidence[0],
        new.text == old.text,
        len(content_words(new.text) & content_words(old.text)),
    )


def _pointing_at(successor: str | None, decision: DecisionRecorded, state: Notes) -> DecisionRecorded:
    """Where a person has removed the decision that replaced it, it stands again."""
    if successor is None or successor in state.removed:
        return replace(decision, status="standing", replaced_by=None)
    return replace(decision, replaced_by=successor)


def attributed(record: Record, state: Notes) -> Record:
    return next((replace(record, speaker=said.speaker) for said in state.cited(record.evidence)), record)
