"""Arguments that several commands share, checked."""

import datetime as dt
from collections.abc import Mapping

from minutestream.errors import InputError
from minutestream.service.submission import day_meant
from minutestream.settings import Settings
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.standing_lines import readers_in

Flags = Mapping[str, str | None]


def name_from(flag: str, value: str | None) -> str | None:
    name = clean_name(value, flag)
    if value is not None and name is None:
        raise InputError(f"{flag} is empty.")
    return name


def date_from(value: str | None) -> str | None:
    """Checked now, before any work is done, and read again in each meeting's own zone."""
    if value is not None:
        day_meant(value, None)
    return value


def readers_from(value: str | None) -> tuple[str, ...]:
    if value is not None and not readers_in(value):
        raise InputError("--readers is empty.")
    return readers_in(value)


def as_of_from(value: str | None, settings: Settings) -> dt.date | None:
    return None if value is None else day_meant(value, settings.timezone, "--as-of")
