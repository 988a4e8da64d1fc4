"""Changing a meeting. Each route returns once the change is stored, most with the minutes as they then stand."""

import datetime as dt

from fastapi import APIRouter

from minutestream.errors import InputError
from minutestream.render.json import as_json
from minutestream.schemas.corrections import ItemKind, ItemStatus
from minutestream.schemas.inputs import MeetingDescribed, MeetingEnded
from minutestream.schemas.outputs import SuggestionKind, evidence_id
from minutestream.schemas.records import Record
from minutestream.schemas.standing import MeetingRestricted
from minutestream.service.service import Change, Service
from minutestream.service.writing import Report
from minutestream.transcripts import correction_lines
from minutestream.transcripts.drafts import WrittenMinutes
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.standing_lines import readers_in
from minutestream.transcripts.times import parse_date
from minutestream.web.callers import Admin, Guarded, Id, Member, Sent
from minutestream.web.routes.meetings import Minutes

router = APIRouter(prefix="/meetings/{meeting}", tags=["corrections"])


class Heading(Guarded):
    title: str | None = None
    date: dt.date | None = None


class Renaming(Sent):
    speaker: str
    name: str


class Words(Guarded):
    text: str | None = None
    speaker: str | None = None


class NewItem(Sent):
    kind: ItemKind
    text: str
    owner: str | None = None
    due: str | None = None
    utterance: str | None = None


class Edit(Guarded):
    """An empty owner or due takes it away."""

    text: str | None = None
    owner: str | None = None
    due: str | None = None
    status: ItemStatus | None = None
    title: str | None = None


class Acceptance(Guarded):
    """What is left out stays as it was suggested."""

    kind: SuggestionKind | None = None
    text: str | None = None
    owner: str | None = None
    due: str | None = None


class Readers(Sent):
    """None opens the meeting to everyone."""

    readers: list[str]


@router.patch("", response_model=Minutes)
def set_title_or_date(service: Member, meeting: Id, sent: Heading) -> Record:
    header = MeetingDescribed(clean_name(sent.title, "title"), sent.date and parse_date(sent.date.isoformat()))
    if header == MeetingDescribed():
        raise InputError("nothing is changed: give a title or a date.")
    with service.editing:
        minutes = service.minutes(meeting)
        sent.check({"title": minutes.title, "date": minutes.date})
        return _changed(service, meeting, header)


@router.delete("", status_code=204)
def forget_meeting(service: Admin, meeting: Id) -> None:
    """Erases it and all that came of it, for good."""
    service.forget(meeting)


@router.post("/end", response_model=Minutes)
def end_meeting(service: Member, meeting: Id) -> Record:
    return _changed(service, meeting, MeetingEnded())


@router.put("/minutes")
def import_minutes(service: Member, meeting: Id, sent: WrittenMinutes) -> Report:
    """Replaces the topics and items by minutes written elsewhere. It returns what the checks held back."""
    service.sight.stored(meeting)
    return service.writing.write(meeting, sent.entries())


@router.post("/rewrite")
def rewrite_minutes(service: Member, meeting: Id) -> Report:
    """Has the server's chat model write the minutes again."""
    return service.writing.write(meeting)


@router.put("/readers", response_model=Minutes)
def restrict_meeting(service: Member, meeting: Id, sent: Readers) -> Record:
    return _changed(service, meeting, MeetingRestricted(readers_in(sent.readers)))


@router.post("/speakers", response_model=Minutes)
def rename_speaker(service: Member, meeting: Id, sent: Renaming) -> Record:
    return _corrected(service, meeting, "speaker.renamed", sent.model_dump())


@router.patch("/utterances/{utterance}", response_model=Minutes)
def correct_utterance(service: Member, meeting: Id, utterance: Id, sent: Words) -> Record:
    with service.editing:
        for said in service.minutes(meeting).utterances.values():
            if utterance.removeprefix(evidence_id(meeting, "")) in said.lines:
                sent.check({"text": said.text, "speaker": said.speaker})
        return _corrected(service, meeting, "utterance.corrected", {"utterance": utterance, **sent.model_dump()})


@router.post("/items", response_model=Minutes)
def add_item(service: Member, meeting: Id, sent: NewItem) -> Record:
    return _corrected(service, meeting, "item.added", sent.model_dump())


@router.patch("/items/{item}", response_model=Minutes)
def edit_item(service: Member, meeting: Id, item: Id, sent: Edit) -> Record:
    with service.editing:
        _check_item(service, meeting, item, sent)
        return _corrected(service, meeting, "item.edited", {"item": item, **sent.model_dump()})


@router.delete("/items/{item}", response_model=Minutes)
def remove_item(service: Member, meeting: Id, item: Id) -> Record:
    """This also dismisses a suggestion."""
    return _corrected(service, meeting, "item.removed", {"item": item})


@router.post("/items/{item}/restore", response_model=Minutes)
def restore_item(service: Member, meeting: Id, item: Id) -> Record:
    """Undoes a removal or a dismissal."""
    return _corrected(service, meeting, "item.restored", {"item": item})


@router.post("/suggestions/{item}/accept", response_model=Minutes)
def accept_suggestion(service: Member, meeting: Id, item: Id, sent: Acceptance) -> Record:
    with service.editing:
        if sent.was:
            is_open = any(each.id == item.upper() for each in service.minutes(meeting).suggestions)
            sent.check({"status": "open" if is_open else "settled"})
        return _corrected(service, meeting, "suggestion.accepted", {"item": item, **sent.model_dump()})


def _check_item(service: Service, meeting: str, item: str, sent: Guarded) -> None:
    minutes = as_json(service.minutes(meeting))
    for entry in (entry for kind in ("decisions", "actions", "questions", "topics") for entry in minutes[kind]):
        if entry["id"] == item.upper():
            present = {name: entry.get(name) for name in ("owner", "status", "title")}
            text, due = entry.get("text", entry.get("summary")), entry.get("due") or entry.get("due_text")
            sent.check(present | {"text": text, "due": due})


def _corrected(service: Service, meeting: str, kind: str, line: Record) -> Record:
    service.sight.stored(meeting)
    return _changed(service, meeting, correction_lines.read(kind, {"type": kind, **line}))


def _changed(service: Service, meeting: str, change: Change) -> Record:
    service.correct(meeting, change)
    return as_json(service.minutes(meeting))
