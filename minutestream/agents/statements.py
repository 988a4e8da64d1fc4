"""What memory takes from one meeting: the items of its minutes, and the sentences that come back to earlier work."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from minutestream.language.asking import terms_of
from minutestream.language.changes import new_deadline
from minutestream.language.deadlines import resolve
from minutestream.language.text import join
from minutestream.language.vocabulary import content_words
from minutestream.language.wording import as_statement
from minutestream.models.acts import Acts
from minutestream.models.heads import Heads
from minutestream.models.heirs import heir_features
from minutestream.models.pairs import ACTS, LEAD
from minutestream.models.remarks import Remarks
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors
from minutestream.render.minutes import Minutes
from minutestream.schemas.events import derive_id
from minutestream.schemas.memory import Statement
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded, evidence_id

ID = 10  # characters
WORTH_KEEPING = 0.05  # the probability that a sentence says anything of a task or a decision
STATES = 0.5  # from which one that the minutes lack is a subject of its own
IN_THE_MINUTES = 0.5  # the least confidence in an item
POSSIBLE_HEIR = 0.01
THIN = 4  # content words; a statement with no more is also found by the sentence before it

Item = ActionRecorded | DecisionRecorded


@dataclass(frozen=True)
class Sitting:
    """A meeting as memory reads it."""

    tenant: str
    minutes: Minutes
    speakers: Mapping[str, str]
    sentences: Sequence[Sentence]
    removed: Collection[str] = ()  # the evidence of items that a person took out
    doubtful: Collection[str] = ()  # where suggestions were said. Those state nothing until a person accepts them


@dataclass(frozen=True)
class Noted:
    statement: Statement
    meaning: Vectors | None  # None: a person added it, and it rests on no sentence
    lead: Sequence[Sentence] = ()


def statements_of(heads: Heads, sitting: Sitting) -> Iterator[Noted]:
    """In the order spoken."""
    remarks = heads.remarks(sitting.sentences)
    reader, minutes = _Reader(heads, sitting, remarks), sitting.minutes
    items: dict[int, Item] = {}
    unspoken: list[Item] = []
    standing: list[Item] = [*minutes.actions, *(d for d in minutes.decisions if d.status == "standing")]
    for item in standing:
        if (place := reader.place_of(item, taken=items)) is None:
            unspoken += [item] * bool(item.edited or item.worded_by or not item.evidence)
        else:
            items[place] = item
    void = {*sitting.removed, *(d.evidence[0] for d in minutes.decisions if d.status == "superseded" and d.evidence)}
    wholes = {line: reader.id_at(place) for place, item in items.items() for line in item.evidence}
    for place, sentence in enumerate(sitting.sentences):
        lead = sitting.sentences[max(0, place - LEAD) : place]
        if place in items:
            yield Noted(_with_item(reader.statement(place), items[place]), sentence.vector, lead)
        elif reader.weight(place) >= WORTH_KEEPING and reader.cite(sentence) not in void:
            statement = replace(reader.statement(place), part_of=wholes.get(reader.cite(sentence)))
            if reader.cite(sentence) in sitting.doubtful:
                statement = replace(statement, kind="remark")
            yield Noted(statement, sentence.vector, lead)
    for item in unspoken:
        name = derive_id(sitting.tenant, minutes.meeting, item.id)[:ID]
        blank = Statement(
            name, "remark", None, "", item.text, None, (), "", "", None, (), (), None, None, False, 1.0, {}
        )
        yield Noted(_with_item(blank, item), None)


def _with_item(statement: Statement, item: Item) -> Statement:
    """The minutes' words stand over the sentence's, and a person's edits over both."""
    confidence = 1.0 if item.edited else max(statement.confidence, IN_THE_MINUTES)
    evidence = item.evidence or statement.evidence
    statement = replace(statement, item=item.id, text=item.text, evidence=evidence, confidence=confidence)
    statement = replace(statement, terms=" ".join(dict.fromkeys([*statement.terms.split(), *terms_of(item.text)])))
    if isinstance(item, DecisionRecorded):
        is_work = statement.kind == "task" and not item.edited
        return statement if is_work else replace(statement, kind="decision")
    named = (item.owner,) if item.owner else ()
    is_handover = statement.signs.get("owner", 0) > statement.signs.get("task", 0)
    owners = (*statement.owners, *named) if is_handover else (*named, *statement.owners)
    statement = replace(statement, signs={**statement.signs, "heir": 1.0}) if named else statement
    statement = replace(statement, owners=named if "owner" in item.edited else tuple(dict.fromkeys(owners)))
    if "due_text" in item.edited or (item.due_text and statement.signs.get("due", 0) <= statement.signs.get("task", 0)):
        statement = replace(statement, due=item.due, due_text=item.due_text)
    return replace(statement, kind="task", is_done=item.status == "done")


