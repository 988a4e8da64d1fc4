"""What a meeting's headers may still change. When a header is sent again, people's changes stand."""

from dataclasses import dataclass, field, replace

from minutestream.schemas.inputs import MeetingDescribed
from minutestream.schemas.standing import MeetingRestricted


@dataclass
class Headers:
    header: MeetingDescribed = field(default_factory=MeetingDescribed)
    corrected: set[str] = field(default_factory=set)  # the fields that a person has set
    earlier: set[object] = field(default_factory=set)  # every title, date and list of readers that it has had
    readers: tuple[str, ...] = ()

    def take(self, body: MeetingDescribed | MeetingRestricted) -> None:
        if isinstance(body, MeetingRestricted):
            self.readers = body.readers
            self.earlier.add(body.readers)
            self.corrected |= {"readers"} if body.given_by == "command" else set()
            return
        self.header = body.over(self.header)
        self.earlier |= {body.title, body.date}
        if body.is_correction:
            self.corrected |= _given(body)

    def new_part(self, body: MeetingDescribed) -> MeetingDescribed | None:
        """An earlier value is a repeat too, since a change by a plain header is not marked as a person's."""
        if not body.is_correction:
            title = None if "title" in self.corrected or body.title in self.earlier else body.title
            date = None if "date" in self.corrected or body.date in self.earlier else body.date
            body = replace(body, title=title, date=date)
        is_new = body.over(self.header) != self.header or (body.is_correction and not _given(body) <= self.corrected)
        return body if is_new else None

    def admits(self, body: MeetingRestricted, *, has_speech: bool) -> bool:
        """A header closes an open meeting, but does not give a reader back whom a person has taken away."""
        match body.given_by:
            case "damaged_header":
                return not (self.readers or has_speech)
            case "damaged_readers":
                return not self.readers
            case "header":
                return not (self.readers and "readers" in self.corrected and body.readers in self.earlier)
            case "command":
                return True


def _given(header: MeetingDescribed) -> set[str]:
    return {name for name in ("title", "date") if getattr(header, name)}
