"""Minutes that were written elsewhere, in the JSON that `minutes` prints, as the entries of a draft."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from minutestream.errors import InputError
from minutestream.language.sentences import whole_sentences
from minutestream.schemas.drafts import DraftEntry, EntryKind, WritingRequested
from minutestream.transcripts.correction_lines import ITEM_CHARACTERS, due_from
from minutestream.transcripts.limits import NAME_CHARACTERS, check_size, clean_name, one_line
from minutestream.transcripts.reading import Json

MOST_ENTRIES, MOST_BYTES = 1000, 400_000  # twice a day-long meeting's, and within one Kafka message
MOST_CITED = 20

_OTHER_NAMES = {"tasks": "actions", "action_items": "actions", "open_questions": "questions", "key_points": "points"}

Text = Annotated[str, Field(max_length=ITEM_CHARACTERS), AfterValidator(one_line)]
Name = Annotated[str, Field(max_length=3 * NAME_CHARACTERS), AfterValidator(one_line)]


def _as_list(given: object) -> object:
    return given if isinstance(given, list | tuple) else [] if given is None else [given]


class _Given(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _with_usual_names(cls, given: object) -> object:
        """A list under a name that is not known would be taken for an empty one, and its items withdrawn."""
        if not isinstance(given, dict):
            return given
        fields = {"_".join(str(name).lower().split()): value for name, value in given.items()}
        return {_OTHER_NAMES.get(name, name): value for name, value in fields.items()}


class Line(_Given):
    text: Text
    evidence: Annotated[list[Name], BeforeValidator(_as_list), Field(description="Utterance ids, best first.")] = []


class Item(Line):
    id: Name | None = None
    owner: Name | None = None
    due_text: Name | None = Field(default=None, description="The deadline in the words that were said.")
    due: Name | None = None
    status: Name | None = None


class Topic(_Given):
    title: Text | None = None
    first: Name | None = Field(default=None, description="The id of its first utterance.")
    points: Annotated[list[Line], BeforeValidator(_as_list)] = []
    summary: Annotated[str, Field(max_length=4 * ITEM_CHARACTERS), AfterValidator(one_line)] | None = None


class WrittenMinutes(_Given):
    """Other fields are ignored, so that what `minutes --format json` prints can be edited and sent back."""

    overview: Text | None = None
    topics: Annotated[list[Topic], BeforeValidator(_as_list)] = []
    decisions: Annotated[list[Item], BeforeValidator(_as_list)] = []
    actions: Annotated[list[Item], BeforeValidator(_as_list)] = []
    questions: Annotated[list[Item], BeforeValidator(_as_list)] = []

    def entries(self) -> tuple[DraftEntry, ...]:
        if not (entries := tuple(self._entries())):
            raise InputError("these are no minutes: they have no overview, topics, decisions, actions or questions.")
        return _within_limits(entries)

    def _entries(self) -> Iterator[DraftEntry]:
        yield from (DraftEntry("overview", sentence) for sentence in whole_sentences(self.overview or ""))
        for topic in self.topics:
            first = [topic.first] if topic.first else [line for point in topic.points for line in point.evidence]
            yield DraftEntry("topic", topic.title or "", tuple(first[:1]))
            yield from (DraftEntry("point", point.text, tuple(point.evidence[:MOST_CITED])) for point in topic.points)
            if not topic.points:
                yield from (DraftEntry("summary", sentence) for sentence in whole_sentences(topic.summary or ""))
        kinds: dict[EntryKind, list[Item]] = {
            "decision": self.decisions,
            "task": self.actions,
            "question": self.questions,
        }
        for kind, item in ((kind, item) for kind, items in kinds.items() for item in items):
            owner, due = (
                (item.owner or None, item.due_text or due_from(item.due) or None) if kind == "task" else (None, None)
            )
            name = item.id.upper() if item.id else None
            yield DraftEntry(kind, item.text, tuple(item.evidence[:MOST_CITED]), name, owner, due, item.status)


_ENTRIES = TypeAdapter(Annotated[tuple[DraftEntry, ...], Field(max_length=MOST_ENTRIES)])


def read_minutes(document: Any) -> tuple[DraftEntry, ...]:
    try:
        return WrittenMinutes.model_validate(document).entries()
    except ValidationError as error:
        raise _refusal(error) from None


def read_text_of_minutes(text: str) -> tuple[DraftEntry, ...]:
    """A chat assistant gives them in a code fence."""
    try:
        return read_minutes(orjson.loads(re.sub(r"\A\s*```\w*|```\s*\Z", "", text)))
    except orjson.JSONDecodeError as error:
        raise InputError(f"it is not JSON ({error}).") from None


def read_request(line: Json) -> WritingRequested:
    """A native line gives `minutes` as above, or `entries` as the event has them."""
    name = clean_name(line.get("id"), "id")
    if line.get("minutes") is not None:
        return WritingRequested(name, read_minutes(line["minutes"]))
    try:
        entries = _ENTRIES.validate_python(line.get("entries") or ())
        items = [Item.model_validate(entry, from_attributes=True) for entry in entries]
    except ValidationError as error:
        raise _refusal(error) from None
    cleaned = (
        DraftEntry(
            entry.kind, item.text, tuple(item.evidence[:MOST_CITED]), item.id, item.owner, item.due_text, item.status
        )
        for entry, item in zip(entries, items, strict=True)
    )
    return WritingRequested(name, _within_limits(tuple(cleaned)))


def _within_limits(entries: tuple[DraftEntry, ...]) -> tuple[DraftEntry, ...]:
    check_size("the minutes", len(entries), MOST_ENTRIES, "entries")
    check_size("the minutes", len(orjson.dumps(entries)), MOST_BYTES, "bytes")
    return entries


def _refusal(error: ValidationError) -> InputError:
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"])) or "the document"
    return InputError(f"{where}: {problem['msg'].replace('dictionary or instance of', 'JSON object for')}.")