def _terms(*texts: str) -> str:
    return " ".join(dict.fromkeys(term for text in texts for term in terms_of(text)))


class _Reader:
    def __init__(self, heads: Heads, sitting: Sitting, remarks: Sequence[Remarks]) -> None:
        self._heads, self._sitting, self._remarks, self._sentences = heads, sitting, remarks, sitting.sentences
        self._places: dict[str, list[int]] = {}
        for place, sentence in enumerate(sitting.sentences):
            self._places.setdefault(self.cite(sentence), []).append(place)

    @cached_property
    def _acts(self) -> list[Acts]:
        return self._heads.acts(self._sentences)

    def cite(self, sentence: Sentence) -> str:
        return evidence_id(self._sitting.minutes.meeting, sentence.utterance.id)

    def id_at(self, place: int) -> str:
        sentence = self._sentences[place]
        return derive_id(self._sitting.tenant, self.cite(sentence), sentence.index)[:ID]

    def weight(self, place: int) -> float:
        return max(sum(self._remarks[place]), self._acts[place].task / 2, self._acts[place].decision / 2)

    def place_of(self, item: Item, taken: Collection[int]) -> int | None:
        words, places = content_words(item.text), self._places.get(item.evidence[0], []) if item.evidence else []
        free = (place for place in places if place not in taken)
        return max(free, key=lambda p: len(self._sentences[p].content & words) + sum(self._remarks[p]), default=None)

    def statement(self, place: int) -> Statement:
        sitting, sentence, remarks, acts = (
            self._sitting,
            self._sentences[place],
            self._remarks[place],
            self._acts[place],
        )
        as_task, as_decision = remarks.task + remarks.owner, remarks.decision + remarks.outcome
        is_new = max(as_task, as_decision) >= STATES and len(sentence.content) > 1
        deadline, lead = new_deadline(sentence.text), self._sentences[max(0, place - LEAD) : place]
        heirs = self._heirs(place)
        return Statement(
            id=self.id_at(place),
            kind="remark" if not is_new else "task" if as_task > as_decision else "decision",
            item=None,
            text=as_statement(sentence.text),
            said=sentence.text,
            part_of=None,
            lead=tuple(before.text for before in reversed(lead)),
            reply=join(after.text for after in self._sentences[place + 1 : place + 2]),
            terms=_terms(sentence.text, *(before.text for before in lead[-1:] if len(sentence.content) <= THIN)),
            speaker=sentence.speaker,
            evidence=(self.cite(sentence),),
            owners=tuple(person for _, person in heirs),
            due=resolve(deadline.words, sitting.minutes.date) if deadline else None,
            due_text=deadline.words if deadline else None,
            is_done=False,
            confidence=round(min(0.95, max(sum(remarks), acts.task, acts.decision)), 2),
            signs=self._signs(place) | {"heir": round(heirs[0][0], 2) if heirs else 0.0},
        )

    def _heirs(self, place: int) -> list[tuple[float, str]]:
        people = heir_features(self._sentences, self._acts, place, self._sitting.speakers, self._heads.lexicon)
        ranked = sorted(zip(self._heads.heirs(list(people.values())), people, strict=False), reverse=True)
        return [(likelihood, person) for likelihood, person in ranked[:3] if likelihood >= POSSIBLE_HEIR]

    def _signs(self, place: int) -> dict[str, float]:
        signs = self._remarks[place]._asdict() | {f"act_{name}": getattr(self._acts[place], name) for name in ACTS}
        for reply in self._acts[place + 1 : place + 2]:
            signs |= {"next_refuses": reply.refuses, "next_agrees": max(reply.agrees, reply.accepts)}
        for back in range(1, min(place, LEAD) + 1):
            before = self._sentences[place - back]
            signs[f"weight_{back}"] = min(1, sum(self._remarks[place - back]))
            signs[f"same_voice_{back}"] = float(before.speaker == self._sentences[place].speaker)
        return {name: round(value, 2) for name, value in signs.items() if value >= 0.005}
