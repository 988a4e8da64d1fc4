"""Decisions, tasks and questions: what each exchange adds to those known. What is said twice is recorded once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from minutestream.agents import phrasing
from minutestream.agents.exchange import Exchange
from minutestream.agents.ledger import Item, Kind, Ledger, revised, with_due_date, with_edits_of
from minutestream.agents.notes import Notes
from minutestream.agents.setting import Setting
from minutestream.models.heads import Heads
from minutestream.models.links import LEAD, Stated
from minutestream.models.sentence import Sentence
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded, ItemRecorded, QuestionRecorded

NEAR = 3  # utterances within which a second statement is usually about the same thing
SAME = 0.85  # the link from which a statement is of a known item
GOES_ON = 0.4  # the same within one turn, or for a few words straight after the item
# A wrong handover or reversal spoils an item that was right, so both the act and the link must be likely.
HANDS_OVER, RELATED = 0.2, 0.5
TAKES_ON = 0.6
MOST_EVIDENCE = 6
MOST_COMPARED = 100  # of the latest items; bounds the work for each statement


def derive(
    heads: Heads, sentences: Sequence[Sentence], places: range, ledger: Ledger, notes: Notes, *, has_ended: bool = False
) -> Iterator[ItemRecorded]:
    """Judge some of the sentences. Each record that they add or revise is also put in the ledger."""
    acts, clerk = (
        heads.acts(sentences, is_whole_meeting=has_ended) if places else [],
        _Clerk(heads, ledger, notes.setting),
    )
    for place in places:
        for record in clerk.records(Exchange(sentences, acts, place)):
            before = ledger.items.get(record.id)
            for change in revised(before.record, with_edits_of(before.record, record)) if before else [record]:
                ledger.put(notes.item_of(change))
                yield change


class _Clerk:
    def __init__(self, heads: Heads, ledger: Ledger, setting: Setting) -> None:
        self._heads, self._ledger, self._setting = heads, ledger, setting

    def records(self, exchange: Exchange) -> Iterator[ItemRecorded]:
        if exchange.states("decision"):
            yield from self._decision(exchange)
        if handed := self._handed_over(exchange):
            yield handed
        elif exchange.states("task"):
            yield self._task(exchange)
        elif exchange.states("question") and self._closest(exchange, self._ledger.of(QuestionRecorded))[1] < SAME:
            said, (text, more) = exchange.sentence, phrasing.question(self._heads, exchange, self._setting)
            evidence = _cited(*self._setting.cite([said.utterance.id, *more]))
            name = self._ledger.next_id(QuestionRecorded)
            yield QuestionRecorded(name, 1, text, said.speaker, said.utterance.start, evidence)

    @property
    def _tasks(self) -> list[Item[ActionRecorded]]:
        return self._ledger.of(ActionRecorded)

    def _decision(self, exchange: Exchange) -> Iterator[DecisionRecorded]:
        standing = [item for item in self._ledger.of(DecisionRecorded) if item.record.status == "standing"]
        evidence, name = self._setting.cite(exchange.evidence("decision")), self._ledger.next_id(DecisionRecorded)
        earlier, link = self._closest(exchange, standing)
        is_reversal = link >= RELATED and exchange.reverses() and _distance(exchange, earlier) > 1
        is_known = earlier and _is_same(exchange, earlier, link) and not is_reversal
        if earlier and is_known and not exchange.says_better("decision", earlier.sentences[0]):
            yield replace(earlier.record, evidence=_cited(*earlier.record.evidence, *evidence))
            return
        said, (text, more) = exchange.sentence, phrasing.decision(self._heads, exchange, self._setting)
        evidence += self._setting.cite(more)
        if earlier and is_known:
            name, evidence = earlier.record.id, [*evidence, *earlier.record.evidence]
        yield DecisionRecorded(name, 1, text, "standing", said.speaker, said.utterance.start, _cited(*evidence))
        if earlier and is_reversal:
            yield replace(earlier.record, status="superseded", replaced_by=name)

    def _handed_over(self, exchange: Exchange) -> ActionRecorded | None:
        if exchange.acts.hands_over < HANDS_OVER:
            return None
        known, link = self._closest(exchange, self._tasks)
        if not known or link < RELATED:
            return None
        heir = self._setting.called(exchange.heir(known.record.owner, self._setting.speakers))
        return self._revised_task(known.record, self._new_task(exchange), heir, is_later_word=True) if heir else None

    def _task(self, exchange: Exchange) -> ActionRecorded:
        """A recap fills in what was missing. Whoever takes it on as their own becomes the owner."""
        new, (known, link) = self._new_task(exchange), self._closest(exchange, self._tasks)
        if not known or not _is_same(exchange, known, link):
            return new
        goes_on = _distance(exchange, known) <= NEAR
        taker = exchange.sentence.speaker if exchange.acts.owns >= TAKES_ON else None
        task = known.record
        if exchange.says_better("task", known.sentences[0]):
            evidence = _cited(*new.evidence, *task.evidence)
            task = replace(task, text=new.text, speaker=new.speaker, start=new.start, evidence=evidence)
        return self._revised_task(task, new, taker or task.owner or new.owner, is_later_word=goes_on)

    def _new_task(self, exchange: Exchange) -> ActionRecorded:
        said, deadline, setting = exchange.sentence, exchange.deadline(), self._setting
        text, more = phrasing.task(self._heads, exchange, setting)
        task = ActionRecorded(
            id=self._ledger.next_id(ActionRecorded),
            revision=1,
            text=text,
            owner=setting.called(exchange.owner(setting.speakers)),
            due=None,
            due_text=deadline.words if deadline else None,
            speaker=said.speaker,
            start=said.utterance.start,
            evidence=_cited(*setting.cite([*exchange.evidence("task"), *more])),
        )
        return with_due_date(task, setting.date)

    def _revised_task(
        self, task: ActionRecorded, new: ActionRecorded, owner: str | None, *, is_later_word: bool
    ) -> ActionRecorded:
        due_text = (new.due_text or task.due_text) if is_later_word else (task.due_text or new.due_text)
        updated = replace(task, owner=owner, due_text=due_text, evidence=_cited(*task.evidence, *new.evidence))
        return with_due_date(updated, self._setting.date)

    def _closest(self, exchange: Exchange, items: Sequence[Item[Kind]]) -> tuple[Item[Kind] | None, float]:
        """The item that the sentence is most likely about, and how likely."""
        spoken = [item for item in items if item.sentences][-MOST_COMPARED:]
        stated = [Stated(item.sentences, item.lead, getattr(item.record, "owner", None)) for item in spoken]
        links = self._heads.links(exchange.sentence, exchange.earlier(LEAD), stated)
        return max(zip(spoken, links, strict=True), key=lambda pair: pair[1], default=(None, 0.0))


def _is_same(exchange: Exchange, item: Item[ItemRecorded], link: float) -> bool:
    distance, is_thin = _distance(exchange, item), len(exchange.sentence.content) <= phrasing.THIN
    is_cited = any(other.utterance.id == exchange.sentence.utterance.id for other in item.sentences)
    return link >= (GOES_ON if is_cited or (is_thin and distance <= NEAR) else SAME)


def _distance(exchange: Exchange, item: Item[ItemRecorded] | None) -> int:
    """In utterances, since it was last spoken of."""
    last = max(other.utterance.position for other in item.sentences) if item else 0
    return exchange.sentence.utterance.position - last


def _cited(*ids: str) -> tuple[str, ...]:
    """The first statement and the latest words, where there are too many."""
    first, *rest = dict.fromkeys(ids)
    return (first, *rest[-(MOST_EVIDENCE - 1) :])
