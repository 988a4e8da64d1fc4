"""A run and its asker's notes: those that a chat model is told, and those that answer the question themselves."""

from collections.abc import Sequence

from minutestream.language.asking import Asked, stem, terms_of
from minutestream.memory.notes import Note
from minutestream.render.answers import WORDINGS
from minutestream.runs.quoting import Reply

MOST_TOLD = 10
COVERS = 0.66  # the share of a question's words that a note must have


def told(notes: Sequence[Note], asked: Asked) -> str:
    """What is added to the request. Where there are too many, those on its subject and the latest are kept."""
    kept = sorted(notes, key=lambda note: _coverage(note, asked))[-MOST_TOLD:]
    return f" (Standing wishes: {' | '.join(note.text for note in notes if note in kept)})" if kept else ""


def with_notes(reply: Reply, notes: Sequence[Note], asked: Asked) -> Reply:
    fitting = [note for note in reversed(notes) if not asked.listing and _coverage(note, asked) >= COVERS][:2]
    if not fitting:
        return reply
    lines = [WORDINGS[asked.language].noted.format(note.author, note.time.date(), note.text) for note in fitting]
    sources = tuple(note.evidence for note in fitting)
    if reply.status != "answered":
        return Reply("answered", "\n".join(lines), sources)
    return reply._replace(text="\n".join([reply.text, *lines]), evidence=reply.evidence + sources)


def _coverage(note: Note, asked: Asked) -> float:
    wanted = {stem(word) for word in asked.subject_words}
    return len(wanted.intersection(terms_of(note.text))) / max(1, len(wanted))
