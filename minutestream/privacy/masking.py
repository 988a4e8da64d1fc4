"""Replace personal data by the name of its kind, such as [phone]."""

import logging
import re
from collections.abc import Iterable
from typing import cast, get_args

from minutestream.privacy.addresses import addresses_in
from minutestream.privacy.credentials import credentials_in
from minutestream.privacy.findings import Finding, Kind
from minutestream.privacy.numbers import numbers_in

CONTEXT = 12  # characters before a placeholder, by which it is told from another of its kind

_PLACEHOLDER = re.compile(rf"\[({'|'.join(get_args(Kind))})\]")


def mask(text: str) -> str:
    parts, done = [], 0
    for start, end, kind in _findings(text):
        parts += [text[done:start], f"[{kind}]"]
        done = end
    return "".join([*parts, text[done:]])


def masked_kinds(text: str) -> set[Kind]:
    return {cast(Kind, kind) for kind in _PLACEHOLDER.findall(text)}


def restore(masked: str, originals: Iterable[str]) -> str:
    """Put values back from the texts that were quoted. One that could be either of two stays masked."""
    known = [(f.kind, mask(text[: f.start]), text[f.start : f.end]) for text in originals for f in _findings(text)]

    def value(placeholder: re.Match[str]) -> str:
        lead = masked[: placeholder.start()].lower()
        fitting = [(before, value) for kind, before, value in known if kind == placeholder[1]]
        in_place = {value for before, value in fitting if before and lead.endswith(before[-CONTEXT:].lower())}
        values = in_place or {value for _, value in fitting}
        return values.pop() if len(values) == 1 else placeholder[0]

    return _PLACEHOLDER.sub(value, masked)


class MaskingFormatter(logging.Formatter):
    """Tracebacks too: an exception's message may quote what was said."""

    def format(self, record: logging.LogRecord) -> str:
        return mask(super().format(record))


def mask_logs() -> None:
    """Where the program has set up logging of its own, that is left alone."""
    handler = logging.StreamHandler()
    handler.setFormatter(MaskingFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])


def _findings(text: str) -> list[Finding]:
    """In order. Those that overlap become one."""
    merged: list[Finding] = []
    for found in sorted([*credentials_in(text), *addresses_in(text), *numbers_in(text)], key=lambda f: f.start):
        if merged and found.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(found.end, merged[-1].end))
        else:
            merged.append(found)
    return merged
