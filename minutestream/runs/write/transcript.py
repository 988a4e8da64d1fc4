"""A meeting's speech as a writer and a checker are shown it: numbered lines, and the passages around a citation."""

import math
import textwrap
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from minutestream.context.candidates import Candidate
from minutestream.language.fillers import tidy
from minutestream.language.text import Language, count_words, language_of
from minutestream.language.vocabulary import content_words
from minutestream.runs.archive import Meeting
from minutestream.schemas.drafts import DraftEntry
from minutestream.schemas.runs import CandidateKind

PIECE_CHARACTERS = 700  # a longer utterance is shown in pieces, so that any window can hold each of them
LIKELIEST = 3  # utterances that stand in for the citations of an entry without any

_KINDS: dict[str, CandidateKind] = {
    "decision": "decision",
    "task": "task",
    "question": "open_question",
    "topic": "topic",
}


class Transcript:
    """A line's number is its utterance's position plus one, in every call of a run."""

    def __init__(self, meeting: Meeting) -> None:
        self.meeting, self.said = meeting, meeting.said
        self.whole = range(len(self.said))
        self.first_entry = 10 ** len(str(len(self.said))) + 1  # entries are numbered from here, clear of the lines
        self._words_before = [0, *accumulate(count_words(utterance.text) for utterance in self.said)]
        self._lines: dict[int, list[Candidate]] = {}

    @cached_property
    def text(self) -> str:
        return self.text_of(self.whole)

    @cached_property
    def language(self) -> Language:
        return language_of(self.text)

    @property
    def everything(self) -> list[str]:
        """All that a model may be shown of the meeting, to tell how sensitive a run is."""
        minutes = self.meeting.minutes
        tasks = (f"{task.text} {task.owner} {task.due_text}" for task in minutes.actions)
        items = (item.text for items in (minutes.decisions, minutes.questions) for item in items)
        topics = (f"{topic.title} {topic.summary}" for topic in minutes.topics)
        return [self.text, minutes.title, *minutes.speakers, *tasks, *items, *topics]

    def text_of(self, positions: Iterable[int]) -> str:
        return "\n".join(self.said[position].text for position in positions)

    def words_in(self, span: range) -> int:
        return self._words_before[span.stop] - self._words_before[span.start]

    def cite(self, position: int) -> str:
        return self.meeting.cite(self.said[position])

    def positions_of(self, evidence: Iterable[str]) -> list[int]:
        return [self.meeting.by_evidence[line].position for line in evidence]

    def around(self, positions: Iterable[int], before: int, after: int) -> list[int]:
        """The utterances within so many words of these, and always their neighbours."""
        words, found = self._words_before, set[int]()
        for position in positions:
            first = min(position - 1, bisect_right(words, words[position] - before) - 1)
            end = max(position + 2, bisect_left(words, words[position + 1] + after))
            found.update(range(max(0, first), min(len(self.said), end)))
        return sorted(found)

    def distance(self, position: int, others: Sequence[int]) -> int:
        """In words, to the nearest of them."""
        return min(self.words_in(range(min(position, other) + 1, max(position, other) + 1)) for other in others)

    def likeliest(self, text: str, span: range) -> list[int]:
        """The utterances that together have most of the text's words. A rare word counts for more."""
        wanted, found = set(content_words(text)), list[int]()
        shared = {position: wanted & content_words(self.said[position].text) for position in span}
        counts = Counter(word for words in shared.values() for word in words)
        while len(found) < LIKELIEST:
            best = max(span, key=lambda position: math.fsum(counts[word] ** -0.5 for word in shared[position] & wanted))
            if found and not shared[best] & wanted:
                break
            found.append(best)
            wanted -= shared[best]
        return found

    def lines(self, positions: Iterable[int]) -> list[Candidate]:
        return [line for position in positions for line in self._pieces(position)]

    def entry_line(self, number: int, entry: DraftEntry, *details: tuple[str, object]) -> Candidate:
        """It comes after the speech."""
        return Candidate(
            id=f"entry:{number}",
            kind=_KINDS.get(entry.kind, "summary"),
            text=entry.text,
            tenant=self.meeting.key.tenant,
            sources=entry.evidence,
            order=number,
            found_by="minutes",
            is_pinned=True,
            number=number,
            details=(("owner", entry.owner), ("due", entry.due_text), *details),
        )

    def _pieces(self, position: int) -> list[Candidate]:
        if position not in self._lines:
            said, name = self.said[position], self.cite(position)
            self._lines[position] = [
                Candidate(
                    id=f"{name}#{place}" if place else name,
                    kind="utterance",
                    text=piece,
                    tenant=self.meeting.key.tenant,
                    sources=(name,),
                    order=position + place / 1000,
                    speaker=said.speaker,
                    found_by="order",
                    number=position + 1,
                )
                for place, piece in enumerate(textwrap.wrap(tidy(said.text), PIECE_CHARACTERS, break_on_hyphens=False))
            ]
        return self._lines[position]
