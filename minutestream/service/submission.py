"""Address what a file holds: which tenant, meeting or service each of its inputs belongs to."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

from dateutil.tz import tzlocal

from minutestream.errors import InputError
from minutestream.language.text import Language
from minutestream.privacy.standings import may_read
from minutestream.schemas.calls import ActionRequested, ReconciliationRequested
from minutestream.schemas.diagnoses import ServiceLinked
from minutestream.schemas.events import Event, Key, derive_id, key_for, received
from minutestream.schemas.inputs import (
    AlertReceived,
    Input,
    MeetingDescribed,
    MeetingEnded,
    MeetingInput,
    SpeechReceived,
)
from minutestream.schemas.routes import PolicyCommand
from minutestream.schemas.standing import ForgettingRequested, MeetingRestricted
from minutestream.settings import Settings
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import Message, in_utc, place
from minutestream.transcripts.times import parse_date

_DAYS_AGO = {"today": 0, "yesterday": 1, "今天": 0, "昨天": 1}


@dataclass(frozen=True)
class Given:
    """What the user said about a file, which stands over what the file says."""

    stem: str
    meeting: str | None = None
    date: str | None = None  # as typed, since its meaning can depend on the meeting's zone
    source: str | None = None
    readers: tuple[str, ...] = ()
    service: str | None = None  # that the meeting is about, and whose alerts name none
    default_date: str | None = None  # for a file that has none
    language: Language | None = None  # for a chat model to write in
    is_finished: bool = False  # all of the meeting comes at once


@dataclass
class Submission:
    """One key's inputs, in order, with its headers merged into one."""

    header: MeetingDescribed = field(default_factory=MeetingDescribed)
    inputs: list[Input] = field(default_factory=list)
    default_title: str | None = None
    restriction: MeetingRestricted | None = None

    @property
    def speech(self) -> list[SpeechReceived]:
        return [line for line in self.inputs if isinstance(line, SpeechReceived)]

    def restrict(self, restriction: MeetingRestricted) -> None:
        """The latest stands, but what a damaged line leaves never replaces one that says more."""
        match restriction.given_by:
            case "damaged_header" if self.restriction or self.speech:
                return
            case "damaged_readers" if self.restriction and self.restriction.given_by != "damaged_header":
                return
        self.restriction = restriction

    def events(self, key: Key, now: dt.datetime, actor: str, request: str) -> Iterator[Event]:
        """`request` tells this sending from another. Under the same one, the same inputs are repeats."""

        def event(body: Input, occasion: str) -> Event:
            return received(key, body, time=now, actor=actor, occasion=occasion)

        if self.restriction:  # first, so that not even the title is published
            yield event(self.restriction, request)
        if self.default_title and not self.header.title:
            yield event(MeetingDescribed(self.default_title), "")  # only once, so that it never undoes a later title
        if self.header != MeetingDescribed():
            yield event(self.header, request)
        last_speech = None
        for place_in_it, body in enumerate(self.inputs):
            # An end in the middle of a file is tied to its place, and is a repeat when the file comes again.
            # Speech is tied to its place too, since "Yes." may come twice.
            occasion = f"{request} {place_in_it}" if isinstance(body, SpeechReceived) else request
            yield (sent := event(body, last_speech if last_speech and isinstance(body, MeetingEnded) else occasion))
            last_speech = sent.id if isinstance(body, SpeechReceived) else last_speech


