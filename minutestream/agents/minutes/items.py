"""What each tagged line adds to the items and the suggestions. What is said twice is recorded once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from minutestream.agents.ledger import Item, Kind, Ledger, Record, revised, with_due_date, with_edits_of
from minutestream.agents.minutes.votes import decision_by
from minutestream.agents.notes import Notes
from minutestream.language.cues import takes_back, tells_of_work
from minutestream.language.vocabulary import content_words, overlap
from minutestream.models.heads import Heads
from minutestream.models.links import Stated
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    QuestionRecorded,
    SuggestionKind,
    SuggestionRecorded,
)
from minutestream.schemas.tags import LineKind, TaggedLine

# The likelihood from which a line is printed, if it also reads alone. Under it, a decision or a task is suggested.
LISTED: dict[LineKind, float] = {"decision": 0.6, "task": 0.55, "question": 0.5}
CLEAR, CLEAR_IF_SURE, SURE = 0.43, 0.2, 0.93  # the check of clarity is harsh on short, plain lines
SUGGESTED = 0.05

NEAR = 3  # utterances within which a second statement is usually about the same thing
SAME_LINK, SAME_WORDS = 0.9, 0.7  # from which a line is of a known item, wherever that was said
NEAR_WORDS = 0.5
# A wrong handover or reversal spoils an item that was right, so both the act and the link must be likely.
HANDS_OVER, REVERSES, RELATED = 0.35, 0.35, 0.5
MAY_HAND_OVER = 0.15
SURE_LINK = 0.75  # for a handover, since the task that it means may not be among those listed
MOST_EVIDENCE = 6
MOST_COMPARED = 100  # of the latest items; bounds the work for each line


class _Match(NamedTuple):
    record: Record
    link: float  # the probability that the line is about it
    distance: int  # in utterances
    is_same: bool


def derive(heads: Heads, lines: Sequence[TaggedLine], ledger: Ledger, notes: Notes) -> Iterator[Record]:
    """Each record that one stride's lines add or revise. It is also put in the ledger."""
    recorder = _Recorder(heads, ledger, notes)
    # Speech has items before its tags only where they were stored without tags, or a person added them.
    taken = {item.sentences[0].utterance.id for item in ledger.items.values() if item.sentences}
    items = [line for line in lines if (line.kind in LISTED or line.kind == "vote") and line.utterances[0] not in taken]
    for line in (line for line in items if not any(_says_better(other, line, notes) for other in items)):
        for record in recorder.records(line):
            before = ledger.items.get(record.id)
            for change in revised(before.record, with_edits_of(before.record, record)) if before else [record]:
                ledger.put(notes.item_of(change))
                yield change


def _says_better(other: TaggedLine, line: TaggedLine, notes: Notes) -> bool:
    if "vote" in (line.kind, other.kind):
        return False
    is_near = abs(notes.position_of(other) - notes.position_of(line)) <= NEAR
    is_other_work = None not in (line.owner, other.owner) and line.owner != other.owner
    is_same = is_near and not is_other_work and overlap(line.text, other.text) >= SAME_WORDS
    return is_same and (_is_listed(other), _score(other)) > (_is_listed(line), _score(line))


def _is_listed(line: TaggedLine) -> bool:
    if line.kind == "task" and tells_of_work(line.text):
        return False
    least = CLEAR_IF_SURE if line.likelihood >= SURE else CLEAR
    return line.likelihood >= LISTED[line.kind] and line.clarity >= least and bool(content_words(line.text))


def _score(line: TaggedLine) -> float:
    return round(line.likelihood * (1 + line.clarity) / 2, 3)


