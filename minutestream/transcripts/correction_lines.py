"""Native lines that correct a meeting. The command line's corrections pass the same checks."""

from typing import get_args

from minutestream.errors import InputError
from minutestream.schemas import corrections
from minutestream.schemas.outputs import SuggestionKind
from minutestream.transcripts.fields import needed, one_of
from minutestream.transcripts.limits import clean_name, clean_text
from minutestream.transcripts.reading import Json
from minutestream.transcripts.times import DATE, parse_date

TYPES = (
    "speaker.renamed",
    "utterance.corrected",
    "item.edited",
    "item.added",
    "item.removed",
    "item.restored",
    "suggestion.accepted",
)
ITEM_CHARACTERS = 5000

_EDITABLE = ("text", "owner", "due", "status", "title")


def read(kind: str, line: Json) -> corrections.Correction:
    if kind == "speaker.renamed":
        return corrections.SpeakerRenamed(needed(line, "speaker"), needed(line, "name"))
    if kind == "utterance.corrected":
        _need_one(line, "text", "speaker")
        text = None if line.get("text") is None else _filled(clean_text(line["text"]), "text")
        speaker = None if line.get("speaker") is None else needed(line, "speaker")
        return corrections.UtteranceCorrected(_utterance(line), text, speaker)
    if kind == "item.added":
        item_kind = one_of(line, "kind", *get_args(corrections.ItemKind))
        cited = None if line.get("utterance") is None else _utterance(line)
        text = _filled(_wording(line, "text"), "text")
        return corrections.ItemAdded(item_kind, text, _owner(line) or None, due_from(line.get("due")) or None, cited)
    item = needed(line, "item").upper()
    if kind == "item.removed":
        return corrections.ItemRemoved(item)
    if kind == "item.restored":
        return corrections.ItemRestored(item)
    if kind == "suggestion.accepted":
        as_kind = None if line.get("kind") is None else one_of(line, "kind", *get_args(SuggestionKind))
        return corrections.SuggestionAccepted(
            item, as_kind, _wording(line, "text"), _owner(line), due_from(line.get("due"))
        )
    _need_one(line, *_EDITABLE)
    status = None if line.get("status") is None else one_of(line, "status", *get_args(corrections.ItemStatus))
    return corrections.ItemEdited(
        item, _wording(line, "text"), _owner(line), due_from(line.get("due")), status, _wording(line, "title")
    )


def _utterance(line: Json) -> str:
    """Its id, or its evidence id."""
    return _filled(clean_text(str(line.get("utterance", "")), "utterance", ITEM_CHARACTERS), "utterance")


def _wording(line: Json, field: str) -> str | None:
    return None if line.get(field) is None else _filled(clean_text(line[field], field, ITEM_CHARACTERS), field)


def _owner(line: Json) -> str | None:
    return None if line.get("owner") is None else clean_name(line["owner"], "owner") or ""


def due_from(given: object) -> str | None:
    """A whole date in one spelling, and other words as they are."""
    if given is None:
        return None
    words = clean_name(given, "due") or ""
    return parse_date(words).isoformat() if DATE.search(words) else words


def _filled(text: str | None, field: str) -> str:
    if not text:
        raise InputError(f'"{field}" is empty.')
    return text


def _need_one(line: Json, *fields: str) -> None:
    if all(line.get(field) is None for field in fields):
        raise InputError(f"nothing is changed: give one of {', '.join(fields)}.")
