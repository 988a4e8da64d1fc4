"""Answer from all of a tenant's meetings: from the facts where they cover it, and else from what was said."""

import datetime as dt
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from minutestream.context.candidates import Candidate
from minutestream.language.asking import Asked
from minutestream.memory.recall import Recalled, recall_subjects
from minutestream.memory.view import View
from minutestream.models.encoder import Encoder
from minutestream.models.query import Query
from minutestream.privacy.masking import mask
from minutestream.render.answers import WORDINGS
from minutestream.render.subjects import SUBJECT_WORDS, Line
from minutestream.runs.grounds import Recollection
from minutestream.runs.library import Library
from minutestream.runs.passages import Passages, passages_at
from minutestream.runs.quoting import Reply, quote
from minutestream.runs.recall import Found, recall
from minutestream.schemas.events import Key
from minutestream.schemas.memory import Attribute, SubjectRecorded

EPISODES = 6
SURE = 0.7  # the likelihood of a subject from which its facts alone answer who, when or whether
LIKELY = 0.3  # under which it is only the closest
NEARBY = 0.05  # a neighbour's similarity

_STATUS = re.compile(
    r"\b(?:status|done|finish\w*|complete\w*|still (?:open|on)|cancel\w*)\b|完成|做完|状态|进展|取消", re.I
)


@dataclass(frozen=True)
class History:
    library: Library
    encoder: Encoder
    key: Key
    user: str
    as_of: dt.date | None

    def people_in(self, text: str) -> Mapping[str, str]:
        with self.library.opened(self.key.tenant, self.user, self.as_of) as opened:
            return opened.view.people_in(text)

    @property
    def speakers(self) -> Collection[str]:
        """None: the list would hold something of every meeting."""
        return ()

    def recollect(self, asked: Asked) -> Recollection:
        query = Query.of(asked, self.encoder)
        with self.library.opened(self.key.tenant, self.user, self.as_of) as (view, episodes, standings):
            recalled = recall_subjects(view, query)
            places = [] if recalled.is_list else episodes.closest(query, view.unseen, EPISODES)
            passages = passages_at(places, self.key, view, self.library.reader, self.encoder, asked.language)
            teller = _Teller(
                asked, recalled, passages, recall(passages, asked, "retrieval", query), _changed(view, passages)
            )
        subjects = [*teller.subjects.values(), *teller.changed.values()]
        meetings = {*(place.meeting for place in places), *(name for subject in subjects for name in subject.meetings)}
        readers = (user for key, users in standings.readers.items() if key.name in meetings for user in users)
        found = replace(teller.found, candidates=[*teller.candidates(self.key.tenant), *teller.found.candidates])
        return Recollection(
            replace(passages, readers=tuple(readers)), found, teller.reply, teller.amend, sorted(meetings)
        )


def _changed(view: View, passages: Passages) -> dict[str, SubjectRecorded]:
    """By evidence id, the subjects that were changed later. To quote only the old words would mislead."""
    memory, meetings = view.memory, {meeting for meeting, _ in passages.origins.values()}
    statements = (memory.heard[name].statement for meeting in meetings for name in memory.statements_of(meeting))
    said = {s.id: s.evidence for s in statements if not passages.origins.keys().isdisjoint(s.evidence)}
    changed = (s for s in view.subjects(said) if any(ticket.status != "rejected" for ticket in s.tickets))
    return {line: subject for subject in changed for name in subject.statements for line in said.get(name, ())}


