"""CSV, TSV and other tables with a header row, whatever the separator and the order of the columns."""

import csv
import re
from collections.abc import Iterator, Sequence

from minutestream.errors import InputError
from minutestream.language.text import count_words
from minutestream.transcripts.front_matter import Line, with_front_matter
from minutestream.transcripts.reading import Reading, Turn, in_time_order, place
from minutestream.transcripts.times import CLOCK, DATE, clock_seconds, into_meeting, parse_seconds

SEPARATORS = ",;\t|"
ROWS_ABOVE_HEADER = 30
SLOWEST_SPEECH = 30  # seconds a word; numbers that would make it slower still are milliseconds

# For each role, the headings that can play it, best first.
_HEADINGS = {
    "text": "text transcript transcription utterance speech content dialogue sentence said message words "
    "内容 发言内容 转写内容 文本 文字 发言 內容 發言內容",
    "speaker": "speakername speaker speakerlabel speakerid name who participant person from author "
    "发言人 说话人 讲话人 发言者 姓名 角色 發言人 說話人",
    "start": "start starttime begin begintime time timestamp timecode offset "
    "开始时间 开始 起始时间 时间 时间戳 開始時間 時間",
    "end": "end endtime stop 结束时间 结束 結束時間",
}
_UNIT = re.compile(r"(?:[(（\[].*|[ _](?:ms|s|secs?|seconds|milliseconds))$")
_MILLISECONDS = re.compile(r"(?:\b|_)(?:ms|milliseconds)\b|毫秒", re.IGNORECASE)


def read(lines: Sequence[Line]) -> Reading | None:
    filled = (index for index, line in enumerate(lines) if line.text.strip(f" {SEPARATORS}"))
    for index, _ in zip(filled, range(ROWS_ABOVE_HEADER), strict=False):
        for separator in SEPARATORS:
            header = next(csv.reader([lines[index].text[:2000]], delimiter=separator, skipinitialspace=True))
            columns = _columns(header)
            if "text" in columns and len(columns) > 1:
                top = [Line(line.number, line.text.strip(f' "{separator}')) for line in lines[:index]]
                turns = _turns(lines[index + 1 :], separator, header, columns)
                return with_front_matter([line for line in top if line.text != "sep="], turns)
    return None


def _columns(header: Sequence[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", _UNIT.sub("", cell.strip().lower())) for cell in header]
    found = {role: [name for name in known.split() if name in names] for role, known in _HEADINGS.items()}
    return {role: names.index(fitting[0]) for role, fitting in found.items() if fitting}


def _rows(lines: Sequence[Line], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the line on which it starts."""
    # An open quote swallows the extra line, which shows the file to be cut off.
    texts = [*(f"{line.text}\n" for line in lines), "end"]
    rows, start = csv.reader(texts, delimiter=separator, skipinitialspace=True), 0
    try:
        while start < len(lines):
            cells = next(rows)
            if rows.line_num > len(lines):
                raise csv.Error("a quotation mark is never closed, so the file may be cut off")
            yield lines[start].number, cells
            start = rows.line_num
    except csv.Error as error:
        raise InputError(f"line {lines[start].number}: {error}.") from error


def _turns(lines: Sequence[Line], separator: str, header: list[str], columns: dict[str, int]) -> list[Turn]:
    clocked = False
    turns = []
    for number, cells in _rows(lines, separator):
        if cells != header and any(cell.strip(" -:") for cell in cells):
            with place(f"line {number}"):
                turns.append(_turn(cells, separator, len(header), columns))
            clocked = clocked or any(":" in cell for cell in cells[columns.get("start", len(cells)) :][:1])
    if "start" in columns and not clocked and _are_milliseconds(turns, header[columns["start"]]):
        turns = [t._replace(start=t.start and t.start / 1000, end=t.end and t.end / 1000) for t in turns]
    return in_time_order(into_meeting(turns))


def _turn(cells: list[str], separator: str, width: int, columns: dict[str, int]) -> Turn:
    if len(cells) <= columns["text"]:
        raise InputError(f"the row has {len(cells)} of {width} cells and no text, so the file seems cut off.")
    if any(cell.strip() for cell in cells[width:]):
        if columns["text"] != width - 1:
            raise InputError(
                f"the row has {len(cells)} cells, the header {width}. Quote cells that hold {separator!r}."
            )
        cells = [*cells[: width - 1], f"{separator} ".join(cells[width - 1 :])]
    row = {role: cells[index].strip() for role, index in columns.items() if index < len(cells)}
    return Turn(row.get("speaker"), row["text"], _time(row.get("start")), _time(row.get("end")))


def _time(cell: str | None) -> float | None:
    if not cell:
        return None
    if DATE.match(cell) and (clock := re.search(rf"[ T]({CLOCK})", cell)):
        return clock_seconds(clock[1])
    return parse_seconds(cell.strip("[]"))


def _are_milliseconds(turns: list[Turn], heading: str) -> bool:
    times = [time for turn in turns for time in (turn.start, turn.end) if time is not None]
    if _MILLISECONDS.search(heading):
        return True
    if not times or _UNIT.search(heading.lower()) or not all(time.is_integer() for time in times):
        return False
    return max(times) - min(times) > SLOWEST_SPEECH * sum(count_words(turn.text) for turn in turns)
