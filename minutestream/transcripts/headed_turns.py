"""Turns under a heading that has a name and a time: Teams, Otter, Feishu and Zoom's saved captions."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from minutestream.language.text import join
from minutestream.transcripts.front_matter import Line, is_chat, is_notice, with_front_matter
from minutestream.transcripts.labels import could_be_name, looks_like_name, speakers_among, split_label
from minutestream.transcripts.reading import Reading, Turn
from minutestream.transcripts.times import CLOCK, DATE, clock_seconds, from_first_turn, into_meeting

_UNITS = {"hour": 3600, "minute": 60, "second": 1, "小时": 3600, "分钟": 60, "秒": 1}
_SPAN = re.compile(rf"(\d{{1,2}}) ?({'|'.join(_UNITS)})s?")
_SPANS = rf"(?:\d{{1,2}} ?(?:{'|'.join(_UNITS)})s? ?){{1,3}}"
_INITIALS = re.compile(r"[A-Z]{1,2}")


class Layout(NamedTuple):
    heading: re.Pattern[str]
    seconds: Callable[[str], float]
    on_meeting_clock: Callable[[list[Turn]], list[Turn]]


class Heading(NamedTuple):
    name: str | None
    start: float


def _span_seconds(text: str) -> float:
    return sum(int(count) * _UNITS[unit] for count, unit in _SPAN.findall(text))


ZOOM_CAPTIONS = Layout(re.compile(rf"\[(?P<name>.*)\] (?P<time>{CLOCK})"), clock_seconds, from_first_turn)
TEAMS_PANE = Layout(
    re.compile(rf"(?:(?P<name>.+?) )??(?P<time>{_SPANS})(?:{CLOCK})?", re.IGNORECASE), _span_seconds, list
)
NAME_AND_TIME = Layout(
    re.compile(rf"(?:(?P<name>.*?\S)(?P<gap>\s+))?(?P<time>{CLOCK})(?: ?- ?{CLOCK})?"), clock_seconds, into_meeting
)


def read(lines: Sequence[Line]) -> Reading | None:
    lines = [Line(line.number, text) for line in lines if (text := line.text.strip()) and not is_notice(text)]
    found = {layout: _headings(lines, layout) for layout in (ZOOM_CAPTIONS, TEAMS_PANE, NAME_AND_TIME)}
    layout = max(found, key=lambda layout: sum(heading.name is not None for heading in found[layout].values()))
    headings = found[layout]
    if not _is_the_layout(lines, headings):
        return None
    starts = list(headings)
    names = {heading.name for heading in headings.values()}
    stretches = [lines[start + 1 : end] for start, end in zip([-1, *starts], [*starts, len(lines)], strict=True)]
    if layout is TEAMS_PANE:
        following = [*(heading.name for heading in headings.values()), None, None]
        stretches = [_without_strays(stretch, names, following[n]) for n, stretch in enumerate(stretches)]
    turns = [
        Turn(heading.name, join(line.text for line in stretch), heading.start)
        for heading, stretch in zip(headings.values(), stretches[1:], strict=True)
    ]
    return with_front_matter(stretches[0], layout.on_meeting_clock(turns))


def _headings(lines: Sequence[Line], layout: Layout) -> dict[int, Heading]:
    """The headings by line index. A sentence that ends in a time ("we close at 6:30") is none."""
    matches = {
        index: found
        for index, line in enumerate(lines)
        if len(line.text) < 150 and (found := layout.heading.fullmatch(line.text)) and not DATE.search(line.text)
    }
    counts = Counter(found["name"] for found in matches.values())
    headings: dict[int, Heading] = {}
    for index, found in matches.items():
        name, start = found["name"] or None, layout.seconds(found["time"].lower())
        if layout is ZOOM_CAPTIONS or _is_heading(found, counts[name], under=headings.get(index - 1), start=start):
            headings[index] = Heading(name, start)
    return _without_chat(lines, headings)


def _is_heading(found: re.Match[str], count: int, *, under: Heading | None, start: float) -> bool:
    name = found["name"]
    if not name:
        return under is None or under.start == start  # otherwise it is all that somebody said
    if split_label(f"{name} ") and split_label(found[0]):
        return False
    if len(found.groupdict().get("gap") or "") > 1 and len(name.split()) <= 8:
        return True
    if count > 1:
        return could_be_name(name) or count > 3
    return (under is None or under.start == start) and (
        looks_like_name(name) or (name.islower() and could_be_name(name))
    )


def _without_chat(lines: Sequence[Line], headings: dict[int, Heading]) -> dict[int, Heading]:
    """Chat pasted on top has headings too, but with the time of day. Nor does a header's duration start a turn."""
    last = max(headings, default=0)
    if not headings or lines[last].text[-2:].lower() in ("am", "pm"):
        return headings
    kept: dict[int, Heading] = {}
    for index, heading in headings.items():
        is_stamped = lines[index].text[-2:].lower() in ("am", "pm") or is_chat(lines[index].text)
        if kept or not (is_stamped or (heading.name is None and heading.start >= headings[last].start > 0)):
            kept[index] = heading
    return kept


def _is_the_layout(lines: Sequence[Line], headings: dict[int, Heading]) -> bool:
    """Named headings must outnumber `Name: text` lines, and hold more than a scrap at the end of the file."""
    named = sum(heading.name is not None for heading in headings.values())
    if not named:
        return False
    body = lines[min(headings) :]
    labels = [split[0] for line in body if (split := split_label(line.text))]
    speakers = speakers_among(labels, len(lines))
    return named > sum(label in speakers for label in labels) and (named > 2 or len(body) >= len(lines) / 3)


def _without_strays(stretch: list[Line], names: set[str | None], next_name: str | None) -> list[Line]:
    """The Teams pane also copies each avatar's initials, and the name and the time on lines of their own."""
    end = len(stretch)
    if end and re.fullmatch(CLOCK, stretch[end - 1].text):
        end -= 1
    if end and stretch[end - 1].text in names:
        end -= 1
        next_name = stretch[end].text
    if end and next_name and _INITIALS.fullmatch(initials := stretch[end - 1].text):
        end -= set(initials) <= set(next_name.upper()) and (end > 1 or initials != "OK")
    return stretch[:end]
