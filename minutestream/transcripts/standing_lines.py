"""Native lines that restrict or forget a meeting."""

import re
from typing import get_args

from minutestream.errors import InputError
from minutestream.schemas.standing import ForgettingRequested, GivenBy, MeetingRestricted
from minutestream.transcripts.fields import one_of
from minutestream.transcripts.limits import check_size, clean_name
from minutestream.transcripts.reading import Json

TYPES = ("meeting.restricted", "forgetting.requested")
MOST_READERS = 1000


def read(kind: str, line: Json) -> MeetingRestricted | ForgettingRequested:
    if kind == "forgetting.requested":
        return ForgettingRequested()
    if line.get("readers") is None:
        raise InputError('meeting.restricted needs "readers". An empty list opens the meeting to everyone.')
    given_by: GivenBy = one_of(line, "given_by", *get_args(GivenBy)) if line.get("given_by") else "command"
    return MeetingRestricted(readers_in(line["readers"]), given_by)


def readers_in(value: object) -> tuple[str, ...]:
    """A list of names, or one text with commas between them."""
    given = re.split("[,;，；、]", value) if isinstance(value, str) else value
    parts = given if isinstance(given, list | tuple) else [given]
    check_size("the list of readers", len(parts), MOST_READERS, "names")
    readers = tuple(dict.fromkeys(filter(None, (clean_name(part, "a reader") for part in parts))))
    if value and not readers:
        raise InputError("the list of readers has no name in it.")
    return readers
