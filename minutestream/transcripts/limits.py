"""Limits on input, each far above a day-long meeting, and the checks that every reader's values pass."""

import math
import re

from minutestream.errors import InputError

FILE_BYTES = 100_000_000
UNPACKED_DOCX_BYTES = 100_000_000
DOCX_TAGS, DOCX_ATTRIBUTES, DOCX_NAMESPACE_CHARACTERS = 4_000_000, 1_500_000, 300
LINES = 1_000_000
UTTERANCE_CHARACTERS = 100_000
QUESTION_CHARACTERS = 4000
NAME_CHARACTERS = 200
MEETING_SECONDS = 1e10  # leaves room for producers whose clock is Unix time

_CONTROLS = re.compile("\x1b\\[[0-9;]*m|[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def check_size(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{what} has {size:,} {unit}, and the limit is {limit:,}. Split it into parts.")


def clean_text(value: object, what: str = "the utterance", limit: int = UTTERANCE_CHARACTERS) -> str:
    """One line of text. Control and colour codes go, because terminals obey them and DOCX cannot hold them."""
    if not isinstance(value, str):
        raise InputError(f"{what} must be text, not {_shown(value)}.")
    if len(value) > limit:
        raise InputError(f"{what} has {len(value):,} characters, and the limit is {limit:,}.")
    return one_line(value)


def one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())


def clean_name(value: object, what: str) -> str | None:
    """A speaker, id or other label. Numbers count as labels; None and the empty label mean that there is none."""
    if value is None:
        return None
    return clean_text(str(value) if type(value) in (int, float) else value, what, NAME_CHARACTERS) or None


def clean_seconds(value: object, what: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InputError(f"{what} must be a number of seconds, not {_shown(value)}.")
    if not 0 <= value <= MEETING_SECONDS:
        raise InputError(f"{what} must be seconds into the meeting, not {value}.")
    return round(float(value), 3)


def _shown(value: object) -> str:
    return f"a {type(value).__name__}" if isinstance(value, dict | list) else repr(value)[:60]
