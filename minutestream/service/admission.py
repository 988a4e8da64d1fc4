"""Check a submission against what is stored, so that different speech is never mixed into a meeting unasked."""

from minutestream.agents.transcript import Transcript, same_words
from minutestream.errors import InputError
from minutestream.service.submission import Submission


def check_continues(meeting: str, stored: Transcript, submission: Submission) -> None:
    """More speech may be added, but no line may take the id of another."""
    for line in submission.speech:
        known = stored.lines.get(line.line_id)
        if known and known.final and line.final and not (same_words(known, line) and known.speaker == line.speaker):
            raise InputError(
                f"meeting {meeting!r} already holds different speech: its line {line.line_id} is "
                f"{_shown(known.speaker, known.text)}, and here it is {_shown(line.speaker, line.text)}. "
                "Give another --meeting id or, to add a further part, use push with --source NAME."
            )


def check_is_same(meeting: str, stored: Transcript, submission: Submission) -> None:
    """A whole transcript must be the stored one, or else that one cut short or carried on."""
    check_continues(meeting, stored, submission)
    here = {line.line_id for line in submission.speech}
    if not (here <= stored.lines.keys() or here >= stored.lines.keys()):
        raise InputError(
            f"meeting {meeting!r} already holds different speech. Give another --meeting id or, to add to it, use push."
        )


def _shown(speaker: str | None, text: str) -> str:
    return repr(f"{speaker}: {text[:40]}" if speaker else text[:40])
