"""Find the words that set a deadline, and the date that they mean."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from minutestream.language import deadlines_en as en
from minutestream.language import deadlines_zh as zh
from minutestream.language.text import join

REACH = 60  # characters before a day that can belong to its phrase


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
_SHIFT_BEFORE = re.compile(f"(?:{en.SHIFT_BEFORE}|{zh.SHIFT_BEFORE})+$", re.IGNORECASE)
_SHIFT_AFTER = re.compile(f"(?:{en.SHIFT_AFTER}|{zh.SHIFT_AFTER})+", re.IGNORECASE)
_IDLE = re.compile(f"{en.IDLE}|{zh.IDLE}", re.IGNORECASE)
_TIME_WORD = re.compile(f"{en.TIME_WORD}|{zh.TIME_WORD}", re.IGNORECASE)
_ANOTHER_DATE = re.compile(r" ?[跟和与與及、] ?\d+ ?[月日号號]")
_PAST = re.compile(r"\b(?:last|past|ago|yesterday)\b|[过過]去|最近|去年|昨|上[个個周週次]", re.IGNORECASE)
_WEAK_MARKERS = ("on ", "for ")


@lru_cache(maxsize=4096)
def find_deadline(text: str) -> Deadline | None:
    """Of several days in a sentence, one with a marker wins, and then the one said last."""
    candidates = [
        ((not mention.rule.is_fallback, deadline.is_marked, mention.found.start()), deadline)
        for mention in _mentions(text)
        if (deadline := _whole_phrase(text, *mention.found.span()))
    ]
    return max(candidates)[1] if candidates else None


def deadline_around(before: str, words: str, after: str) -> str | None:
    """The whole phrase of which these words of a sentence are a part. None if it names no time to come."""
    if _ANOTHER_DATE.match(after):  # "6月9日跟6月6日这两场会议" names meetings
        return None
    lead = join([before, words])
    text, start = join([lead, after]), len(lead) - len(words)
    for mention in _mentions(text):
        if mention.found.start() < len(lead) and start < mention.found.end():
            deadline = _whole_phrase(text, *mention.found.span())
            return deadline.words if deadline else None
    deadline = _whole_phrase(text, start, len(lead)) if _TIME_WORD.search(words) and not _PAST.search(words) else None
    return deadline.words if deadline else None


def resolve(words: str, meeting_date: dt.date | None) -> dt.date | None:
    """None where the words name an event ("before the audit") or a day that does not exist.

    Also where only a part of them is understood: "two days before Friday" is not Friday.
    Without the meeting's date, only a whole date in digits is sure.
    """
    with suppress(ValueError, OverflowError):
        if meeting_date is None:
            return dt.date.fromisoformat(words)
        for found, rule in _mentions(words):
            rest = _IDLE.sub("", f"{words[: found.start()]} {words[found.end() :]}")
            return None if re.search(r"\w", rest) else rule.day(found, meeting_date)
    return None


def _whole_phrase(text: str, start: int, end: int) -> Deadline | None:
    """A day with the words on both sides that move it or mark it. None if it is past, or recurs."""
    if shift := _SHIFT_BEFORE.search(text, max(0, start - REACH), start):
        start = shift.start()
    if shift := _SHIFT_AFTER.match(text, end):
        end = shift.end()
    lead = text[max(0, start - REACH) : start]
    if _NOT_A_DEADLINE.search(lead) or text.startswith("的", end):
        return None
    before, after = _MARKER_BEFORE.search(lead), _MARKER_AFTER.match(text, end)
    is_marked = bool(after or (before and before[0].lower() not in _WEAK_MARKERS))
    return Deadline(f"{before[0] if before else ''}{text[start:end]}{after[0] if after else ''}", is_marked)


def _mentions(text: str) -> Iterator[_Mention]:
    """Matches that do not overlap, the longest first, and fallbacks last."""
    mentions = [_Mention(found, rule) for rule in _RULES for found in rule.pattern.finditer(text)]
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda m: (m.rule.is_fallback, -len(m.found[0]))):
        if taken.isdisjoint(span := range(*mention.found.span())):
            taken.update(span)
            yield mention
