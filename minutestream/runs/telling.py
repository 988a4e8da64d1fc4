"""Make an answer of the subjects and the passages that memory recalled for a question."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from minutestream.context.candidates import Candidate
from minutestream.language.asking import Asked
from minutestream.memory.recall import Recalled
from minutestream.privacy.masking import mask
from minutestream.render.answers import WORDINGS
from minutestream.render.subjects import SUBJECT_WORDS, Line, SubjectWords
from minutestream.runs.passages import Passages
from minutestream.runs.quoting import Reply, quote
from minutestream.runs.recall import Found
from minutestream.schemas.memory import Attribute, SubjectRecorded

SURE = 0.7  # the likelihood of a subject from which its facts alone answer who, when or whether
LIKELY = 0.3  # under which it is only the closest
NEARBY = 0.05  # a neighbour's similarity

_STATUS = re.compile(
    r"\b(?:status|done|finish\w*|complete\w*|still (?:open|on)|cancel\w*)\b|完成|做完|状态|进展|取消", re.I
)


@dataclass(frozen=True)
class Teller:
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
        words = self._words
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
        shown = {candidate.id for candidate in selected}
        subjects = [subject for subject in self.recalled.subjects if f"subject:{subject.id}" in shown]
        if self.recalled.is_list:
            return self._listing(subjects)
        spoken, likelihood = [c for c in selected if c.id not in self.subjects], self.recalled.likelihood
        best, quoted = (
            quote(self.passages, asked, self.found, spoken)
            for asked in (self.asked._replace(is_brief=True), self.asked)
        )
        quotes = [Line(best.text, best.evidence)] * (best.status == "answered")
        if subjects and self._facts_lead(subjects[0], quotes):
            return _answer([*self._from_facts(subjects, quotes), *self._related(shown)], likelihood)
        if quotes:
            beside = [*subjects * (likelihood >= SURE), *self._behind(quotes)]
            return _answer([Line(quoted.text, quoted.evidence), *self._all_lines(beside)], quoted.confidence)
        closest = (WORDINGS[self.asked.language].near_miss.format(self._words.brief(s).text) for s in subjects)
        return Reply("not_found", next(closest, quoted.text), (), quoted.confidence)

    def amend(self, reply: Reply) -> Reply:
        """Whatever a chat model made of it, a dispute is told."""
        words, cited = self._words, set(reply.evidence)
        subjects = [s for s in self.subjects.values() if cited & {*_evidence(self._lines(s))}]
        subjects += [self.changed[name] for name in reply.evidence if name in self.changed]
        disputes = [line for subject in dict.fromkeys(subjects) for line in words.disputes(subject)]
        return _answer([Line(reply.text, reply.evidence), *disputes], reply.confidence) if disputes else reply

    def _listing(self, subjects: Sequence[SubjectRecorded]) -> Reply:
        wordings, more = (
            WORDINGS[self.asked.language],
            self.recalled.left_out + len(self.recalled.subjects) - len(subjects),
        )
        if not subjects:
            return Reply("not_found", wordings.nothing_known)
        lines = [Line(f"- {line.text}", line.evidence) for line in map(self._words.brief, subjects)]
        return _answer(lines + [Line(wordings.more_known.format(more))] * bool(more), 1.0)

    def _facts_lead(self, subject: SubjectRecorded, quotes: Sequence[Line]) -> bool:
        """Facts hold no reasons. Where a quotation points elsewhere, the subject has to be sure."""
        if not quotes:
            return self.recalled.likelihood >= LIKELY
        can_answer = self._attribute is not None or (subject.kind == "decision" and not self.asked.wants[0])
        agrees = subject in self._behind(quotes) or quotes[0].evidence[0] in _evidence(self._lines(subject))
        return can_answer and self.recalled.likelihood >= (LIKELY if agrees else SURE)

    def _from_facts(self, subjects: Sequence[SubjectRecorded], quotes: Sequence[Line]) -> list[Line]:
        """A quotation is added where the facts may not be what was asked for, and it is not among them already."""
        if self._attribute and self.recalled.likelihood >= SURE:
            return self._all_lines(subjects)
        facts = self._all_lines([*subjects, *self._behind(quotes)])
        return facts + [line for line in quotes if line.evidence[0] not in _evidence(facts)]

    def _behind(self, quotes: Sequence[Line]) -> list[SubjectRecorded]:
        return [self.changed[line.evidence[0]] for line in quotes if line.evidence[0] in self.changed]

    def _all_lines(self, subjects: Sequence[SubjectRecorded]) -> list[Line]:
        return [line for subject in dict.fromkeys(subjects) for line in self._lines(subject)]

    @property
    def _words(self) -> SubjectWords:
        return SUBJECT_WORDS[self.asked.language]

    def _lines(self, subject: SubjectRecorded) -> list[Line]:
        return list(self._words.lines(subject, self._attribute))

    def _related(self, shown: Collection[str]) -> Iterator[Line]:
        words = self._words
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
