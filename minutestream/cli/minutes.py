"""`minutes`: take transcripts in and write their minutes, or write those of a stored meeting."""

import datetime as dt
import re
import shlex
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import get_args

from minutestream.cli.arguments import Flags, date_from, name_from, readers_from
from minutestream.cli.destinations import deliver, destinations
from minutestream.cli.terminal import REFUSED, Terminal
from minutestream.errors import InputError
from minutestream.language.text import Language
from minutestream.models.sound import is_recording, recording_at
from minutestream.render.formats import Format, render
from minutestream.render.minutes import Minutes
from minutestream.render.template import Template
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.service.opening import open_service
from minutestream.service.recordings import push_recording
from minutestream.service.service import Service
from minutestream.service.submission import Given, day_meant
from minutestream.settings import load_settings
from minutestream.transcripts.files import read_file
from minutestream.transcripts.reading import place

BETTER_WITH_A_MODEL = "a chat model writes far better minutes. Add --model local (no key), or --model PROVIDER/NAME."


@dataclass(frozen=True)
class Request:
    files: list[Path]
    meeting: str | None
    date: str | None
    named_format: Format | None
    out: str | None
    language: Language | None
    template: Template | None
    readers: str | None
    service: str | None
    rewrite: bool

    @property
    def suffix(self) -> str:
        return self.template.suffix if self.template else self.format

    def rendered(self, minutes: Minutes) -> bytes:
        return (
            self.template.render(minutes, self.language)
            if self.template
            else render(minutes, self.format, self.language)
        )

    @property
    def format(self) -> Format:
        suffix = Path(self.out or "").suffix.lower()
        return self.named_format or next((known for known in get_args(Format) if suffix == f".{known}"), "md")


def write_minutes(flags: Flags, request: Request) -> int:
    """Returns the exit status."""
    if len(request.files) > 1 and request.meeting is not None:
        raise InputError("--meeting names one meeting, but there are several files. To join parts, use push --source.")
    if request.template and request.named_format:
        raise InputError("give either --format or --template: a template's own suffix says what it writes.")
    return _of_files(flags, request) if request.files else _of_stored_meeting(flags, request)


def _of_stored_meeting(flags: Flags, request: Request) -> int:
    meeting, date = name_from("--meeting", request.meeting), date_from(request.date)
    if meeting is None:
        raise InputError("give a transcript file, or --meeting ID for a meeting that is stored.")
    if request.readers is not None:
        raise InputError("--readers goes with a file. For a stored meeting, use: minutestream restrict MEETING USER...")
    if request.service is not None:
        raise InputError("--service goes with a file. For a stored meeting, use: minutestream link MEETING SERVICE")
    (path,) = destinations([re.sub(r'[\\/:*?"<>|]', "_", meeting)], [], request.out, request.suffix)
    with open_service(settings := load_settings(flags), Terminal()) as service:
        if date:
            service.correct(
                meeting, MeetingDescribed(date=day_meant(date, service.zone_of(meeting) or settings.timezone))
            )
        if request.rewrite or request.language or flags.get("model"):
            _have_written(service, meeting, flags, request, dt.datetime.now(dt.UTC))
        deliver(request.rendered(service.minutes(meeting)), path)
    return 0


def _of_files(flags: Flags, request: Request) -> int:
    settings, terminal, status = load_settings(flags), Terminal(), 0
    meeting, date = name_from("--meeting", request.meeting), date_from(request.date)
    paths = destinations([file.stem for file in request.files], request.files, request.out, request.suffix)
    is_built_in = False
    with ExitStack() as stack:
        # It is not opened for a file that is refused.
        service = cache(lambda: stack.enter_context(open_service(settings, terminal, encodes=True)))
        for file, path in zip(request.files, paths, strict=True):
            terminal.subject = str(file)
            try:
                about = name_from("--service", request.service)
                given = Given(file.stem, meeting, date, None, readers_from(request.readers), about, is_finished=True)
                began = dt.datetime.now(dt.UTC)
                stored = _take(file, replace(given, language=request.language), service, terminal)
                if settings.writers or request.rewrite:
                    _have_written(service(), stored, flags, request, began)
                minutes = service().minutes(stored)
                is_built_in |= minutes.written_by is None
                if minutes.date is None and any(action.due_text for action in minutes.actions):
                    terminal.note("the meeting has no date, so deadlines stay in words. --date gives it one.")
                gap = b"\n" if path is None and request.suffix == "md" and file is not request.files[0] else b""
                deliver(gap + request.rendered(minutes), path)
                terminal.note(f"stored as meeting {stored!r}" + (f"; the minutes are in {path}" if path else ""))
                if waiting := len(minutes.suggestions):
                    see = f"minutestream correct suggestions --meeting {shlex.quote(stored)}"
                    terminal.note(f"doubtful decisions or tasks, left out: {waiting}. See: {see}")
                if changes := service().changes_from(stored):
                    terminal.note(f"changes to earlier tasks or decisions: {changes}. See: minutestream review")
            except InputError as error:
                terminal.error(error)
                status = REFUSED
    if is_built_in and not (settings.tiers or settings.model):
        Terminal().note(BETTER_WITH_A_MODEL)
    return status


def _have_written(service: Service, meeting: str, flags: Flags, request: Request, since: dt.datetime) -> None:
    """Minutes that a model has written stay, unless another model or another language is asked for."""
    minutes, writers = service.minutes(meeting), [tier.name for tier in service.settings.writers]
    if not (writers or request.rewrite):
        return
    if request.language and request.language != minutes.asked_language:
        service.correct(meeting, MeetingDescribed(minutes_language=request.language))
    is_other_model = bool(flags.get("model")) and minutes.written_by not in writers
    again = request.rewrite or is_other_model or request.language not in (None, minutes.language)
    if failure := service.writing.ensure_written(meeting, since, again=again):
        service.reporter.note(failure)


def _take(file: Path, given: Given, service: Callable[[], Service], terminal: Terminal) -> str:
    if is_recording(file.name):
        recording = recording_at(file)
        with place(str(file)):
            return service().settle(push_recording(service(), recording, given, leave_open=True))
    for note in (reading := read_file(file)).notes:
        terminal.note(note)
    with place(str(file)):
        return service().take_transcript(reading.messages, given)
