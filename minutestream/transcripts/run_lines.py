"""Native lines that ask a question or cancel a run. The command line's pass the same checks."""

from minutestream.errors import InputError
from minutestream.schemas.runs import QuestionAsked, RunCancelled, RunRequest
from minutestream.transcripts.fields import needed
from minutestream.transcripts.limits import QUESTION_CHARACTERS, clean_name, clean_text
from minutestream.transcripts.reading import Json

TYPES = ("question.asked", "run.cancelled")


def read(kind: str, line: Json) -> RunRequest:
    return RunCancelled(needed(line, "run").lower()) if kind == "run.cancelled" else question(line)


def question(line: Json) -> QuestionAsked:
    if not (text := clean_text(line.get("question") or "", "the question", QUESTION_CHARACTERS)):
        raise InputError('"question" is missing or empty.')
    continues = clean_name(line.get("continues"), "continues")
    return QuestionAsked(text, clean_name(line.get("id"), "id"), continues and continues.lower())
