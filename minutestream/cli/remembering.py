"""`facts`, `search`, `review`, `remember` and `revoke`."""

from minutestream.cli.arguments import Flags, as_of_from, name_from
from minutestream.cli.terminal import Terminal, output_lines, output_rows
from minutestream.errors import InputError
from minutestream.memory.notes import Note, Preferences
from minutestream.render.memory import fact_lines, fact_rows, ticket_lines, ticket_row
from minutestream.schemas.records import Record
from minutestream.service.opening import open_service
from minutestream.settings import load_settings
from minutestream.transcripts import memory_lines
from minutestream.transcripts.limits import QUESTION_CHARACTERS, clean_text


def print_facts(flags: Flags, about: str | None, day: str | None, *, every: bool, is_json: bool) -> None:
    settings, terminal = load_settings(flags), Terminal()
    about, as_of = name_from("the name", about), as_of_from(day, settings)
    with open_service(settings, terminal) as service:
        subjects, notes = service.memory.subjects(about, as_of), [] if about or as_of else service.memory.notes()
    if is_json:
        output_rows([*fact_rows(subjects, every=every), *map(_note_row, notes)])
    else:
        output_lines([*fact_lines(subjects, every=every), *map(_note_line, notes)])
    if not (subjects or notes):
        terminal.note("nothing is known. Memory learns from each meeting when it ends.")


def print_results(flags: Flags, typed: str, day: str | None, most: int, *, is_json: bool) -> None:
    settings, terminal = load_settings(flags), Terminal()
    if not (text := clean_text(typed, "the search", QUESTION_CHARACTERS)):
        raise InputError("give words to search for.")
    with open_service(settings, terminal) as service:
        results = service.memory.search(text, as_of_from(day, settings), most)
    if is_json:
        output_rows(result._asdict() for result in results)
    else:
        output_lines(f"{r.kind:8} {r.date}  {r.text}\n{'':21}{r.evidence[0] if r.evidence else r.id}" for r in results)
    if not results:
        terminal.note("nothing was found.")


def print_tickets(flags: Flags, *, every: bool, is_json: bool) -> None:
    with open_service(load_settings(flags), terminal := Terminal()) as service:
        tickets = service.memory.tickets(every=every)
    if is_json:
        output_rows(ticket_row(*pair) for pair in tickets)
    else:
        output_lines(line for pair in tickets for line in (*ticket_lines(*pair), ""))
    terminal.note("settle one with: minutestream review accept|reject TICKET" if tickets else "no change waits.")


def give_verdicts(flags: Flags, tickets: list[str], verdict: str, *, overrules: bool) -> None:
    verdicts = [memory_lines.verdict({"type": "a verdict", "ticket": name, "verdict": verdict}) for name in tickets]
    with open_service(load_settings(flags), Terminal()) as service:
        output_lines(fact_lines(service.memory.review(verdicts, overrules=overrules), every=False))


def give_note(flags: Flags, text: str, scope: str) -> None:
    given = memory_lines.note({"text": text, "scope": scope})
    with open_service(load_settings(flags), terminal := Terminal()) as service:
        note = service.memory.remember(given)
    output_lines([note.id])
    effects = Preferences([note]).effects() or ["chat models are told it, and a question on it is answered from it"]
    terminal.note(f"from now on {'; '.join(effects)}. Undo it with: minutestream revoke {note.id}")


def revoke_entry(flags: Flags, entry: str) -> None:
    revoked = memory_lines.revocation({"type": "revoke", "entry": entry})
    with open_service(load_settings(flags), terminal := Terminal()) as service:
        service.memory.revoke(revoked)
    terminal.note("revoked.")


def _note_row(note: Note) -> Record:
    scope = "user" if note.is_personal else "tenant"
    return {"kind": "note", "id": note.id, "text": note.text, "scope": scope, "author": note.author, "time": note.time}


def _note_line(note: Note) -> str:
    scope = "you" if note.is_personal else "everyone"
    return f"note {note.id}: {note.text}\n  by {note.author} on {note.time.date()}, for {scope}"
