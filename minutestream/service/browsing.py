"""What a page or a program looks at: the list of meetings, a transcript, and a meeting's events as they come."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from minutestream.render.minutes import NEEDED_TYPES, MinutesFold
from minutestream.schemas.events import Event, Key
from minutestream.schemas.outputs import evidence_id
from minutestream.schemas.records import Record
from minutestream.schemas.routes import FeedbackGiven
from minutestream.service.sight import Sight
from minutestream.store import listing
from minutestream.store.reader import LogReader
from minutestream.topics.catalogue import MINUTES, SEGMENTS, UTTERANCES

STREAMED = [
    "speech.received",
    "meeting.described",
    "service.linked",
    *UTTERANCES.types,
    *SEGMENTS.types,
    *MINUTES.types,
]
MOST_WORDS = 20  # of a search


class Place(NamedTuple):
    """Of an event among those that are streamed: its commit, and how many of that commit's it completes."""

    seq: int = 0
    events: int = 2**32

    @classmethod
    def parse(cls, text: str) -> "Place":
        return cls(*map(int, text.split(".")))

    def __str__(self) -> str:
        return f"{self.seq}.{self.events}" if self != Place(self.seq) else str(self.seq)


@dataclass(frozen=True)
class Said:
    """An utterance, or a line that is not settled into one yet. `evidence` has the id of each of its lines."""

    id: str
    evidence: tuple[str, ...]
    speaker: str | None
    text: str
    start: float | None
    end: float | None
    is_settled: bool
    is_provisional: bool


@dataclass(frozen=True)
class Transcript:
    """The events after `last_event_id` bring it up to date."""

    utterances: list[Said]
    last_event_id: str
    merged: dict[str, list[str]]  # by speaker, the former names that a rename would split off again
    removed: dict[str, str]  # the text of each item that can be restored


class Browsing:
    def __init__(self, tenant: str, reader: LogReader, sight: Sight) -> None:
        self._tenant, self._reader, self._sight = tenant, reader, sight

    def meetings(self, search: str, offset: int, limit: int) -> list[Record]:
        hidden, words = self._sight.hidden(), list(dict.fromkeys(search.split()))[:MOST_WORDS]
        rows = listing.meetings(self._reader, self._tenant, words, offset + limit + len(hidden))
        return [row for row in rows if row["meeting"] not in hidden][offset : offset + limit]

    def transcript(self, meeting: str) -> Transcript:
        fold, (events, seq) = (
            MinutesFold(meeting),
            self._reader.history_after(self._sight.stored(meeting), 0, NEEDED_TYPES),
        )
        for event in events:
            fold.take(event.body)
        minutes = fold.minutes()
        said = [
            Said(
                u.id,
                tuple(evidence_id(meeting, line) for line in u.lines),
                u.speaker,
                u.text,
                u.start,
                u.end,
                True,
                u.provisional,
            )
            for u in minutes.utterances.values()
        ]
        said += [
            Said(
                w.line_id,
                (evidence_id(meeting, w.line_id),),
                fold.names.of(w.speaker),
                w.text,
                w.start,
                w.end,
                False,
                not w.final,
            )
            for w in fold.waiting
        ]
        merged = {name: former for name in minutes.speakers if (former := fold.names.merged_into(name))}
        return Transcript(said, str(Place(seq)), merged, {item.id: item.text for item in minutes.removed})

    def events_after(self, key: Key, place: Place) -> list[tuple[Place, Event]]:
        """Ask afterwards whether the user may still see the meeting: that then holds for all of them."""
        is_whole = place == Place(place.seq)
        numbered = self._reader.numbered(key, place.seq if is_whole else max(0, place.seq - 1), STREAMED)
        placed = []
        for seq, commit in groupby(numbered, lambda pair: pair[0]):
            *earlier, last = (event for _, event in commit)
            placed += [*((Place(seq, count), event) for count, event in enumerate(earlier, 1)), (Place(seq), last)]
        return [pair for pair in placed if pair[0] > place]

    def feedback_on(self, run: str) -> FeedbackGiven | None:
        return listing.feedback_on(self._reader, self._tenant, run)
