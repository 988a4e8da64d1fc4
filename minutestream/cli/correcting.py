"""Send a correction, and print what it changed."""

from pathlib import Path

from minutestream.cli.arguments import Flags, name_from
from minutestream.cli.terminal import Terminal, output
from minutestream.errors import InputError
from minutestream.render.minutes import Minutes
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.service.opening import open_service
from minutestream.service.submission import day_meant
from minutestream.settings import load_settings
from minutestream.transcripts import correction_lines
from minutestream.transcripts.drafts import read_text_of_minutes
from minutestream.transcripts.files import read_text
from minutestream.transcripts.reading import Json, place


def send_correction(flags: Flags, typed_meeting: str, line: Json) -> None:
    settings, terminal, meeting = load_settings(flags), Terminal(), name_from("--meeting", typed_meeting) or ""
    with open_service(settings, terminal) as service:
        before = service.minutes(meeting)
        if line["type"] in correction_lines.TYPES:
            service.correct(meeting, correction_lines.read(line["type"], line))
        elif line["title"] is None and line["date"] is None:
            raise InputError("nothing is changed: give --title or --date.")
        else:
            zone = service.zone_of(meeting) or settings.timezone
            date = None if line["date"] is None else day_meant(line["date"], zone)
            service.correct(meeting, MeetingDescribed(name_from("--title", line["title"]), date))
        after = service.minutes(meeting)
    old, new = _entries(before), _entries(after)
    changed = {
        name: new.get(name, "settled" if name.startswith("S") else "removed")
        for name in old | new
        if old.get(name) != new.get(name)
    }
    _print(changed)
    if not changed:
        terminal.note("nothing has changed." if before == after else "corrected. No item has changed.")


def import_file(flags: Flags, typed_meeting: str, file: Path) -> None:
    """What is rejected is a result, and no error."""
    with place(str(file)):
        entries = read_text_of_minutes(read_text(file))
    with open_service(load_settings(flags), terminal := Terminal()) as service:
        report = service.writing.write(name_from("--meeting", typed_meeting) or "", entries)
    for each in report.rejected:
        fate = "suggested" if each.is_suggested else "rejected"
        _print({fate: f"{each.kind} | {each.text} | {each.reason}"})
    if not report.kept:
        terminal.note(f"the minutes stay as they were: {report.failure or 'no entry passed the checks'}.")
        return
    terminal.note(f"entries taken: {report.kept}; held back: {len(report.rejected)}.")
    if not report.is_checked_by_model:
        cause = report.failure or "give --model for that"
        terminal.note(f"citations, numbers, names and dates were checked, but no model checked the meaning: {cause}.")


def print_ids(flags: Flags, typed_meeting: str, *, of_utterances: bool) -> None:
    with open_service(load_settings(flags), Terminal()) as service:
        minutes = service.minutes(name_from("--meeting", typed_meeting) or "")
    said = {u.id: f"{u.speaker}: {u.text}" if u.speaker else u.text for u in minutes.utterances.values()}
    removed = {item.id: f"removed | {item.text}" for item in minutes.removed}
    _print(said if of_utterances else _entries(minutes) | removed)


def print_suggestions(flags: Flags, typed_meeting: str) -> None:
    with open_service(load_settings(flags), terminal := Terminal()) as service:
        minutes = service.minutes(name_from("--meeting", typed_meeting) or "")
    entries = _entries(minutes)
    for suggestion in minutes.suggestions:
        said = minutes.utterances[suggestion.evidence[0]]
        words = f"{said.speaker}: {said.text}" if said.speaker else said.text
        _print({suggestion.id: entries[suggestion.id], "": words})
    if not minutes.suggestions:
        terminal.note("no suggestion waits.")


def _entries(minutes: Minutes) -> dict[str, str]:
    rows: dict[str, tuple[object, ...]] = {"header": (minutes.title, minutes.date, "; ".join(minutes.speakers))}
    rows |= {minutes.written.id: (minutes.overview,)} if minutes.written else {}
    rows |= {d.id: (d.text, d.status) for d in minutes.decisions}
    rows |= {a.id: (a.text, a.owner, a.due or a.due_text, a.status) for a in minutes.actions}
    rows |= {q.id: (q.text,) for q in minutes.questions}
    rows |= {t.id: (t.title, t.summary) for t in minutes.topics}
    for s in minutes.suggestions:
        rows[s.id] = (f"suggested {s.kind}", s.text, s.owner, s.due_text, *([s.reason] if s.reason else []))
    return {name: " | ".join(str(cell or "–") for cell in cells) for name, cells in rows.items()}


def _print(entries: dict[str, str]) -> None:
    output("".join(f"{name}\t{text}\n" for name, text in entries.items()).encode())
