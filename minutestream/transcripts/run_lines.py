"""Native lines that begin, reconcile or cancel a run. The command line's pass the same checks."""

from minutestream.errors import InputError
from minutestream.schemas.calls import ActionRequested, ReconciliationRequested
from minutestream.schemas.diagnoses import DiagnosisRequested
from minutestream.schemas.runs import QuestionAsked, RunCancelled, RunRequest
from minutestream.transcripts.drafts import read_request
from minutestream.transcripts.fields import moment, needed, truth
from minutestream.transcripts.limits import QUESTION_CHARACTERS, clean_name, clean_text
from minutestream.transcripts.reading import Json

TYPES = ("question.asked", "action.requested", "reconciliation.requested", "writing.requested", "run.cancelled")


def read(kind: str, line: Json) -> RunRequest:
    match kind:
        case "run.cancelled":
            return RunCancelled(needed(line, "run").lower())
        case "writing.requested":
            return read_request(line)
        case "action.requested":
            return action(line)
        case "reconciliation.requested":
            run, call = needed(line, "run").lower(), _run(line, "call")
            return ReconciliationRequested(run, call, truth(line, "happened"), bool(truth(line, "undo")))
    return question(line)


def question(line: Json) -> QuestionAsked:
    if not (text := clean_text(line.get("question") or "", "the question", QUESTION_CHARACTERS)):
        raise InputError('"question" is missing or empty.')
    return QuestionAsked(text, clean_name(line.get("id"), "id"), _run(line, "continues"))


def action(line: Json) -> ActionRequested:
    text, confirms = clean_text(line.get("request") or "", "the request", QUESTION_CHARACTERS), _run(line, "confirms")
    if bool(text) == bool(confirms):
        raise InputError("give either a request, or the run whose plan you confirm.")
    switches = (bool(truth(line, name)) for name in ("dry_run", "needs_confirmation", "yes"))
    return ActionRequested(text, clean_name(line.get("id"), "id"), _run(line, "continues"), confirms, *switches)


def diagnosis(line: Json) -> DiagnosisRequested:
    asked = clean_text(line.get("question") or "", "the question", QUESTION_CHARACTERS) or None
    names = (clean_name(line.get("id"), "id"), clean_name(line.get("call"), "call"))
    return DiagnosisRequested(needed(line, "service"), asked, moment(line, "at"), *names)


def _run(line: Json, field: str) -> str | None:
    name = clean_name(line.get(field), field)
    return name and name.lower()
