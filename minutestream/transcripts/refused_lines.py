"""What can still be told from a refused line. The speech after it must not become public, or join another meeting."""

import re
from contextlib import suppress
from dataclasses import dataclass

import orjson

from minutestream.errors import InputError
from minutestream.schemas.standing import MeetingRestricted
from minutestream.transcripts.limits import clean_name
from minutestream.transcripts.reading import Json
from minutestream.transcripts.service_lines import loads
from minutestream.transcripts.standing_lines import readers_in

MOST_MEETINGS = 20  # that one damaged line is taken to name

_STRING = r""""(?:[^"\\]|\\.){0,1200}"|'[^'\\]{0,1200}'"""
_BEFORE_NAME = r"""(?:[{,]\s*["']?|(?<!\\)"(?=\w{1,20}"\s*:))"""  # the comma may be what is missing
_FIELD = re.compile(
    rf"""{_BEFORE_NAME}(\w{{1,20}})["']?\s*:\s*({_STRING}|\d{{1,20}}(?=\s*[,}}])|null|\[[^\[\]{{]*\]?)?"""
)
_CUT_NAME = re.compile(r"""[{,]\s?["'](\w{1,20})["']?\s?$""")
_OF_HEADERS = {"meeting", "title", "date", "timezone", "readers"}
_NOT_OF_HEADERS = {"text", "speaker", "id", "start", "end", "final", "type"}


@dataclass(frozen=True)
class RefusedLine:
    meetings: tuple[str, ...] = ()  # the ids that can be read. A damaged line may be several run together
    tenant: str | None = None
    names_meeting: bool = False  # or it may have, before it was damaged
    asks_for_readers: bool = False
    readers: tuple[str, ...] = ()  # none, where the list cannot be read
    is_damaged_header: bool = False

    def restriction(self, sender: str) -> MeetingRestricted | None:
        """Where the readers cannot be read, the sender is the only one, and can put that right."""
        if self.readers:
            return MeetingRestricted(self.readers, "header")
        if self.asks_for_readers:
            return MeetingRestricted((sender,), "damaged_readers")
        return MeetingRestricted((sender,), "damaged_header") if self.is_damaged_header else None


def read_refused(record: object) -> RefusedLine:
    """The record is a line's bytes, or the value that they were parsed to."""
    if isinstance(record, bytes):
        try:
            record = loads(record)
        except orjson.JSONDecodeError:
            return _damaged(record.decode(errors="replace").replace("\0", ""))
    if isinstance(record, dict):
        return _parsed({name.strip().lower(): value for name, value in record.items()})
    return _damaged(record if isinstance(record, str) else repr(record))  # a header in a list, or encoded twice


def _parsed(line: Json) -> RefusedLine:
    meeting, readers = _name(line.get("meeting")), line.get("readers")
    return RefusedLine(
        meetings=(meeting,) if meeting else (),
        tenant=_name(line.get("tenant")),
        names_meeting=line.get("meeting") is not None,
        asks_for_readers=readers not in (None, "", [], ()),
        readers=_readers(readers),
    )


def _damaged(text: str) -> RefusedLine:
    fields = [(name.lower(), _value(written), written) for name, written in _FIELD.findall(text)]
    names, cut = {name for name, _, _ in fields}, _CUT_NAME.search(text[-30:])
    names |= {name for name in ("meeting", "readers") if cut and name.startswith(cut[1].lower())}
    lists = [value for name, value, written in fields if name == "readers" and value != [] and written != "null"]
    is_open = not lists and any(name == "readers" for name, _, _ in fields)  # it says that there are no readers
    meetings = dict.fromkeys(filter(None, (_name(value) for name, value, _ in fields if name == "meeting")))
    is_header = "meeting.described" in text or (bool(names & _OF_HEADERS) and names.isdisjoint(_NOT_OF_HEADERS))
    return RefusedLine(
        meetings=tuple(meetings)[:MOST_MEETINGS],
        tenant=next((_name(value) for name, value, _ in fields if name == "tenant"), None),
        names_meeting="meeting" in names or is_header,
        asks_for_readers=("readers" in names or "meeting.restricted" in text) and not is_open,
        readers=_readers(lists[0]) if len(lists) == 1 else (),
        is_damaged_header=is_header and not is_open,
    )


def _value(written: str) -> object:
    """None if it is cut off. Python's quotes are taken too, since a printed dict is a common mistake."""
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(written if '"' in written else written.replace("'", '"'))
    return None


def _name(value: object) -> str | None:
    with suppress(InputError):
        return clean_name(value, "")
    return None


def _readers(value: object) -> tuple[str, ...]:
    with suppress(InputError):
        return readers_in(value)
    return ()
