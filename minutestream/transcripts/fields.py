"""Fields that a typed native line must have."""

from typing import TypeVar

from minutestream.errors import InputError
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import Json

Choice = TypeVar("Choice", bound=str)


def needed(line: Json, field: str) -> str:
    if name := clean_name(line.get(field), field):
        return name
    raise InputError(f'{line["type"]} needs "{field}".')


def one_of(line: Json, field: str, *choices: Choice) -> Choice:
    value = needed(line, field)
    for choice in choices:
        if choice == value.lower():
            return choice
    raise InputError(f'"{field}" must be one of {", ".join(choices)}, not {value!r}.')