@dataclass(frozen=True)
class _Teller:
    asked: Asked
    recalled: Recalled
    passages: Passages
    found: Found
    changed: Mapping[str, SubjectRecorded]

    @cached_property
    def subjects(self) -> dict[str, SubjectRecorded]:
        """By candidate."""
        near = (subject for subjects in self.recalled.neighbours.values() for subject in subjects)
        return {f"subject:{subject.id}": subject for subject in (*self.recalled.subjects, *near)}

    @cached_property
    def _attribute(self) -> Attribute | None:
        reason, amount, time, person, outcome, discussion = self.asked.wants
        wanted: dict[Attribute, object] = {"owner": person, "due": time, "status": _STATUS.search(self.asked.text)}
        wanted["outcome"] = outcome
        return None if reason or amount or discussion else next((name for name, is_so in wanted.items() if is_so), None)

    def candidates(self, tenant: str) -> Iterator[Candidate]:
        words = SUBJECT_WORDS[self.asked.language]
        for place, (name, subject) in enumerate(self.subjects.items()):
            is_asked = subject in self.recalled.subjects
            lines = self._lines(subject) if is_asked and not self.recalled.is_list else [words.brief(subject)]
            text = mask(" ".join(line.text.strip() for line in lines))
            yield Candidate(
                *(name, subject.kind, text, tenant, _evidence(lines)),
                order=len(self.passages.said) + place,
                similarity=1.0 if is_asked else NEARBY,
                found_by="memory" if is_asked else "neighbour",
            )

    def reply(self, selected: Sequence[Candidate]) -> Reply:
        wordings, words, shown = (
            WORDINGS[self.asked.language],
            SUBJECT_WORDS[self.asked.language],
            {c.id for c in selected},
        )
        subjects = [subject for subject in self.recalled.subjects if f"subject:{subject.id}" in shown]
        if self.recalled.is_list:
            lines = [Line(f"- {line.text}", line.evidence) for line in map(words.brief, subjects)]
            more = self.recalled.left_out + len(self.recalled.subjects) - len(subjects)
            lines += [Line(wordings.more_known.format(more))] * bool(more)
            return _answer(lines, 1.0) if subjects else Reply("not_found", wordings.nothing_known)
        facts_lead = bool(subjects) and (self._attribute is not None or subjects[0].kind == "decision")
        asked = self.asked._replace(is_brief=self.asked.is_brief or bool(subjects))
        quoted = quote(self.passages, asked, self.found, [c for c in selected if c.id not in self.subjects])
        is_quoted = quoted.status == "answered"
        if not is_quoted and not (subjects and self.recalled.likelihood >= LIKELY):
            return Reply("not_found", wordings.near_miss.format(words.brief(subjects[0]).text)) if subjects else quoted
        facts_lead = not is_quoted or (facts_lead and self.recalled.likelihood >= LIKELY)
        is_enough = facts_lead and self._attribute is not None and self.recalled.likelihood >= SURE
        quotes = [Line(quoted.text, quoted.evidence)] * (is_quoted and not is_enough)
        subjects = subjects if self.recalled.likelihood >= LIKELY else []
        subjects += [self.changed[name] for line in quotes for name in line.evidence[:1] if name in self.changed]
        facts = [line for subject in dict.fromkeys(subjects) for line in self._lines(subject)]
        unsaid = [line for line in quotes if line.evidence[0] not in _evidence(facts) or self.asked.wants[0]]
        lines = [*facts, *unsaid, *self._related(shown)] if facts_lead else [*quotes, *facts]
        return _answer(lines, max(self.recalled.likelihood, quoted.confidence or 0))

    def amend(self, reply: Reply) -> Reply:
        """Whatever a chat model made of it, a dispute is told."""
        words, cited = SUBJECT_WORDS[self.asked.language], set(reply.evidence)
        subjects = [s for s in self.subjects.values() if cited & {*_evidence(self._lines(s))}]
        subjects += [self.changed[name] for name in reply.evidence if name in self.changed]
        disputes = [line for subject in dict.fromkeys(subjects) for line in words.disputes(subject)]
        return _answer([Line(reply.text, reply.evidence), *disputes], reply.confidence) if disputes else reply

    def _lines(self, subject: SubjectRecorded) -> list[Line]:
        return list(SUBJECT_WORDS[self.asked.language].lines(subject, self._attribute))

    def _related(self, shown: Collection[str]) -> Iterator[Line]:
        words = SUBJECT_WORDS[self.asked.language]
        for entity, subjects in self.recalled.neighbours.items():
            if entity.kind != "owner" and not self.asked.is_brief:
                briefs = (words.brief(subject) for subject in subjects if f"subject:{subject.id}" in shown)
                yield from (
                    Line(words.related.format(entity.name.title(), line.text), line.evidence) for line in briefs
                )


def _answer(lines: Sequence[Line], confidence: float | None) -> Reply:
    return Reply("answered", "\n".join(line.text for line in lines), _evidence(lines), confidence)


def _evidence(lines: Sequence[Line]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for line in lines for name in line.evidence))
