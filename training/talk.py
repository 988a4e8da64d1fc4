"""Read the invented meetings in talk/ and halting/. Run as a script, it checks the files that it is given."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

TAG = re.compile(r"[dt]\d+\+?|[pqmv]\d+|t\d+>|no-[dtp]|no|q")
MOODS = ("negative", "neutral", "positive")


@dataclass
class Line:
    speaker: str
    text: str
    tags: list[str]


@dataclass
class Topic:
    start: int
    title: str
    mood: str


@dataclass
class Talk:
    id: str
    language: str
    date: str
    lines: list[Line] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    items: dict[str, list[str]] = field(default_factory=dict)


def read_talks(path: Path) -> list[Talk]:
    talks: list[Talk] = []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            _add(talks, line.strip())
        except (ValueError, IndexError) as error:
            raise ValueError(f"{path}:{number}: {error}: {line}") from error
    for talk in talks:
        stated = {tag for line in talk.lines for tag in line.tags if re.fullmatch(r"[a-z]\d+", tag)}
        if stated != set(talk.items):
            raise ValueError(f"{path}: {talk.id}: tags and items differ in {sorted(stated ^ set(talk.items))}")
    return talks


def _add(talks: list[Talk], line: str) -> None:
    if line.startswith("# "):
        name, language, date = _cells(line[2:])
        talks.append(Talk(name, language, date))
    elif line.startswith("## "):
        title, mood = _cells(line[3:])
        if mood not in MOODS:
            raise ValueError("unknown mood")
        talks[-1].topics.append(Topic(len(talks[-1].lines), title, mood))
    elif line.startswith("= "):
        name, rest = line[2:].split(" ", 1)
        if name.startswith("t") and len(_cells(rest)) != 3:
            raise ValueError("a task needs its text, owner and deadline")
        talks[-1].items[name] = _cells(rest)
    elif line:
        speaker, rest = line.split(": ", 1)
        text, *parts = rest.split(" @")
        tags = " ".join(parts).split()
        if not all(TAG.fullmatch(tag) for tag in tags):
            raise ValueError("unknown tag")
        talks[-1].lines.append(Line(speaker, text, tags))


def _cells(text: str) -> list[str]:
    return [cell.strip() for cell in text.split("|")]


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        found = read_talks(Path(argument))
        lines, items = sum(len(t.lines) for t in found), sum(len(t.items) for t in found)
        print(f"{argument}: {len(found)} meetings, {lines} utterances, {items} items")