class _Recorder:
    def __init__(self, heads: Heads, ledger: Ledger, notes: Notes) -> None:
        self._heads, self._ledger, self._notes = heads, ledger, notes

    def records(self, line: TaggedLine) -> Iterator[Record]:
        if line.kind == "question":
            yield from self._question(line)
            return
        if line.kind == "vote":
            yield from self._voted(line)
            return
        if handed := self._handed_over(line):
            yield handed
            return
        yield from self._without_doubtful_owners(line)
        suggested = self._closest(line, self._ledger.of(SuggestionRecorded))
        suggestion = suggested.record if suggested and suggested.is_same else None
        if not _is_listed(line):
            yield from () if suggestion else self._suggestion(line)
        elif not (isinstance(suggestion, SuggestionRecorded) and suggestion.status == "dismissed"):
            yield from self._decision(line) if line.kind == "decision" else self._task(line)
            if isinstance(suggestion, SuggestionRecorded):
                yield replace(suggestion, status="withdrawn")

    def _voted(self, vote: TaggedLine) -> Iterator[Record]:
        """Motions are often worded alike, so a vote is never taken for a repeat of another."""
        line = decision_by(vote, self._notes)
        if line and _is_listed(line):
            name = self._ledger.next_id(DecisionRecorded)
            yield DecisionRecorded(name, 1, line.text, "standing", *self._source(line))
        elif line:
            yield self._suggested(line)

    def _question(self, line: TaggedLine) -> Iterator[QuestionRecorded]:
        if not _is_listed(line):
            return
        known = self._closest(line, self._ledger.of(QuestionRecorded))
        if not (known and known.is_same):
            yield QuestionRecorded(self._ledger.next_id(QuestionRecorded), 1, line.text, *self._source(line))

    def _suggestion(self, line: TaggedLine) -> Iterator[SuggestionRecorded]:
        items: list[Item[Record]] = [*self._ledger.of(DecisionRecorded), *self._ledger.of(ActionRecorded)]
        listed = self._closest(line, items)
        if line.likelihood >= SUGGESTED and content_words(line.text) and not (listed and listed.is_same):
            yield self._suggested(line)

    def _suggested(self, line: TaggedLine) -> SuggestionRecorded:
        kind: SuggestionKind = "task" if line.kind == "task" else "decision"
        name, owner = self._ledger.next_id(SuggestionRecorded), self._owner(line)
        return SuggestionRecorded(name, 1, kind, line.text, _score(line), owner, line.due_text, *self._source(line))

    def _decision(self, line: TaggedLine) -> Iterator[DecisionRecorded]:
        standing = [item for item in self._ledger.of(DecisionRecorded) if item.record.status == "standing"]
        match, name = self._closest(line, standing), self._ledger.next_id(DecisionRecorded)
        new = DecisionRecorded(name, 1, line.text, "standing", *self._source(line))
        if not (match and isinstance(earlier := match.record, DecisionRecorded)):
            yield new
        elif match.link >= RELATED and match.distance > 1 and self._reverses(line):
            yield new
            yield replace(earlier, status="superseded", replaced_by=name)
        elif match.is_same:
            yield replace(earlier, evidence=_cited(*earlier.evidence, *new.evidence))
        else:
            yield new

    def _reverses(self, line: TaggedLine) -> bool:
        """Plain words, such as "instead", count for most of it."""
        is_said = takes_back(self._notes.talk.utterance(line.utterances[0]).text)
        return line.reverses >= (REVERSES / 5 if is_said else REVERSES)

    def _task(self, line: TaggedLine) -> Iterator[ActionRecorded]:
        """A recap fills in what was missing, and a later deadline stands over an earlier one."""
        match = self._closest(line, self._ledger.of(ActionRecorded))
        if match and match.is_same and isinstance(known := match.record, ActionRecorded):
            yield self._revised_task(known, line, known.owner or self._owner(line))
        else:
            name = self._ledger.next_id(ActionRecorded)
            task = ActionRecorded(name, 1, line.text, self._owner(line), None, line.due_text, *self._source(line))
            yield with_due_date(task, self._notes.date)

    def _handed_over(self, line: TaggedLine) -> ActionRecorded | None:
        """It is of a task that someone else has: one that it is about, or one that was given out a moment ago."""
        if line.hands_over < HANDS_OVER or not (owner := self._owner(line)):
            return None
        match = self._closest(line, [item for item in self._ledger.of(ActionRecorded) if item.record.owner != owner])
        if not (match and isinstance(task := match.record, ActionRecorded)):
            return None
        is_related = match.link >= SURE_LINK or match.distance <= NEAR or overlap(line.text, task.text) >= NEAR_WORDS
        return self._revised_task(task, line, owner) if is_related else None

    def _without_doubtful_owners(self, line: TaggedLine) -> Iterator[ActionRecorded]:
        """Someone may have taken a task over. Then no owner is better than one who no longer has it."""
        if line.hands_over < MAY_HAND_OVER or line.likelihood < LISTED["task"]:
            return
        taker = self._owner(line) or self._notes.talk.utterance(line.utterances[0]).speaker
        for task in (item.record for item in self._ledger.of(ActionRecorded)[-MOST_COMPARED:]):
            if task.owner not in (None, taker) and content_words(task.text) & content_words(line.text):
                cited = _cited(*task.evidence, *self._notes.setting.cite(line.utterances[:1]))
                yield replace(task, owner=None, evidence=cited)

    def _revised_task(self, task: ActionRecorded, line: TaggedLine, owner: str | None) -> ActionRecorded:
        evidence = _cited(*task.evidence, *self._notes.setting.cite(line.utterances))
        updated = replace(task, owner=owner, due_text=line.due_text or task.due_text, evidence=evidence)
        return with_due_date(updated, self._notes.date)

    def _owner(self, line: TaggedLine) -> str | None:
        if line.owner_utterance:
            return self._notes.talk.utterance(line.owner_utterance).speaker
        return self._notes.setting.called(line.owner)

    def _source(self, line: TaggedLine) -> tuple[str | None, float | None, tuple[str, ...]]:
        said = self._notes.talk.utterance(line.utterances[0])
        return said.speaker, said.start, _cited(*self._notes.setting.cite(line.utterances))

    def _closest(self, line: TaggedLine, items: Sequence[Item[Kind]]) -> _Match | None:
        """The item that the line is most likely about. For a mere suggestion, shared words are test enough."""
        spoken = [item for item in items if item.sentences][-MOST_COMPARED:]
        needs_links = _is_listed(line) or line.hands_over >= HANDS_OVER
        links = self._links(line, spoken) if spoken and needs_links else [0.0] * len(spoken)
        position, owner = self._notes.position_of(line), self._owner(line)
        matches = (_match(line, position, owner, item, link) for item, link in zip(spoken, links, strict=True))
        return max(matches, key=lambda match: (match.is_same, match.link), default=None)

    def _links(self, line: TaggedLine, items: Sequence[Item[Kind]]) -> list[float]:
        said, lead = self._notes.talk.closest_sentence(self._notes.talk.utterance(line.utterances[0]), line.text)
        stated = [Stated(item.sentences, item.lead, getattr(item.record, "owner", None)) for item in items]
        return self._heads.links(said[0], lead, stated) if said else [0.0] * len(items)


def _match(line: TaggedLine, position: int, owner: str | None, item: Item[Kind], link: float) -> _Match:
    distance = min(abs(position - sentence.utterance.position) for sentence in item.sentences)
    shared, theirs = overlap(line.text, item.record.text), getattr(item.record, "owner", None)
    is_same = shared >= SAME_WORDS or (shared >= NEAR_WORDS and (distance <= NEAR or link >= RELATED))
    is_same |= link >= SAME_LINK and shared > 0
    is_other_work = None not in (owner, theirs) and owner != theirs
    return _Match(item.record, link, distance, is_same and not is_other_work)


def _cited(*ids: str) -> tuple[str, ...]:
    """The first statement and the latest words, where there are too many."""
    first, *rest = dict.fromkeys(ids)
    return (first, *rest[-(MOST_EVIDENCE - 1) :])
