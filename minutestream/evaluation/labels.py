"""A labelled meeting, as one JSON file holds it. Numbers are places in `utterances`."""

import datetime as dt
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from minutestream.errors import InputError
from minutestream.schemas.inputs import SpeechReceived
from minutestream.transcripts import limits
from minutestream.transcripts.reading import Turn, place, speech


class Said(BaseModel):
    text: str
    speaker: str | int | None = None
    start: float | None = None
    end: float | None = None


class Label(BaseModel):
    """An owner or a deadline is scored only where it is given, also as null."""

    utterances: list[int]
    owner: str | None = None
    due: dt.date | None = None


class Query(BaseModel):
    """A span is the first and last utterance of an answer. Without any, the meeting does not say."""

    question: str = Field(min_length=1, max_length=limits.QUESTION_CHARACTERS)
    spans: list[tuple[int, int]]
    answer: str | None = None


class Labelled(BaseModel):
    utterances: list[Said] = Field(min_length=1)
    date: dt.date | None = None
    topic_starts: list[int] | None = None
    decisions: list[Label] | None = None
    actions: list[Label] | None = None
    queries: list[Query] = []

    @model_validator(mode="after")
    def _cites_what_was_said(self) -> Self:
        cited = [place for label in [*(self.decisions or []), *(self.actions or [])] for place in label.utterances]
        for number in [*cited, *(self.topic_starts or [])]:
            if number not in range(len(self.utterances)):
                raise ValueError(f"a label names utterance {number}, and they are 0 to {len(self.utterances) - 1}")
        return self

    def lines(self) -> list[SpeechReceived]:
        turns = (Turn(said.speaker, said.text, said.start, said.end) for said in self.utterances)
        bodies = (message.body for number, turn in enumerate(turns) for message in speech(str(number), turn))
        return [body for body in bodies if isinstance(body, SpeechReceived)]


def read_folder(folder: Path) -> list[Labelled]:
    if not (paths := sorted(path for path in folder.glob("*") if path.suffix.lower() == ".json")):
        raise InputError(f"{folder} is no folder with labelled meetings, one .json file each.")
    return [_read(path) for path in paths]


def _read(path: Path) -> Labelled:
    with place(str(path)):
        try:
            limits.check_size("the file", path.stat().st_size, limits.FILE_BYTES, "bytes")
            meeting = Labelled.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}.") from error
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            raise InputError(f"{where}{': ' * bool(where)}{problem['msg'].removeprefix('Value error, ')}.") from error
        if not meeting.lines():
            raise InputError("the meeting holds no speech.")
        return meeting
