"""Fields that a typed native line must have."""

import datetime as dt
from typing import TypeVar

from minutestream.errors import InputError
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import Json
from minutestream.transcripts.times import parse_moment

Choice = TypeVar("Choice", bound=str)


def needed(line: Json, field: str) -> str:
    if name := clean_name(line.get(field), field):
        return name
    raise InputError(f'{line.get("type", "the line")} needs "{field}".')


def one_of(line: Json, field: str, *choices: Choice) -> Choice:
    value = needed(line, field)
    for choice in choices:
        if choice == value.lower():
            return choice
    raise InputError(f'"{field}" must be one of {", ".join(choices)}, not {value!r}.')


def moment(line: Json, field: str) -> dt.datetime | None:
    written = clean_name(line.get(field), field)
    return parse_moment(written) if written else None


def truth(line: Json, field: str) -> bool | None:
    value = line.get(field)
    if isinstance(value, str):
        value = {"true": True, "false": False}.get(value.lower(), value)
    if value not in (True, False, None):
        raise InputError(f'"{field}" must be true or false.')
    return None if value is None else bool(value)
