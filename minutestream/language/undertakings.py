"""The projects and services that a statement names."""

import re
from collections.abc import Iterator
from typing import Literal

from minutestream.language.text import HAN
from minutestream.language.vocabulary import FUNCTION_WORDS, words_of

Kind = Literal["project", "service"]

_WORD = r"[A-Za-z][A-Za-z0-9-]+"
_NAMED: dict[Kind, re.Pattern[str]] = {
    "project": re.compile(
        rf"\b[Pp]roject (?P<after>[A-Z][\w-]+)|\b(?:[Tt]he|[Oo]ur) (?P<the>{_WORD}) (?:project|programme|initiative)\b"
        rf"|(?P<name>[A-Z][A-Za-z0-9-]+|[{HAN}]{{2,6}}?) ?(?:project\b|[项項]目(?![经經][理费]|[组組]|管理))"
    ),
    "service": re.compile(
        rf"\b(?:[Tt]he|[Oo]ur) (?P<the>{_WORD}) (?:service|API)\b|\b(?P<after>{_WORD})-(?:service|svc|api)\b"
        rf"|(?P<name>{_WORD}|[{HAN}]{{2,6}}?) ?(?:服[务務](?![器员員商费])|系[统統])"
    ),
}
_VAGUE = FUNCTION_WORDS | {"new", "old", "whole", "first", "last", "customer", "整个", "新", "旧", "所有"}


def undertakings_in(text: str) -> Iterator[tuple[Kind, str]]:
    for kind, pattern in _NAMED.items():
        for found in pattern.finditer(text):
            name = words_of(found[found.lastgroup or 0])[-1]  # Chinese has no space to tell where it begins
            if name.is_content and name.key not in _VAGUE:
                yield kind, name.text
