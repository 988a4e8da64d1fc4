"""`Name: text` lines: plain notes, Google Meet with its time marks, and Tencent Meeting with a time on each line."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from minutestream.language.text import join
from minutestream.transcripts.front_matter import Line, is_chat, is_notice, with_front_matter
from minutestream.transcripts.labels import MOSTLY, speakers_among, split_label
from minutestream.transcripts.reading import Reading, Turn
from minutestream.transcripts.times import CLOCK, DATE, clock_seconds, into_meeting

_TIME_FIRST = re.compile(rf"(?:[\[(（【](?P<bracketed>{CLOCK})[\])）】]|(?P<bare>{CLOCK})(?=\s|$))[\s-]*(?P<rest>.*)")
_TIME_AFTER_NAME = re.compile(
    rf"(?P<name>[^:：]{{1,80}}?)\s*(?:[\[(（【](?P<bracketed>{CLOCK})[\])）】] ?(?:[:：]|$)"
    rf"|\s(?P<bare>{CLOCK})[:：](?!\d))\s*(?P<rest>.*)"
)
_TRANSCRIPT_BEGINS = re.compile(r"\W{0,4}(?:transcript|文字记录)[:：]?|.{1,200} [-–] transcript", re.IGNORECASE)


class _Parts(NamedTuple):
    start: float | None
    label: str | None
    text: str  # after the label
    untimed: str  # the label included, for when it proves to be prose
    is_certain: bool = False


def read(lines: Sequence[Line]) -> Reading | None:
    lines = [Line(line.number, text) for line in lines if (text := line.text.strip()) and not is_notice(text)]
    parts = [_parts(line.text) for line in lines]
    begin = _after_front_matter(lines, parts)
    body = [part for part in parts[begin:] if part.untimed]
    speakers = speakers_among([part.label for part in body if part.label], len(body))
    speakers |= {part.label for part in body if part.label and part.is_certain}
    named = [index for index in range(begin, len(lines)) if parts[index].label in speakers]
    timed = [index for index in range(begin, len(lines)) if parts[index].start is not None]
    if _is_a_conversation([parts[index] for index in named], len(body)):
        first = named[0] - (named[0] - 1 in timed and not parts[named[0] - 1].untimed)
    elif len(timed) >= max(2, len(lines) / 5):
        first, speakers = timed[0], set()
    else:
        return None
    return with_front_matter(lines[:first], into_meeting(_turns(parts[first:], speakers)))


def _parts(line: str) -> _Parts:
    start = None
    if found := _TIME_FIRST.fullmatch(line):
        start, rest = clock_seconds(found["bracketed"] or found["bare"]), found["rest"]
        # A wrapped line may begin with a time ("6:30 on Saturdays"), which is then speech.
        if rest and found["bare"] and found["bare"].count(":") < 2 and not split_label(rest):
            return _Parts(None, None, line, line)
        line = rest
    elif found := _TIME_AFTER_NAME.fullmatch(line):
        start = clock_seconds(found["bracketed"] or found["bare"])
        return _Parts(start, found["name"], found["rest"], line, is_certain=bool(found["bracketed"]))
    label, text = split_label(line) or (None, line)
    return _Parts(start, None if label and DATE.search(label) else label, text, line)


def _after_front_matter(lines: Sequence[Line], parts: Sequence[_Parts]) -> int:
    """Generated notes and pasted chat have labels too, so look for speakers only below them."""
    last_label = max((index for index, part in enumerate(parts) if part.label), default=0)
    for index, line in enumerate(lines[:last_label]):
        if _TRANSCRIPT_BEGINS.fullmatch(line.text):
            return index + 1
    begin = 0
    for index, line in enumerate(lines[:last_label]):
        if index > begin + 5:
            break
        if is_chat(line.text) and not is_chat(lines[last_label].text):
            begin = index + 1
    return begin


def _is_a_conversation(named: Sequence[_Parts], lines: int) -> bool:
    """Any document has a few colons. Here most lines have a name, or names come back."""
    if not any(part.text for part in named) and len(named) >= lines:
        return False
    names = {part.label for part in named}
    return len(named) >= max(1, MOSTLY * lines * (lines > 4) or lines / 2) or len(named) > len(names) >= 2


def _turns(parts: Sequence[_Parts], speakers: set[str]) -> list[Turn]:
    turns: list[tuple[str | None, float | None, list[str]]] = []
    mark: float | None = None
    for part in parts:
        start = mark if part.start is None else part.start
        if not part.untimed:
            mark = start  # a time on a line of its own belongs to the next line only
            continue
        if part.label in speakers:
            turns.append((part.label, start, [part.text]))
        elif start is not None or not turns:
            turns.append((turns[-1][0] if turns and part.start is None else None, start, [part.untimed]))
        else:
            turns[-1][2].append(part.untimed)
        mark = None
    return [Turn(speaker, join(texts), start) for speaker, start, texts in turns]
