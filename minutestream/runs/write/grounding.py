"""The checks that need no model: an entry's citations exist, and its numbers, names, owner and deadline were said."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from minutestream.language.claims import is_meant, numbers_in, numbers_meant
from minutestream.language.deadlines import find_deadline, resolve
from minutestream.language.people import mentioned_speakers
from minutestream.language.proper_names import Talk, names_in
from minutestream.language.sentences import split_sentences
from minutestream.language.text import count_words, language_of, tokens
from minutestream.language.vocabulary import FUNCTION_WORDS
from minutestream.privacy.masking import masked_kinds
from minutestream.runs.write.transcript import Transcript
from minutestream.schemas.drafts import DraftEntry

BEFORE, AFTER = 700, 400  # words around a citation that count as near it
SMALL_NUMBER = 100  # a larger one may be the name of a subject, as in "proposal 1559", and so be said anywhere
TITLE_WORDS = 16

_DEADLINE_LINKS = {
    *"by on in at of the a an before until till for within end 之 前 以 在 于 於 的 内 內 底 日 号 號".split()
}
_IN_A_NAME = re.compile(r"(?<=[A-Z]{2})\d(?!\d)")  # as in "OID4", which is often heard without it
_SEVERAL = re.compile(r",|;|/|&|\band\b|[、，和与與及]")


class Grounding:
    def __init__(self, transcript: Transcript, confirmed: str = "", *, has_checker: bool = False) -> None:
        """`confirmed` is what people have written into the minutes. It counts as said, wherever it stands.

        With a model as checker, a name that was not said is left to that one, which knows a mishearing far better.
        """
        self._has_checker = has_checker
        self._transcript, self._people, self._confirmed = transcript, transcript.meeting.people, confirmed

    def checked(self, entries: Sequence[DraftEntry]) -> list[DraftEntry]:
        """Each with its evidence by the utterances' own ids, its owner as a speaker, and any doubt."""
        entries = [self._with_known_evidence(entry) for entry in entries]
        starts = sorted(
            self._transcript.positions_of(e.evidence[0] for e in entries if e.kind == "topic" and e.evidence)
        )
        results, start = [], 0
        for entry in entries:
            span = self._transcript.whole
            if entry.kind == "topic" and entry.evidence:
                (start,) = self._transcript.positions_of(entry.evidence[:1])
            elif entry.kind == "summary":
                span = range(start, next((other for other in starts if other > start), span.stop))
            results.append(entry if entry.doubt else self._checked(entry, span))
        return results

    def _with_known_evidence(self, entry: DraftEntry) -> DraftEntry:
        transcript, meeting = self._transcript, self._transcript.meeting
        prefix = f"utterance:{meeting.key.name}/"
        lines = [line if line.startswith("utterance:") else prefix + line for line in entry.evidence]
        known = [line for line in lines if line in meeting.by_evidence]
        doubt = next((f"there is no {line}" for line in lines if line not in known), None)
        evidence = tuple(dict.fromkeys(map(transcript.cite, transcript.positions_of(known))))
        return replace(entry, evidence=evidence, doubt=entry.doubt or doubt)

    def _checked(self, entry: DraftEntry, span: range) -> DraftEntry:
        transcript = self._transcript
        near: Sequence[int] = span
        if entry.kind == "topic":
            is_long = count_words(entry.text) > TITLE_WORDS
            doubt = "it is too long for a title" if is_long else next(self._doubts(entry, span), None)
            return replace(entry, doubt=doubt)
        if not tokens(entry.text):
            return replace(entry, doubt="it is empty")
        if entry.evidence:
            near = transcript.around(transcript.positions_of(entry.evidence), BEFORE, AFTER)
        elif entry.kind in ("summary", "overview"):
            entry = replace(entry, evidence=tuple(map(transcript.cite, transcript.likeliest(entry.text, span))))
        else:
            return replace(entry, doubt="it cites nothing")
        entry = replace(entry, owner=entry.owner and self._speaker_for(entry.owner))
        return replace(entry, doubt=next(self._doubts(entry, span if entry.kind == "overview" else near), None))

    def _doubts(self, entry: DraftEntry, near: Sequence[int]) -> Iterator[str]:
        transcript = self._transcript
        talk = f"{transcript.text_of(near)}\n{self._confirmed}"
        present = {*mentioned_speakers(talk, self._people), *(transcript.said[position].speaker for position in near)}
        heard = Talk(talk)
        said = numbers_meant(talk) | numbers_in(" ".join(filter(None, present)))
        for number in sorted(numbers_in(_IN_A_NAME.sub("", entry.text))):
            if not (is_meant(number, said) or is_meant(number, self._subject_numbers)):
                yield f"the number {number:.15g} was not said near what it cites"
        if masked_kinds(entry.text) - masked_kinds(talk):
            yield "it holds personal data that was not said near what it cites"
        if entry.kind == "topic" or not self._has_checker:
            yield from (f"{name} was not named in the meeting" for name in self.unheard(entry, heard))
        for owner in filter(None, map(str.strip, _SEVERAL.split(entry.owner or ""))):
            is_speaker = entry.owner in present or self._speaker_for(owner) in present
            if not (is_speaker or heard.may_have(owner)):
                yield f"its owner, {owner}, neither speaks nor is named near what it cites"
        if entry.due_text and not self._is_due_said(entry.due_text, talk):
            yield f'its deadline, "{entry.due_text}", was not said near what it cites'

    def unheard(self, entry: DraftEntry, near: Talk | None = None) -> list[str]:
        """Its names that were not said, and that nothing near sounds like. A translation spells names its own way."""
        if language_of(entry.text) != self._transcript.language:
            return []
        names = names_in(entry.text, is_title=entry.kind == "topic")
        return [name for name in names if not (self._all_talk.has(name) or (near and near.may_have(name)))]

    def _speaker_for(self, owner: str) -> str:
        """The label, where the name is that or a part of it, and fits one speaker only."""
        if whole := next((label for label in self._people if label.casefold() == owner.casefold()), None):
            return self._people[whole]
        named = mentioned_speakers(owner, self._people)
        return named[0] if len(named) == 1 and set(tokens(owner)) <= set(tokens(named[0])) else owner

    def _is_due_said(self, due_text: str, talk: str) -> bool:
        with suppress(ValueError):
            day, held = dt.date.fromisoformat(due_text), self._transcript.meeting.minutes.date
            deadlines = filter(None, map(find_deadline, split_sentences(talk)))
            return due_text in talk or any(resolve(deadline.words, held) == day for deadline in deadlines)
        words = {word for word in tokens(due_text) if not (numbers_in(word) or word in _DEADLINE_LINKS)}
        unsaid = words - (FUNCTION_WORDS - {"next", "this"}) - set(tokens(talk))
        return not unsaid and numbers_in(due_text) <= numbers_meant(talk)

    @cached_property
    def _subject_numbers(self) -> frozenset[float]:
        minutes = self._transcript.meeting.minutes
        large = (number for number in numbers_meant(self._transcript.text) if number >= SMALL_NUMBER or number % 1)
        return frozenset([*large, *numbers_in(minutes.title), *([minutes.date.year] if minutes.date else [])])

    @cached_property
    def _all_talk(self) -> Talk:
        minutes = self._transcript.meeting.minutes
        return Talk("\n".join([self._transcript.text, minutes.title, *self._people, self._confirmed]))
