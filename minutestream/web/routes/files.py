"""A whole file: a transcript or a recording."""

import asyncio
import datetime as dt
import io
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from minutestream.errors import MinutestreamError
from minutestream.models.sound import is_recording, read_recording
from minutestream.service.recordings import push_recording
from minutestream.service.service import Service
from minutestream.service.submission import Given
from minutestream.transcripts.files import read_bytes
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import place
from minutestream.transcripts.standing_lines import readers_in
from minutestream.web.callers import Bearer, Member, Notes

LINES = "application/x-ndjson"
PROGRESS_SECONDS = 0.5

_BODY = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

router = APIRouter(tags=["input"])


@dataclass
class Stored:
    meeting: str
    notes: list[str]


@router.post("/meetings", status_code=201, responses={201: {"model": Stored}}, openapi_extra={"requestBody": _BODY})
async def add_meeting(
    request: Request,
    service: Member,
    token: Bearer,
    name: Annotated[
        str, Query(max_length=500, description="The file's. A recording is known by its suffix.")
    ] = "meeting",
    meeting: str | None = None,
    date: Annotated[str | None, Query(description="It stands over the file's own.")] = None,
    default_date: Annotated[str | None, Query(description="For a file that has none.")] = None,
    readers: Annotated[str | None, Query(description="Only these users may read it: ana,ben.")] = None,
) -> Response:
    """The body is the file. It returns when the meeting is stored and ended.

    With `Accept: application/x-ndjson` it answers at once: lines of `progress`, then the meeting or an `error`.
    """
    shares, data = [0.0], await request.body()
    given = Given(
        PurePath(name).stem,
        meeting=clean_name(meeting, "meeting"),
        date=clean_name(date, "date"),
        readers=readers_in(readers),
        default_date=clean_name(default_date, "default_date"),
        is_finished=True,
    )
    service = service.acting_as(token.tenant, token.user, notes := Notes(shares.append), service.request_id)
    work = asyncio.ensure_future(
        asyncio.to_thread(_take, service, name, data, given)
    )  # it goes on if the client leaves
    if LINES not in request.headers.get("accept", ""):
        return JSONResponse(vars(Stored(await work, notes.notes)), 201)

    async def lines() -> AsyncIterator[bytes]:
        while not (await asyncio.wait([work], timeout=PROGRESS_SECONDS))[0]:
            yield orjson.dumps({"progress": min(shares[-1], 0.99)}) + b"\n"
        try:
            yield orjson.dumps(Stored(work.result(), notes.notes)) + b"\n"
        except MinutestreamError as error:
            yield orjson.dumps({"error": str(error)}) + b"\n"

    return StreamingResponse(lines(), 202, media_type=LINES)


def _take(service: Service, name: str, data: bytes, given: Given) -> str:
    began = dt.datetime.now(dt.UTC)
    with place(name):
        if is_recording(name):
            meeting = service.settle(push_recording(service, read_recording(io.BytesIO(data)), given, leave_open=True))
        else:
            for note in (reading := read_bytes(data)).notes:
                service.reporter.note(note)
            meeting = service.take_transcript(reading.messages, given)
    if service.settings.writers and (failure := service.writing.ensure_written(meeting, began)):
        service.reporter.note(failure)
    return meeting
