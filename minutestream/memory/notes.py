"""What people have asked to be remembered, and the part of it that code can apply without a chat model."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minutestream.language.claims import denies, says
from minutestream.language.text import Language
from minutestream.schemas.events import Event
from minutestream.schemas.memory import MemoryRevoked, NoteGiven

TYPES = ("note.given", "memory.revoked")
PREFIX = "n"

_REPLY = r"\b(?:answers?|repl(?:y|ies)|respon\w+|write)\b|回答|回[复覆]|答[案复]"
_LANGUAGES: dict[Language, str] = {
    "en": r"\bin english\b|英[文语語]",
    "zh": r"\bin (?:chinese|mandarin)\b|中文|[汉漢][语語]",
}
_BRIEF = r"\b(?:brief\w*|short|concise\w*|terse|one (?:line|sentence|quote))\b|[简簡][短洁潔单要]|一句[话話]"
_OUTSIDE = (
    r"\b(?:external|hosted|cloud|third.party|outside) (?:\w+ )?(?:model|tier|llm|ai)|(?:外部|云端|第三方).{0,3}模型"
)
_HOME_ONLY = r"\bonly\b.{0,20}\blocal (?:model|tier|llm)|\blocal (?:model|tier|llm)s? only|只.{0,3}本地.{0,3}模型"
_IDENTITY = re.compile(
    r"(?:(?i:i am|i'm|my name is|call me) ([A-Z]\w+(?: [A-Z]\w+)*)|我[是叫](\w{2,4}))(?:[.,。，]| in|$)"
)
_ALIAS = re.compile(
    r"(?:when \w+ says? )?(?P<word>.{1,40}?),? ?(?:\b(?:(?:we|i) mean|means|stands for|is short for|refers to|"
    r"is (?:our|the) (?:code ?)?name for)\b|指的是|就是|是指|代表)(?P<meaning>.{2,80})",
    re.IGNORECASE,
)
_CALLED = re.compile(r"(?:we call (?P<meaning>.{2,80}) (?P<word>\S+)|把(?P<zh>.{2,30}?)叫做?(?P<name>.{1,20}))", re.I)
_EDGES = " \"'“”‘’「」.。"


class Note(NamedTuple):
    id: str
    text: str
    author: str
    is_personal: bool
    time: dt.datetime

    @property
    def evidence(self) -> str:
        return f"note:{self.id}"


def note_of(event: Event, given: NoteGiven) -> Note:
    return Note(PREFIX + event.id[:9], given.text, event.actor, given.scope == "user", event.time)


def notes_for(user: str | None, events: Iterable[Event]) -> list[Note]:
    """The tenant's and then the user's own, each oldest first. Of two that differ, the last is applied."""
    notes: dict[str, Note] = {}
    for event in events:
        if isinstance(event.body, NoteGiven):
            note = note_of(event, event.body)
            notes |= (
                {note.id: note} if not note.is_personal or note.author.casefold() == (user or "").casefold() else {}
            )
        elif isinstance(event.body, MemoryRevoked):
            notes.pop(event.body.entry, None)
    once = {(note.text, note.author, note.is_personal): note for note in reversed(notes.values())}
    return sorted(once.values(), key=lambda note: (note.is_personal, note.time))


@dataclass(frozen=True)
class Preferences:
    notes: Sequence[Note] = ()

    @property
    def language(self) -> Language | None:
        wishes = (clause for clause in self._clauses(_REPLY) if not denies(clause))
        named = [language for clause in wishes for language, words in _LANGUAGES.items() if _has(words, clause)]
        return named[-1] if named else None

    @property
    def is_brief(self) -> bool:
        wishes = [not denies(clause) for clause in self._clauses(_REPLY) if _has(_BRIEF, clause)]
        return bool(wishes) and wishes[-1]

    @property
    def stays_home(self) -> bool:
        return any(map(denies, self._clauses(_OUTSIDE))) or bool(self._clauses(_HOME_ONLY))

    @property
    def speaker(self) -> str | None:
        """What the user is called in meetings."""
        named = (_IDENTITY.match(note.text) for note in reversed(self.notes) if note.is_personal)
        return next((found[1] or found[2] for found in named if found), None)

    @property
    def aliases(self) -> dict[str, str]:
        aliases = {}
        for text in (note.text for note in self.notes):
            if found := _ALIAS.fullmatch(text) or _CALLED.search(text):
                parts = found.groupdict()
                word, meaning = parts["word"] or parts["name"], parts["meaning"] or parts["zh"]
                aliases[word.strip(_EDGES)] = meaning.strip(_EDGES)
        return aliases

    def expanded(self, question: str) -> str:
        """With the meaning of each agreed word in its place."""
        for word, meaning in self.aliases.items():
            if says(question, word):
                question = re.sub(re.escape(word), meaning.replace("\\", ""), question, count=1, flags=re.IGNORECASE)
        return question

    def effects(self) -> list[str]:
        """In words, for whoever gave the notes."""
        effects = {
            f"answers are framed in {'Chinese' if self.language == 'zh' else 'English'}": self.language,
            "answers are kept short": self.is_brief,
            "no external tier is used": self.stays_home,
            f'"I" in a question is {self.speaker}': self.speaker,
        }
        aliases = (f"{word!r} in a question is read as {meaning!r}" for word, meaning in self.aliases.items())
        return [*(effect for effect, applies in effects.items() if applies), *aliases]

    def _clauses(self, pattern: str) -> list[str]:
        notes = (note.text for note in self.notes if _has(pattern, note.text))
        return [clause for text in notes for clause in re.split(r"[,;，；]| but ", text)]


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
