"""`do`, `diagnose`, `link`, `runs`, `reconcile` and `tools`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import orjson
import typer

from minutestream.cli.arguments import Flags, name_from
from minutestream.cli.terminal import REFUSED, Terminal, output, output_lines
from minutestream.errors import InputError
from minutestream.render.diagnoses import diagnosis_lines
from minutestream.render.outcomes import call_json, calls_in, outcome_json
from minutestream.render.spans import as_otlp
from minutestream.render.trace import render_trace
from minutestream.schemas.calls import ActionReported, ActionRequested, CallRecorded
from minutestream.schemas.diagnoses import DiagnosisGiven, ServiceLinked
from minutestream.schemas.records import Record
from minutestream.schemas.runs import RunFinished
from minutestream.service.actions import Outcome
from minutestream.service.opening import open_service
from minutestream.settings import Settings, load_settings
from minutestream.transcripts import run_lines
from minutestream.transcripts.fields import moment
from minutestream.transcripts.reading import Json, in_utc, place

NOT_DONE = 1  # the exit status
MOST_RECONCILED = 10_000


class Output(NamedTuple):
    is_json: bool
    with_trace: bool


def run_request(flags: Flags, line: Json, meeting: str | None, form: Output) -> int:
    """Returns the exit status. On a terminal, a question back or a doubt is put to the user at once."""
    settings, request = load_settings(flags), run_lines.action(line)
    with open_service(settings, Terminal()) as service:
        outcome = service.actions.do(request, name_from("--meeting", meeting))
        while True:
            status = _show(outcome, form, settings)
            if form.is_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
                return status
            if (following := _reply_to(outcome, request)) is None:
                return status
            outcome = service.actions.do(following, None)


def run_diagnosis(flags: Flags, line: Json, form: Output) -> int:
    settings = load_settings(flags)
    with place("--at"):
        moment(line, "at")
    request = in_utc(run_lines.diagnosis(line | {"type": "diagnose"}), settings.timezone)
    with open_service(settings, Terminal()) as service:
        return _show(service.actions.diagnose(request), form, settings)


def link_call(flags: Flags, typed_meeting: str, typed_service: str | None, started: str | None, *, lift: bool) -> None:
    meeting, name, settings = (
        name_from("the meeting", typed_meeting) or "",
        name_from("the service", typed_service),
        load_settings(flags),
    )
    if bool(name) == lift:
        raise InputError("give either a service or --lift.")
    with place("--started"):
        link = in_utc(ServiceLinked(name or "", moment({"started": started}, "started")), settings.timezone)
    with open_service(settings, terminal := Terminal()) as service:
        service.correct(meeting, link)
    terminal.note(f"meeting {meeting!r} is about {name or 'no service'}.")


def run_reconciliation(flags: Flags, name: str | None, form: Output, *, happened: bool | None, undo: bool) -> int:
    if name is None and (undo or happened is not None):
        raise InputError("name the run or the call. `minutestream runs` lists those that are open.")
    with open_service(settings := load_settings(flags), terminal := Terminal()) as service:
        rows = (row for row, _ in service.actions.listed(MOST_RECONCILED, every=False)[::-1]) if name is None else ()
        names = (
            [name.strip().lower()] if name is not None else [row["run"] for row in rows if row["outcome"] != "confirm"]
        )
        outcomes = (service.actions.reconcile(each, happened=happened, undo=undo) for each in names)
        statuses = [_show(outcome, form, settings, settled=("done", "undone")) for outcome in outcomes]
    if not names:
        terminal.note("no run is open.")
    return max(statuses, default=0)


def print_runs(flags: Flags, most: int, output_format: str, *, every: bool) -> None:
    with open_service(load_settings(flags), terminal := Terminal()) as service:
        listed = service.actions.listed(most, every=every)
    if output_format == "otlp":
        _print_json(as_otlp(steps for _, steps in listed))
    for row, steps in listed if output_format != "otlp" else ():
        calls = [call for call in calls_in(steps) if call.call in row["open_calls"]]
        if output_format == "json":
            _print_json(row | {"open_calls": [call_json(call) for call in calls]})
            continue
        state = "unfinished" if row["status"] == "running" else row["outcome"] or row["status"]
        facts = [
            row["run"],
            f"{row['started'][:16]} UTC",
            row["user"],
            row["meeting"],
            f"{row['kind']}: {state}",
            row["request"],
        ]
        lines = ["  ".join(filter(None, facts)), *(f"  {_open_call(call)}" for call in calls)]
        output_lines(
            lines + [f"  minutestream do --confirm {row['run']} --dry-run"] * (state == "confirm" and not every)
        )
    if not listed:
        terminal.note("there are no runs." if every else "no run waits for a person. --all lists the others.")


def print_tools(flags: Flags, *, is_json: bool) -> None:
    with open_service(load_settings(flags), terminal := Terminal()) as service:
        manifests, faults = service.tools()
    for fault in faults:
        terminal.note(fault)
    for manifest in manifests:
        if is_json:
            _print_json(asdict(manifest))
            continue
        nature = "reads" if manifest.reads_only else f"writes; undoing it {manifest.compensation or 'is not possible'}"
        output_lines(
            [
                f"{manifest.name}({', '.join(manifest.parameters.get('properties', ()))}): {nature}",
                f"  {manifest.description}",
            ]
        )


def _show(outcome: Outcome, form: Output, settings: Settings, settled: Sequence[str] = ("done", "planned")) -> int:
    result, steps = outcome
    finished = next(step.body for step in reversed(steps) if isinstance(step.body, RunFinished))
    is_refused = finished.status == "refused" or (isinstance(result, DiagnosisGiven) and finished.status == "failed")
    if is_refused:
        Terminal().error(InputError(f"run {result.run} {finished.status}: {(finished.reason or '').rstrip('.')}."))
    elif isinstance(result, DiagnosisGiven) and result.degraded:
        Terminal().note(f"no chat model's reply was accepted. {result.degraded}.")
    if form.is_json:
        _print_json(outcome_json(result, steps))
    elif not is_refused:
        lines = [*diagnosis_lines(result, settings.timezone)] if isinstance(result, DiagnosisGiven) else [result.text]
        is_question = isinstance(result, ActionReported) and result.status == "clarify"
        output_lines(
            [
                *lines,
                "",
                f"run: {result.run}" + f'  (reply with: minutestream do "..." --continue {result.run})' * is_question,
            ]
        )
    if form.with_trace and not form.is_json:
        output_lines(["", render_trace(steps, with_messages=False).rstrip()])
    return REFUSED if is_refused else 0 if isinstance(result, DiagnosisGiven) or result.status in settled else NOT_DONE


def _reply_to(outcome: Outcome, request: ActionRequested) -> ActionRequested | None:
    run, status = outcome.result.run, getattr(outcome.result, "status", None)
    if status == "confirm" and typer.confirm("Carry it out?", err=True):
        return ActionRequested("", confirms=run)
    if status == "clarify" and (
        reply := typer.prompt(">", default="", show_default=False, prompt_suffix=" ", err=True).strip()
    ):
        return run_lines.action({"request": reply, "continues": run, "dry_run": request.dry_run, "yes": request.yes})
    return None


def _open_call(call: CallRecorded) -> str:
    compensation = f", compensation {call.compensation}" * (call.compensation != "none")
    return f"{call.call}  {call.tool}  {call.status}{compensation}" + f": {call.error}" * bool(call.error)


def _print_json(record: Record) -> None:
    output(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
