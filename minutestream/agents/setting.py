"""What is known of a meeting as a whole when one part of it is written down."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from minutestream.language.names import Names
from minutestream.schemas.outputs import evidence_id


@dataclass(frozen=True)
class Setting:
    meeting: str
    speakers: Mapping[str, str]  # each name that a speaker has or has had, and their name now
    names: Names
    date: dt.date | None

    def cite(self, lines: Iterable[str]) -> list[str]:
        return [evidence_id(self.meeting, line) for line in lines]

    def called(self, person: str | None) -> str | None:
        """Someone who was given work may have been renamed without having spoken."""
        return person if person in self.speakers.values() else self.names.of(person)
