"""What stands around the speech: a title, a date, pasted chat, and the exporting product's own notices."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import NamedTuple

from minutestream.errors import InputError
from minutestream.language.sentences import ends_sentence
from minutestream.language.text import count_words
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.transcripts.labels import FIELD, split_label
from minutestream.transcripts.limits import NAME_CHARACTERS, clean_name
from minutestream.transcripts.reading import Reading, Turn
from minutestream.transcripts.times import CLOCK, DATE, parse_date

_NOTICE = re.compile(
    r".{1,80} (?:started|stopped) transcription|.{1,80}(?:已开始|已停止)(?:听录|转录)"
    rf"|(?:transcription|meeting) ended after {CLOCK}\W*|transcribed by https?://\S+"
    r"|this editable transcript was computer generated.*|ai-generated content may be incorrect\W*"
    r"|[（(]?(?:注[:：] ?)?(?:以上|本|此|该|文档)?(?:部分)?(?:内容|文档|转写|纪要|文本)"
    r".{0,8}由.{0,8}(?:AI|人工智能).{0,4}生成.{0,40}"
    r"|[-=_*]{3,}",
    re.IGNORECASE,
)
_CHAT = re.compile(
    rf"(?:\S+ )?{CLOCK}\s+(?:From|从) .+:|{CLOCK}\t.+:\t|From .+ to .+:|\[[^\]]*{CLOCK}\] [^:]+$|(?:meeting )?chat\W*$",
    re.IGNORECASE,
)
_SECTION = re.compile(r"\W*(?:transcript|notes|文字记录|转写|WEBVTT.*)\W*", re.IGNORECASE)
_DURATION = re.compile(rf"{CLOCK}|(?:\d+ ?(?:h|m|s|min|小时|分钟|秒) ?)+")
_EXPORT_SUFFIX = re.compile(
    r"(?: ?\(\d{4}-[^)]*\))? [-–] (?:Transcript|Notes by Gemini)$|-\d{8}(?:_\d{6})?(?:UTC)?-(?:Meeting \w+|会议\w+)$",
    re.IGNORECASE,
)
_TITLE_FIELD = re.compile(r".*(?:title|subject|topic|name|meeting|主题|主題|标题|名称)", re.IGNORECASE)
_DATE_LEAD = re.compile(r"(?:[A-Za-z]{3,9}day|[A-Za-z]{3})?,? ?")
_ABOUT_THE_FILE = re.compile(r"export|generat|download|transcri|confidential|导出|生成|转写", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    text: str


def is_notice(line: str) -> bool:
    return len(line) < 400 and _NOTICE.fullmatch(line) is not None


def is_chat(line: str) -> bool:
    return _CHAT.match(line[:200]) is not None


def with_front_matter(top: Sequence[Line], turns: list[Turn]) -> Reading:
    """The turns, with whatever the lines above them say about the meeting. Other lines up there are reported."""
    top = [Line(line.number, line.text.strip()) for line in top if line.text.strip() and not is_notice(line.text)]
    opening = _unnamed_opening(top)
    top = top[: len(top) - len(opening)]
    facts = _Facts()
    for line in top:
        facts.take(line)
    if facts.unknown:
        first, last = facts.unknown[0], facts.unknown[-1]
        where = f"line {first.number}" if first is last else f"lines {first.number} to {last.number}"
        facts.notes.append(f"{where}, above the first turn, not read as speech: {first.text[:50]!r}")
    unnamed = [Turn(None, line.text, 0.0 if turns and turns[0].start is not None else None) for line in opening]
    return Reading.of(unnamed + turns, MeetingDescribed(clean_name(facts.title, "the title"), facts.date), facts.notes)


def _unnamed_opening(top: Sequence[Line]) -> Sequence[Line]:
    """Whole sentences just above the first name are a turn whose name was cut off, unless they are chat or notes."""
    if any(is_chat(line.text) or _SECTION.fullmatch(line.text) for line in top):
        return []
    start = len(top)
    while start and _is_spoken(top[start - 1].text):
        start -= 1
    return top[start:]


def _is_spoken(text: str) -> bool:
    words = count_words(text)
    labelled = (split := split_label(text)) is not None and count_words(split[0]) <= 3
    about_the_file = words < 25 and (_ABOUT_THE_FILE.search(text) or DATE.search(text))
    return words >= 5 and ends_sentence(text) and not labelled and not about_the_file


class _Facts:
    """The title and date, gathered line by line."""

    def __init__(self) -> None:
        self.title: str | None = None
        self.date: dt.date | None = None
        self.notes: list[str] = []
        self.unknown: list[Line] = []
        self._value_follows = False
        self._in_chat = False

    def take(self, line: Line) -> None:
        text, is_value = line.text, self._value_follows
        label, value = split_label(text) or (text, "")
        self._value_follows = False
        self._in_chat = self._in_chat or is_chat(text)
        if len(text) > NAME_CHARACTERS and not is_value:
            self.unknown.append(line)
        elif FIELD.fullmatch(label):
            self._take_field(line, label, value)
        elif _EXPORT_SUFFIX.search(text):
            self.title = _EXPORT_SUFFIX.sub("", text)
            self._take_date(line)
        elif (date := DATE.search(text)) and _DATE_LEAD.fullmatch(text[: date.start()]) and not is_chat(text):
            self._take_date(line)
        elif is_value or _SECTION.fullmatch(text) or _DURATION.fullmatch(text):
            pass
        elif not (self.title or self.unknown or self._in_chat or value or ends_sentence(text) or "://" in text):
            self.title = text
            self._take_date(line)
        else:
            self.unknown.append(line)

    def _take_field(self, line: Line, label: str, value: str) -> None:
        self._value_follows = not value
        if _TITLE_FIELD.fullmatch(label):
            self.title = value or self.title
        elif not _ABOUT_THE_FILE.search(label):
            self._take_date(line)

    def _take_date(self, line: Line) -> None:
        if self.date is None and DATE.search(line.text):
            try:
                self.date = parse_date(line.text)
            except InputError as error:
                self.notes.append(f"line {line.number}: {error} The meeting has no date unless --date gives one.")
