"""generate_minutes: a meeting's minutes, or some topics of them, as a file."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from minutestream.language.phrases import Phrase
from minutestream.render.formats import render
from minutestream.render.minutes import NEEDED_TYPES, Minutes, fold_minutes
from minutestream.render.page import page_of
from minutestream.render.text import as_text
from minutestream.schemas.events import Key, derive_id
from minutestream.schemas.outputs import ItemRecorded
from minutestream.store.artifacts import Artifacts
from minutestream.store.reader import LogReader
from minutestream.tools.manifest import Cost, Json, Manifest, parameters
from minutestream.tools.tool import Call, Result, Tool, ToolError

Item = TypeVar("Item", bound=ItemRecorded)

_SUBJECT = Phrase("Minutes: {}", "会议纪要：{}")


class GenerateMinutes(Tool):
    manifest = Manifest(
        "generate_minutes",
        "Write the meeting's minutes to a file: all of them, or only some topics with their decisions and tasks.",
        parameters(
            {},
            {
                "topics": {"type": "array", "items": {"type": "string", "pattern": "^T[0-9]+$"}, "minItems": 1},
                "format": {"enum": ["md", "docx"], "default": "docx"},
            },
        ),
        preconditions=("the run is about a meeting that has speech", "each topic is closed"),
        effects=("a file in the artifacts folder",),
        compensation="deletes the file",
        is_repeatable=True,
        cost=Cost(cores=1, megabytes=200),
    )

    def __init__(self, reader: LogReader, artifacts: Artifacts) -> None:
        self._reader, self._artifacts = reader, artifacts

    def check(self, call: Call) -> None:
        self._minutes(call)

    def version(self, call: Call) -> str:
        return derive_id(self.rehearse(call).text)

    def rehearse(self, call: Call) -> Result:
        return self._result(call, self._minutes(call))

    def run(self, call: Call) -> Result:
        result = self._result(call, minutes := self._minutes(call))
        try:
            self._artifacts.write(Path(result.data["path"]), render(minutes, call.arguments.get("format", "docx")))
        except OSError as error:
            raise ToolError("cannot_write", f"{result.data['path']} cannot be written: {error.strerror}") from error
        if self._reader.standings_of([key := _key(call)]).forgotten:  # its sweep may have passed already
            self._artifacts.erase(key)
            raise ToolError("no_meeting", "the meeting was forgotten")
        return result

    def undo(self, call: Call, result: Result) -> None:
        Path(result.data["path"]).unlink(missing_ok=True)

    def stands(self, result: Result) -> bool:
        return Path(result.data["path"]).exists()

    def audience(self, call: Call) -> Collection[str | None]:
        return [call.user]

    def document(self, call: Call, made: Json, text: str) -> tuple[str, bytes]:
        """The DOCX of an earlier result, with its name. It is made again if it is Markdown, or not here."""
        path = Path(made["path"])
        if path.suffix == ".docx" and path.exists():
            return made["name"], path.read_bytes()
        minutes = self._minutes(replace(call, arguments={"topics": made["topics"]}))
        if as_text(page_of(minutes)) != text:
            raise ToolError("changed", "the minutes have changed, so the attachment would not match the message")
        return made["name"], render(minutes, "docx")

    def _result(self, call: Call, minutes: Minutes) -> Result:
        text, topics = as_text(page_of(minutes)), call.arguments.get("topics", [])
        stem = re.sub(r"[^\w-]+", "-", minutes.title).strip("-")[:50] or "minutes"
        path = self._artifacts.path(_key(call), f"{stem}-{derive_id(text)[:8]}.{call.arguments.get('format', 'docx')}")
        subject = _SUBJECT(minutes.language, f"{minutes.title} {minutes.date or ''}".strip())
        data = {"path": str(path), "name": f"{stem}.docx", "subject": subject, "topics": topics}
        return Result(str(path), text, data, (minutes.meeting,))

    def _minutes(self, call: Call) -> Minutes:
        if call.meeting is None:
            raise ToolError("no_meeting", "the request is about no meeting. Give --meeting")
        minutes = fold_minutes(call.meeting, self._reader.history(_key(call), NEEDED_TYPES))
        if not (minutes.utterances or minutes.open_topic):
            raise ToolError("no_minutes", "nothing has been said in this meeting")
        wanted, known = call.arguments.get("topics"), [topic.id for topic in minutes.topics]
        if missing := [topic for topic in wanted or () if topic not in known]:
            raise ToolError(
                "no_topic", f"the meeting has no topic {missing[0]}. It has: {', '.join(known) or 'none yet'}"
            )
        return _only(minutes, wanted) if wanted else minutes


def _key(call: Call) -> Key:
    return Key(call.tenant, "meeting", call.meeting or "")


def _only(minutes: Minutes, wanted: Collection[str]) -> Minutes:
    """An item belongs to the topic in which it was first stated. One that rests on no speech belongs to none."""
    positions = {line: said.position for said in minutes.utterances.values() for line in said.lines}
    topics = tuple(topic for topic in minutes.topics if topic.id in wanted)
    prefix = f"utterance:{minutes.meeting}/"
    spans = [[positions[end.removeprefix(prefix)] for end in (topic.first, topic.last)] for topic in topics]

    def theirs(items: tuple[Item, ...]) -> tuple[Item, ...]:
        stated = ((item, minutes.utterances[item.evidence[0]].position) for item in items if item.evidence)
        return tuple(item for item, position in stated if any(first <= position <= last for first, last in spans))

    decisions, actions, questions = theirs(minutes.decisions), theirs(minutes.actions), theirs(minutes.questions)
    return replace(
        minutes,
        topics=topics,
        open_topic=None,
        decisions=decisions,
        actions=actions,
        questions=questions,
        verdicts=(),
        suggestions=(),
        written=minutes.written and replace(minutes.written, text=""),  # it tells of the other topics too
    )
