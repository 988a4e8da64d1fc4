"""Tasks across meetings: as a table for a terminal, as JSON lines, or as CSV for a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from typing import Literal

import orjson
from rich.console import Console
from rich.table import Table
from rich.text import Text

from minutestream.schemas.records import Record

TaskFormat = Literal["table", "json", "csv"]

_CSV_COLUMNS = ("owner", "due", "text", "due_text", "status", "meeting", "id", "title", "date")
_FORMULA = ("=", "+", "-", "@")


def render_tasks(tasks: Sequence[Record], output_format: TaskFormat, width: int) -> bytes:
    match output_format:
        case "json":
            return b"".join(orjson.dumps(task, option=orjson.OPT_APPEND_NEWLINE) for task in tasks)
        case "csv":
            return _as_csv(tasks)
        case "table":
            return _as_table(tasks, width)


def _as_csv(tasks: Sequence[Record]) -> bytes:
    """Without the byte order mark, Excel would read Chinese in the machine's own code page."""
    rows = ([_inert(task[column] or "") for column in _CSV_COLUMNS] for task in tasks)
    csv.writer(text := io.StringIO()).writerows([_CSV_COLUMNS, *rows])
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: str) -> str:
    """A spreadsheet would run it as a formula, also in full-width signs."""
    return f"'{cell}" if unicodedata.normalize("NFKC", cell[:1]).startswith(_FORMULA) else cell


def _as_table(tasks: Sequence[Record], width: int) -> bytes:
    table = Table(box=None, pad_edge=False)
    for heading in ("Owner", "Due", "Task", "Meeting", "Id"):
        table.add_column(heading, overflow="fold")
    for task in tasks:
        text = task["text"] + f" ({task['status']})" * (task["status"] != "open")
        cells = (task["owner"], task["due"] or task["due_text"], text, task["meeting"], task["id"])
        table.add_row(*(Text(cell or "–") for cell in cells))
    Console(file=(written := io.StringIO()), width=width, color_system=None).print(table)
    return "".join(f"{line.rstrip()}\n" for line in written.getvalue().splitlines()).encode()