def address(messages: Sequence[Message], settings: Settings, given: Given) -> dict[Key, Submission]:
    tenant = settings.tenant
    if other := next((message.tenant for message in messages if message.tenant not in (None, tenant)), None):
        raise InputError(f"a line is for the tenant {other!r}, but this command runs as {tenant!r}. Give --tenant.")
    named = list(dict.fromkeys(m.name for m in messages if m.name and isinstance(m.body, MeetingInput)))
    if given.meeting and len(named) > 1:
        raise InputError(f"it holds {len(named)} meetings, which --meeting would mix into one.")
    derived = None if given.meeting or len(named) == 1 else _name_from_speech(messages, given.stem)

    submissions: dict[Key, Submission] = {}
    for body, name, _ in messages:
        if isinstance(body, MeetingInput):
            key = Key(tenant, "meeting", given.meeting or name or derived or named[0])
        else:
            key = key_for(tenant, name or (given.service if isinstance(body, AlertReceived) else None) or "", body)
        if key.kind == "service" and not key.name:
            raise InputError("an alert has no label named service. Add one to its rule, or give --service.")
        submission = submissions.setdefault(
            key, Submission(default_title=title_of(given) if key.name == derived else None)
        )
        _take(submission, body, given, settings)
    for submission in (submission for key, submission in submissions.items() if key.kind == "meeting"):
        _apply(given, submission, settings)
    return submissions


def check_names_self(restriction: MeetingRestricted, user: str) -> None:
    if not may_read(user, restriction.readers):
        raise InputError(f"you act as {user!r}, who is not among the readers. Add that name, or give --user.")


def _take(submission: Submission, body: Input, given: Given, settings: Settings) -> None:
    if isinstance(body, ReconciliationRequested) or (isinstance(body, ActionRequested) and body.confirms):
        raise InputError("a file may not confirm or reconcile a run. Use: minutestream do --confirm, or reconcile")
    if isinstance(body, PolicyCommand):
        raise InputError("a file may not change a policy. Use: minutestream policy")
    if isinstance(body, MeetingDescribed) and not body.is_correction:
        submission.header = body.over(submission.header)
    elif isinstance(body, MeetingRestricted):
        submission.restrict(body)
    elif isinstance(body, SpeechReceived):
        submission.inputs.append(replace(body, source=body.source or given.source))
    elif isinstance(body, ActionRequested):  # a file may come from anyone
        submission.inputs.append(replace(body, needs_confirmation=True))
    else:
        submission.inputs.append(in_utc(body, settings.timezone))


def _apply(given: Given, submission: Submission, settings: Settings) -> None:
    if any(isinstance(body, ForgettingRequested) for body in submission.inputs):
        raise InputError("a file may not erase a meeting. Use: minutestream forget MEETING --yes")
    if given.service:
        links = [body for body in submission.inputs if isinstance(body, ServiceLinked)]
        link = ServiceLinked(given.service, links[-1].started if links else None)
        submission.inputs = [link, *(body for body in submission.inputs if not isinstance(body, ServiceLinked))]
    zone = ZoneInfo(submission.header.timezone) if submission.header.timezone else settings.timezone
    if given.date:
        submission.header = replace(submission.header, date=None)
        submission.inputs.insert(0, MeetingDescribed(date=day_meant(given.date, zone), is_correction=True))
    elif given.default_date and not submission.header.date:
        submission.header = replace(submission.header, date=day_meant(given.default_date, zone, "the date"))
    if submission.speech and (given.language or given.is_finished):
        asked = MeetingDescribed(minutes_language=given.language, is_finished=given.is_finished)
        submission.header = asked.over(submission.header)
    if given.readers:
        submission.restriction = MeetingRestricted(given.readers)
    if submission.restriction:
        check_names_self(submission.restriction, settings.user)


def day_meant(typed: str, zone: dt.tzinfo | None, flag: str = "--date") -> dt.date:
    """A date, a moment, or today or yesterday, where the meeting was held. Without a zone, it is the machine's."""
    now = dt.datetime.now(dt.UTC).astimezone(zone)
    if (days_ago := _DAYS_AGO.get(typed.strip().lower())) is not None:
        return now.date() - dt.timedelta(days_ago)
    with place(flag):
        return parse_date(typed, zone or tzlocal())


def title_of(given: Given) -> str | None:
    return clean_name(given.stem[:150], "the file's name")


def _name_from_speech(messages: Sequence[Message], stem: str) -> str:
    """Two files named `transcript.vtt` never mix, and the same file twice is one meeting."""
    speech = [(m.body.speaker, m.body.text) for m in messages if isinstance(m.body, SpeechReceived)]
    return f"{title_of(Given(stem)) or 'meeting'}-{derive_id(speech)[:8]}"
