"""What the pair head sees of two statements from different meetings, and the subject head of a question and one."""

import datetime as dt
import math
from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from minutestream.language.asking import stem
from minutestream.language.changes import cues_in
from minutestream.language.claims import denies, numbers_in
from minutestream.language.deadlines import find_deadline
from minutestream.language.people import mention_of, without_mentions
from minutestream.language.pronouns import points_back
from minutestream.language.text import has_han, language_of
from minutestream.language.vocabulary import Lexicon, words_of
from minutestream.models.remarks import Remarks
from minutestream.models.vectors import Vectors, cosine
from minutestream.schemas.memory import Statement

ACTS = ("task", "decision", "hands_over", "reverses", "dropped", "refuses", "agrees")
LEAD = 4  # sentences before a statement, among which its subject is often named
SIGNS = (*Remarks._fields, *(f"act_{name}" for name in ACTS), "next_refuses", "next_agrees")
SIGNS += tuple(f"{name}_{back}" for name in ("weight", "same_voice") for back in range(1, LEAD + 1))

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
            pieces = list(key) if has_han(key) else [f" {key} "[at : at + 4] for at in range(max(1, len(key) - 1))]
            parts |= dict.fromkeys(pieces, rarity / len(pieces))
        return cls(words, parts)

    @classmethod
    def joined(cls, *wordings: "Wording") -> "Wording":
        return cls(
            dict(ChainMap(*(dict(w.words) for w in wordings))), dict(ChainMap(*(dict(w.parts) for w in wordings)))
        )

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
    vectors: Vectors  # the meanings of it, the sentence before and its lead, less what all talk has in common
    lexicon: Lexicon

    @property
    def directions(self) -> Vectors:
        """Unit vectors: those three, and it together with the sentence before."""
        rows = np.vstack([self.vectors, self.vectors[0] + self.vectors[1]])
        return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6))

    @cached_property
    def core(self) -> str:
        """Without who and when, which change while the subject stays."""
        statement = self.statement
        return self._bare(statement.said if statement.text in statement.said else f"{statement.text} {statement.said}")

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.core, self.lexicon)

    @cached_property
    def around(self) -> list[Wording]:
        """Each sentence of its lead, and the reply."""
        further = [*(*self.statement.lead, *[""] * LEAD)[2:LEAD], self.statement.reply]
        return [*self._just_before, *(Wording.of(self._bare(text), self.lexicon) for text in further)]

    @cached_property
    def _just_before(self) -> list[Wording]:
        return [Wording.of(self._bare(text), self.lexicon) for text in (*self.statement.lead, "", "")[:2]]

    @cached_property
    def lead(self) -> Wording:
        return Wording.joined(*self._just_before)

    @cached_property
    def whole(self) -> Wording:
        return Wording.joined(self.wording, *self._just_before)

    @cached_property
    def alone(self) -> list[float]:
        statement = self.statement
        signs = [math.sqrt(statement.signs.get(name, 0.0)) for name in SIGNS]
        form = [statement.kind == "task", statement.kind == "decision", statement.due_text is not None]
        return [
            *form,
            statement.part_of is not None,
            points_back(statement.said),
            math.log1p(len(self.wording.words)),
            has_han(statement.said),
            *signs,
        ]

    @cached_property
    def form(self) -> list[float]:
        """Whether it asks, and its cues of a change. So too for the two sentences before."""
        said, before = self.statement.said, " ".join(self.statement.lead[:2])
        return [said.endswith(("?", "？")), "?" in before or "？" in before, *cues_in(said), *cues_in(before)]

    @cached_property
    def numbers(self) -> frozenset[float]:
        return numbers_in(self.core)

    def _bare(self, text: str) -> str:
        deadline = find_deadline(text)
        return without_mentions(text.replace(deadline.words, " ") if deadline else text, self.speakers)


def pair_features(later: Heard, earlier: Heard, people: Mapping[str, str]) -> Vectors:
    """`people` gives the person behind each name."""
    new, old = later.statement, earlier.statement
    likeness = (2 * later.directions @ earlier.directions.T).ravel().tolist()
    for ours in (later.wording, *later.around):
        likeness += ours.shared(earlier.wording)
    for ours in (later.wording, later.lead):
        likeness += ours.shared(earlier.lead)
    likeness += later.whole.shared(earlier.whole)
    likeness += [
        math.log1p(sum(rarity for word, rarity in later.wording.words.items() if word not in earlier.whole.words))
    ]
    before_it = " ".join(new.lead[:2])
    owner, heir = (people[said.owners[0]] if said.owners else None for said in (old, new))
    there, here = ({people[name] for name in side.speakers} for side in (earlier, later))
    called = [name for name, person in people.items() if person == owner]
    who = [
        owner is not None and people.get(new.speaker or "") == owner,
        *(any(mention_of(name, text) for name in called) for text in (new.said, before_it)),
        heir is not None and heir == owner,
        heir is not None and heir != owner,
        len(here & there) / max(1, min(len(here), len(there))),
    ]
    days = (new.due - old.due).days if new.due and old.due else None
    when = [days == 0, days is not None and days > 0, days is not None and days < 0]
    numbers, before = later.numbers, earlier.numbers
    what: list[float] = [
        bool(numbers & before),
        bool(numbers - before),
        bool(before - numbers),
        bool(before and numbers - before),
    ]
    what += [denies(new.said), denies(old.said)]
    is_across = language_of(new.said) != language_of(old.said)
    what += [is_across * value for value in (1, *likeness[:16])]
    return np.array([*likeness, *who, *when, *what, *later.form, *later.alone, *earlier.alone], np.float32)


@dataclass(frozen=True)
class Question:
    """As the subject head sees it. Its vectors are centred, as a statement's are."""

    wording: Wording
    vectors: Vectors  # the meaning of the whole, and of its subject words
    meanings: Mapping[str, Vectors]  # of each of those words, by its stem
    form: list[bool]
    is_han: bool

    def features(self, heard: Heard) -> Vectors:
        ours, directions = self.wording, heard.directions
        likeness = [2 * cosine(one, other) for one in self.vectors for other in directions]
        likeness += [*ours.shared(heard.wording), *ours.shared(heard.lead), *ours.shared(heard.whole)]
        # A word that is neither said nor meant there tells of a look-alike: air freight, where sea freight was.
        unsaid = {word: rarity for word, rarity in ours.words.items() if word not in heard.whole.words}
        meant = [2 * cosine(self.meanings[word], directions[0]) for word in unsaid if word in self.meanings] or [1.0]
        left = sum(rarity for word, rarity in heard.wording.words.items() if word not in ours.words)
        gaps = [math.log1p(sum(unsaid.values())), max(unsaid.values(), default=0), min(meant), max(meant)]
        gaps += [math.log1p(left), math.log1p(len(ours.words)), self._has_rival(heard, unsaid)]
        # Across languages no word is shared, and meaning has to do the work alone.
        is_across = self.is_han != has_han(heard.statement.said)
        across = [is_across * value for value in (1, *likeness[:8], min(meant), sum(meant) / len(meant))]
        return np.array(
            [*likeness, *(gap * (not is_across) for gap in gaps), *across, *self.form, *heard.alone], np.float32
        )

    def _has_rival(self, heard: Heard, unsaid: Collection[str]) -> bool:
        """Whether the same word is qualified by one word in the question and by another in the statement."""
        theirs = {word: before for before, word in pairwise(heard.wording.words)}
        ours = pairwise(self.wording.words)
        return any(
            before in unsaid and theirs.get(word, word) not in self.wording.words
            for before, word in ours
            if word in theirs
        )
