"""A file of questions: one JSON object a line."""

from dataclasses import dataclass
from pathlib import Path

import orjson

from minutestream.errors import InputError
from minutestream.schemas.runs import QuestionAsked
from minutestream.transcripts import run_lines
from minutestream.transcripts.files import read_text
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import place

_EXAMPLE = '{"meeting": "standup", "question": "When do we launch?"}'


@dataclass(frozen=True)
class Asking:
    question: QuestionAsked
    meeting: str | None
    place: str


def read_questions(path: Path) -> list[Asking]:
    with place(str(path)):
        lines = enumerate(read_text(path).split("\n"), 1)
    if askings := [_read(line, f"{path}: line {number}") for number, line in lines if line.strip()]:
        return askings
    raise InputError(f"{path}: it holds no question. Write one a line, as {_EXAMPLE}.")


def _read(text: str, where: str) -> Asking:
    with place(where):
        try:
            line = {name.strip().lower(): value for name, value in orjson.loads(text).items()}
        except (orjson.JSONDecodeError, AttributeError) as error:
            raise InputError(f"expected a JSON object such as {_EXAMPLE}.") from error
        return Asking(run_lines.question(line), clean_name(line.get("meeting"), "meeting"), where)
