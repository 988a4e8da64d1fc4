"""Push input in as it comes: all at once, at the pace of its own times, or line by line from a pipe."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from minutestream.schemas.diagnoses import ServiceLinked
from minutestream.schemas.events import Key
from minutestream.schemas.inputs import MeetingDescribed, MeetingEnded, SpeechReceived
from minutestream.schemas.standing import MeetingRestricted
from minutestream.service.service import Service
from minutestream.service.submission import Given, Submission
from minutestream.transcripts.reading import Message


def push(
    service: Service, chunks: Iterable[list[Message]], given: Given, *, speed: float | None, leave_open: bool
) -> list[Key]:
    """Returns the keys that got input. A file is one chunk, so it is checked whole before any of it is stored."""
    under_way: dict[Key, bool] = {}
    to_end: dict[Key, None] = {}
    pace = _Pace(speed) if speed else None
    for messages in _headers_with_speech(chunks):
        submissions = service.address(messages, given)
        for key in (key for key in submissions if key in under_way and key.kind == "meeting"):
            _leave_out_flags(submissions[key], given)
        service.check({key: Submission() for key, submission in submissions.items() if submission.restriction})
        # Once a live stream is under way it is never refused: a line whose id is taken is kept beside the other.
        service.check({key: submission for key, submission in submissions.items() if not under_way.get(key)})
        for key, submission in submissions.items():
            under_way[key] = under_way.get(key) or bool(submission.speech)
            is_command = submission.inputs or submission.restriction  # which alone ends nothing
            if key.kind == "meeting" and (submission.speech or not is_command):
                to_end[key] = None
        for part in pace.parts(submissions) if pace else [submissions]:
            service.send(part)
    if not leave_open:
        service.send({key: Submission(inputs=[MeetingEnded()]) for key in to_end})
    return list(under_way)


def _leave_out_flags(submission: Submission, given: Given) -> None:
    """They went with the first lines, and a person may have changed what they set since."""
    if given.readers:
        submission.restriction = None
    if given.date:
        del submission.inputs[0]
    if given.service:
        submission.inputs = [body for body in submission.inputs if not isinstance(body, ServiceLinked)]


def _headers_with_speech(chunks: Iterable[list[Message]]) -> Iterator[list[Message]]:
    """A header waits for the speech below it: if that is refused, the stored meeting keeps its own title and date."""
    held: list[Message] = []
    for messages in chunks:
        held += messages
        if not all(isinstance(message.body, MeetingDescribed | MeetingRestricted) for message in held):
            yield held
            held = []
    yield held


class _Pace:
    """Holds each line back until its time has come. Lines that are overdue go together."""

    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._zero: float | None = None

    def parts(self, submissions: Mapping[Key, Submission]) -> Iterator[dict[Key, Submission]]:
        for key, submission in submissions.items():
            due = replace(submission, inputs=[])
            for body in submission.inputs:
                if isinstance(body, SpeechReceived) and self._wait_for(body) > 0:
                    yield {key: due}
                    due = Submission()
                    time.sleep(max(0.0, self._wait_for(body)))
                due.inputs.append(body)
            yield {key: due}
            self._zero = self._zero if len(submissions) == 1 else None

    def _wait_for(self, line: SpeechReceived) -> float:
        if line.start is None:
            return 0.0
        if self._zero is None:
            self._zero = time.monotonic() - line.start / self._speed
        return self._zero + line.start / self._speed - time.monotonic()
