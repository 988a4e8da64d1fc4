"""Native lines that restrict or forget a meeting."""

import re

from minutestream.errors import InputError
from minutestream.schemas.standing import ForgettingRequested, MeetingRestricted
from minutestream.transcripts.limits import check_size, clean_name
from minutestream.transcripts.reading import Json

TYPES = ("meeting.restricted", "forgetting.requested")
MOST_READERS = 1000


def read(kind: str, line: Json) -> MeetingRestricted | ForgettingRequested:
    if kind == "forgetting.requested":
        return ForgettingRequested()
    if line.get("readers") is None:
        raise InputError('meeting.restricted needs "readers". An empty list opens the meeting to everyone.')
    return MeetingRestricted(readers_in(line["readers"]))


def readers_in(value: object) -> tuple[str, ...]:
    """A list of names, or one text with commas between them."""
    given = re.split("[,;，；、]", value) if isinstance(value, str) else value
    parts = given if isinstance(given, list | tuple) else [given]
    check_size("the list of readers", len(parts), MOST_READERS, "names")
    return tuple(dict.fromkeys(filter(None, (clean_name(part, "a reader") for part in parts))))
