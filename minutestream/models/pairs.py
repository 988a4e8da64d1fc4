"""What the pair head sees of two statements from different meetings, and the subject head of a question and one."""

import datetime as dt
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minutestream.language.asking import stem
from minutestream.language.changes import cues_in
from minutestream.language.claims import denies, numbers_in
from minutestream.language.deadlines import find_deadline
from minutestream.language.people import mention_of, without_mentions
from minutestream.language.text import has_han, language_of
from minutestream.language.vocabulary import words_of
from minutestream.models.remarks import Remarks
from minutestream.models.titles import Lexicon
from minutestream.models.vectors import Vectors, cosine
from minutestream.schemas.memory import Statement

ACTS = ("task", "decision", "hands_over", "reverses", "dropped", "refuses", "agrees")
SIGNS = (*Remarks._fields, *(f"act_{name}" for name in ACTS), "next_refuses", "next_agrees", "goes_on")

Weighed = Mapping[str, float]  # words or parts of words, each with its rarity


@dataclass(frozen=True)
class Wording:
    words: Weighed
    parts: Weighed

    @classmethod
    def of(cls, text: str, lexicon: Lexicon) -> "Wording":
        words, parts = dict[str, float](), dict[str, float]()
        for key in (word.key for word in words_of(text) if word.is_content):
            words[stem(key)] = rarity = 1 / (1 + math.log1p(lexicon.get(key, (0,))[0]) / 3)
            pieces = key if has_han(key) else [key[:4]]
            parts |= dict.fromkeys(pieces, rarity / len(pieces))
        return cls(words, parts)

    def shared(self, other: "Wording") -> list[float]:
        """How much is shared, and what share that is of each side."""
        values = []
        for ours, theirs in ((self.words, other.words), (self.parts, other.parts)):
            both = sum(min(ours[key], theirs[key]) for key in ours.keys() & theirs.keys())
            values += [math.log1p(both), *(2 * both / (sum(side.values()) + 0.5) for side in (ours, theirs))]
        return values


@dataclass(frozen=True, eq=False)
class Heard:
    """A statement in its meeting."""

    statement: Statement
    meeting: str
    date: dt.date
    speakers: Collection[str]
    vectors: Vectors  # its meaning and that of its lead, less what all talk has in common
    lexicon: Lexicon

    @cached_property
    def core(self) -> str:
        """Without who and when, which change while the subject stays."""
        statement = self.statement
        return self._bare(statement.said if statement.text in statement.said else f"{statement.text} {statement.said}")

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.core, self.lexicon)

    @cached_property
    def lead(self) -> Wording:
        return Wording.of(self._bare(self.statement.lead), self.lexicon)

    @cached_property
    def alone(self) -> list[float]:
        statement = self.statement
        signs = [math.sqrt(statement.signs.get(name, 0.0)) for name in SIGNS]
        form = [statement.kind == "task", statement.kind == "decision", statement.due_text is not None]
        return [*form, math.log1p(len(self.wording.words)), has_han(statement.said), *signs]

    def _bare(self, text: str) -> str:
        deadline = find_deadline(text)
        return without_mentions(text.replace(deadline.words, " ") if deadline else text, self.speakers)


def pair_features(later: Heard, earlier: Heard, people: Mapping[str, str]) -> Vectors:
    """`people` gives the person behind each name."""
    new, old = later.statement, earlier.statement
    likeness = [2 * cosine(one, other) for one in later.vectors for other in earlier.vectors]
    likeness += [2 * cosine(later.vectors.sum(axis=0), earlier.vectors[0])]
    for ours, theirs in (
        (later.wording, earlier.wording),
        (later.lead, earlier.wording),
        (later.wording, earlier.lead),
    ):
        likeness += ours.shared(theirs)
    owner, heir = (people[said.owners[0]] if said.owners else None for said in (old, new))
    there, here = ({people[name] for name in side.speakers} for side in (earlier, later))
    called = [name for name, person in people.items() if person == owner]
    who = [
        owner is not None and people.get(new.speaker or "") == owner,
        *(any(mention_of(name, text) for name in called) for text in (new.said, new.lead)),
        heir is not None and heir == owner,
        heir is not None and heir != owner,
        len(here & there) / max(1, min(len(here), len(there))),
    ]
    days = (new.due - old.due).days if new.due and old.due else None
    when = [days == 0, days is not None and days > 0, days is not None and days < 0]
    numbers, before = numbers_in(later.core), numbers_in(earlier.core)
    what = [bool(numbers & before), bool(numbers - before), bool(before - numbers), bool(before and numbers - before)]
    what += [denies(new.said), denies(old.said), language_of(new.said) != language_of(old.said)]
    form = [new.said.endswith(("?", "？")), new.lead.endswith(("?", "？")), *cues_in(new.said), *cues_in(new.lead)]
    return np.array([*likeness, *who, *when, *what, *form, *later.alone, *earlier.alone], np.float32)


def asks_features(question: Wording, vectors: Vectors, wants: list[bool], is_han: bool, heard: Heard) -> Vectors:
    """`vectors` are the question's meaning and that of its subject words, centred as the statement's are."""
    both = Wording({**heard.lead.words, **heard.wording.words}, {**heard.lead.parts, **heard.wording.parts})
    likeness = [2 * cosine(one, other) for one in vectors for other in (*heard.vectors, heard.vectors.sum(axis=0))]
    likeness += [*question.shared(heard.wording), *question.shared(heard.lead), *question.shared(both)]
    unsaid = [rarity for word, rarity in question.words.items() if word not in both.words]
    form = [math.log1p(sum(unsaid)), max(unsaid, default=0), math.log1p(len(question.words))]
    return np.array([*likeness, *form, *wants, is_han != has_han(heard.statement.said), *heard.alone], np.float32)
