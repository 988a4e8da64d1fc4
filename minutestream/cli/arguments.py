"""Arguments that several commands share, checked."""

import datetime as dt
from collections.abc import Mapping

from minutestream.errors import InputError
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import place
from minutestream.transcripts.times import parse_date

Flags = Mapping[str, str | None]


def name_from(flag: str, value: str | None) -> str | None:
    name = clean_name(value, flag)
    if value is not None and name is None:
        raise InputError(f"{flag} is empty.")
    return name


def date_from(value: str | None) -> dt.date | None:
    with place("--date"):
        return None if value is None else parse_date(value)
