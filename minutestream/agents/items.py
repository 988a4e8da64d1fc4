"""Decisions and tasks: what an exchange adds to those that are known. What is said twice is recorded once."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from minutestream.agents.exchange import LIKELY, Exchange
from minutestream.language import wording
from minutestream.language.deadlines import resolve
from minutestream.language.people import without_names
from minutestream.language.text import join
from minutestream.models.sentence import Sentence
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded, evidence_id

Record = DecisionRecorded | ActionRecorded

NEAR = 3  # utterances within which a second statement is usually about the same thing
SAME = 1.1  # the likeness from which it is
RELATED = 0.5  # the likeness from which a reversal or a handover can be about it
HANDS_OVER = 0.3
REVERSES = 0.3
MOST_EVIDENCE = 6


@dataclass(frozen=True)
class Item:
    record: Record
    sentences: tuple[Sentence, ...]  # of its evidence


@dataclass(frozen=True)
class Setting:
    meeting: str
    speakers: Collection[str]
    date: dt.date | None

    def cite(self, lines: Iterable[str]) -> list[str]:
        return [evidence_id(self.meeting, line) for line in lines]


def changes(exchange: Exchange, known: Mapping[str, Item], setting: Setting) -> Iterator[Record]:
    if exchange.states("decision"):
        yield from _decision(exchange, [i for i in known.values() if isinstance(i.record, DecisionRecorded)], setting)
    tasks = [item for item in known.values() if isinstance(item.record, ActionRecorded)]
    if exchange.acts.hands_over >= HANDS_OVER and (task := _closest(exchange, tasks, RELATED)):
        yield from _revised_task(task, exchange, setting, is_handover=True)
    elif exchange.states("task"):
        owner = exchange.owner(setting.speakers)
        fitting = [task for task in tasks if _owner(task) in (owner, None) or not owner]
        if task := _closest(exchange, fitting, SAME - exchange.acts.restates) or _closest(exchange, tasks, SAME + 0.2):
            yield from _revised_task(task, exchange, setting, is_handover=False)
        else:
            yield _new_task(f"A{len(tasks) + 1}", exchange, setting)


def with_due_date(task: ActionRecorded, date: dt.date | None) -> ActionRecorded:
    return replace(task, due=resolve(task.due_text, date) if task.due_text and date else None)


def revised(before: Record, after: Record) -> Iterator[Record]:
    if after != before:
        yield replace(after, revision=before.revision + 1)


def _decision(exchange: Exchange, decisions: list[Item], setting: Setting) -> Iterator[Record]:
    standing = [i for i in decisions if isinstance(i.record, DecisionRecorded) and i.record.status == "standing"]
    evidence = setting.cite(exchange.evidence("decision"))
    is_reversal = exchange.acts.reverses >= REVERSES
    earlier = _closest(exchange, standing, RELATED if is_reversal else SAME - exchange.acts.restates)
    if earlier and isinstance(record := earlier.record, DecisionRecorded):
        if not is_reversal or _distance(exchange, earlier) <= 2:
            yield from revised(record, replace(record, evidence=_cited(*record.evidence, *evidence)))
            return
        yield from revised(record, replace(record, status="superseded"))
    said, text = exchange.sentence, wording.as_decision(without_names(exchange.sentence.text, setting.speakers))
    yield DecisionRecorded(
        id=f"D{len(decisions) + 1}",
        revision=1,
        text=_with_subject(text, exchange),
        status="standing",
        speaker=said.speaker,
        start=said.utterance.start,
        evidence=_cited(*evidence),
    )


def _new_task(task_id: str, exchange: Exchange, setting: Setting) -> ActionRecorded:
    said, deadline = exchange.sentence, exchange.deadline()
    task = ActionRecorded(
        id=task_id,
        revision=1,
        text=_with_subject(wording.as_task(without_names(said.text, setting.speakers)), exchange),
        owner=exchange.owner(setting.speakers),
        due=None,
        due_text=deadline.words if deadline else None,
        speaker=said.speaker,
        start=said.utterance.start,
        evidence=_cited(*setting.cite(exchange.evidence("task"))),
    )
    return with_due_date(task, setting.date)


def _revised_task(item: Item, exchange: Exchange, setting: Setting, *, is_handover: bool) -> Iterator[Record]:
    """A recap fills in what was missing. Only a handover, or the same exchange going on, changes the owner."""
    if not isinstance(task := item.record, ActionRecorded):
        return
    new = _new_task(task.id, exchange, setting)
    goes_on = _distance(exchange, item) <= NEAR
    may_move = is_handover or (goes_on and exchange.acts.owns >= LIKELY)
    owner = (new.owner or task.owner) if may_move else (task.owner or new.owner)
    due_text = (new.due_text or task.due_text) if goes_on else (task.due_text or new.due_text)
    updated = replace(task, owner=owner, due_text=due_text, evidence=_cited(*task.evidence, *new.evidence))
    yield from revised(task, with_due_date(updated, setting.date))


def _owner(item: Item) -> str | None:
    return item.record.owner if isinstance(item.record, ActionRecorded) else None


def _with_subject(text: str, exchange: Exchange) -> str:
    """ "Do it on Monday" says nothing alone, so the words that it answers are put before it."""
    if len(exchange.sentence.content) > 2:
        return text
    subject = next((sentence for sentence in exchange.earlier() if len(sentence.content) > 1), None)
    return join([wording.as_statement(subject.text), text]) if subject else text


def _closest(exchange: Exchange, items: Iterable[Item], least: float) -> Item | None:
    scored = [(_likeness(exchange, item), item) for item in items]
    score, item = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return item if score >= least else None


def _likeness(exchange: Exchange, item: Item) -> float:
    """Alike in meaning, alike in words, and near."""
    said = exchange.sentence
    meaning = max(float(said.vector @ other.vector) for other in item.sentences)
    words = max(
        len(said.content & other.content) / (min(len(said.content), len(other.content)) + 1) for other in item.sentences
    )
    return 0.6 * meaning + words + 0.4 * (_distance(exchange, item) <= NEAR)


def _distance(exchange: Exchange, item: Item) -> int:
    return exchange.sentence.utterance.position - max(other.utterance.position for other in item.sentences)


def _cited(*ids: str) -> tuple[str, ...]:
    """The first statement and the latest words, where there are too many."""
    first, *rest = dict.fromkeys(ids)
    return (first, *rest[-(MOST_EVIDENCE - 1) :])
