"""Find the words that set a deadline, and the date that they mean."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from minutestream.language import deadlines_en as en
from minutestream.language import deadlines_zh as zh


class Deadline(NamedTuple):
    words: str
    is_marked: bool  # said with "by" or "之前", and so more than a mention of a day


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    day: Callable[[re.Match[str], dt.date], dt.date | None]
    is_fallback: bool


class _Mention(NamedTuple):
    found: re.Match[str]
    rule: _Rule


_RULES = [
    _Rule(re.compile(frame.format(pattern), re.IGNORECASE), day, rules is language.FALLBACKS)
    for language, frame in ((en, r"(?<![a-z0-9])(?:{})(?![a-z0-9]|['’]s)"), (zh, "{}"))
    for rules in (language.RULES, language.FALLBACKS)
    for pattern, day in rules
]
_MARKER_BEFORE = re.compile(f"{en.MARKER}$", re.IGNORECASE)
_MARKER_AFTER = re.compile(zh.MARKER)
_NOT_A_DEADLINE = re.compile(f"{en.NOT_A_DEADLINE}|{zh.NOT_A_DEADLINE}", re.IGNORECASE)
_WEAK_MARKERS = ("on ", "for ")


@lru_cache(maxsize=4096)
def find_deadline(text: str) -> Deadline | None:
    """Of several days in a sentence, one with a marker wins, and then the one said last."""
    candidates = []
    for found, rule in _mentions(text):
        lead = text[max(0, found.start() - 30) : found.start()]
        if _NOT_A_DEADLINE.search(lead) or text.startswith("的", found.end()):
            continue
        before, after = _MARKER_BEFORE.search(lead), _MARKER_AFTER.match(text, found.end())
        is_marked = bool(after or (before and before[0].lower() not in _WEAK_MARKERS))
        words = f"{before[0] if before else ''}{found[0]}{after[0] if after else ''}"
        candidates.append(((not rule.is_fallback, is_marked, found.start()), Deadline(words, is_marked)))
    return max(candidates)[1] if candidates else None


def resolve(words: str, meeting_date: dt.date | None) -> dt.date | None:
    """None where the words name an event ("before the audit") or a day that does not exist.

    Without the meeting's date, only a whole date in digits is sure.
    """
    with suppress(ValueError, OverflowError):
        if meeting_date is None:
            return dt.date.fromisoformat(words)
        for found, rule in _mentions(words):
            return rule.day(found, meeting_date)
    return None


def _mentions(text: str) -> Iterator[_Mention]:
    """Matches that do not overlap, the longest first, and fallbacks last."""
    mentions = [_Mention(found, rule) for rule in _RULES for found in rule.pattern.finditer(text)]
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda m: (m.rule.is_fallback, -len(m.found[0]))):
        if taken.isdisjoint(span := range(*mention.found.span())):
            taken.update(span)
            yield mention
