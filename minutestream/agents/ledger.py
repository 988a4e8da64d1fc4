"""A meeting's decisions, tasks, questions and suggestions, and how each moves from one revision to the next."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar, cast

from minutestream.language.deadlines import resolve
from minutestream.models.sentence import Sentence
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemRecorded,
    OverviewRecorded,
    QuestionRecorded,
    SuggestionRecorded,
    TopicSummarised,
)

LETTERS = {DecisionRecorded: "D", ActionRecorded: "A", QuestionRecorded: "Q", SuggestionRecorded: "S"}

Record = ItemRecorded | SuggestionRecorded
Kind = TypeVar("Kind", bound=Record, covariant=True)
Entry = TypeVar("Entry", bound=Record | TopicSummarised | OverviewRecorded)


@dataclass(frozen=True)
class Item(Generic[Kind]):
    record: Kind
    sentences: tuple[Sentence, ...]  # one of each utterance that it cites
    lead: tuple[Sentence, ...]  # just before it was first stated


@dataclass
class Ledger:
    items: dict[str, Item[Record]] = field(default_factory=dict)
    counts: Counter[type] = field(default_factory=Counter)  # of ids given out, so that none is used twice

    def copy(self) -> "Ledger":
        return Ledger(dict(self.items), Counter(self.counts))

    def next_id(self, kind: type[Record]) -> str:
        return f"{LETTERS[kind]}{self.counts[kind] + 1}"

    def put(self, item: Item[Record]) -> None:
        kind = type(item.record)
        self.counts[kind] = max(self.counts[kind], int(item.record.id[1:]))
        self.items[item.record.id] = item

    def of(self, kind: type[Kind]) -> list[Item[Kind]]:
        return [cast(Item[Kind], item) for item in self.items.values() if isinstance(item.record, kind)]


def revised(before: Entry, after: Entry) -> Iterator[Entry]:
    """The next revision, if anything has changed."""
    if (same := replace(after, id=before.id, revision=before.revision)) != before:
        yield replace(same, revision=before.revision + 1)


def with_edits_of(before: Entry, derived: Entry) -> Entry:
    """What a person has set stands over what an agent finds."""
    kept = {name: getattr(before, name) for name in before.edited}
    if isinstance(before, ActionRecorded) and "due_text" in kept:
        kept["due"] = before.due
    if isinstance(before, TopicSummarised) and "summary" in kept:
        kept["points"] = ()
    return replace(derived, edited=before.edited, **kept)


def with_due_date(task: ActionRecorded, date: dt.date | None) -> ActionRecorded:
    return replace(task, due=resolve(task.due_text, date) if task.due_text else None)
