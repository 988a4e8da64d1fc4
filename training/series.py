"""Read the invented series of meetings. Run on files, it checks them and counts what they hold."""

import datetime as dt
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_TAG = re.compile(r"t\d+(\.(same|owner|due|done|dropped))?|d\d+(\.(same|changed))?")


class Line(NamedTuple):
    speaker: str
    text: str
    tags: list[str]


@dataclass
class Script:
    language: str
    date: dt.date
    lines: list[Line] = field(default_factory=list)
    items: dict[str, list[str]] = field(default_factory=dict)  # text, and a task's owner and deadline
    values: dict[str, str] = field(default_factory=dict)  # by tag


@dataclass
class Series:
    id: str
    meetings: list[Script] = field(default_factory=list)
    questions: list[tuple[str, str]] = field(default_factory=list)


def read_series(path: Path) -> list[Series]:
    found: list[Series] = []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            if line.startswith("% "):
                found.append(Series(line[2:].strip()))
            elif line.strip():
                _take(found[-1], line.strip())
        except (ValueError, IndexError) as error:
            raise ValueError(f"{path}, line {number}: {error}") from error
    if faults := [f"{series.id}: {fault}" for series in found for fault in _faults(series)]:
        raise ValueError("\n".join([f"{path}:", *faults]))
    return found


def _take(series: Series, line: str) -> None:
    cells = [cell.strip() for cell in line[2:].split("|")]
    name, _, rest = cells[0].partition(" ")
    match line[:2]:
        case "# ":
            series.meetings.append(Script(cells[0], dt.date.fromisoformat(cells[1])))
        case "= ":
            series.meetings[-1].items[name] = [rest, *cells[1:]]
        case "> ":
            series.meetings[-1].values[name] = rest
        case "? ":
            series.questions.append((cells[0], cells[1]))
        case _:
            speaker, said = line.split(": ", 1)
            text, _, tags = said.partition(" @")
            series.meetings[-1].lines.append(Line(speaker, text, tags.replace("@", "").split()))


def _faults(series: Series) -> list[str]:
    faults, earlier = [], set[str]()
    for meeting in series.meetings:
        tags = {tag for line in meeting.lines for tag in line.tags}
        new, valued = {tag for tag in tags if "." not in tag}, {tag for tag in tags if tag.endswith(("owner", "due"))}
        faults += [f"{tag} is no tag" for tag in tags if not _TAG.fullmatch(tag)]
        faults += [f"{tag} is of no earlier meeting" for tag in tags - new if tag.split(".")[0] not in earlier]
        faults += [f"{name} needs both a tag and a = line in its meeting" for name in new ^ meeting.items.keys()]
        faults += [f"{name} needs both a tag and a > line in its meeting" for name in valued ^ meeting.values.keys()]
        faults += [f"{name} is numbered twice" for name in new & earlier]
        faults += [f"{n} has the wrong cells" for n, row in meeting.items.items() if len(row) != 1 + 2 * (n[0] == "t")]
        earlier |= new
    return faults + [f"a question names {item}" for _, item in series.questions if item not in {*earlier, "-"}]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        meetings = [meeting for series in read_series(Path(name)) for meeting in series.meetings]
        kinds = Counter(re.sub(r"\d", "", tag) for meeting in meetings for line in meeting.lines for tag in line.tags)
        print(name, f"{len(meetings)} meetings", dict(kinds))
