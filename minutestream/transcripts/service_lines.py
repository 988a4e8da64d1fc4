"""Native lines about a service: monitor signals, deployments, incidents and tool results."""

import datetime as dt
import math

from minutestream.errors import InputError
from minutestream.schemas import inputs
from minutestream.transcripts.fields import needed, one_of
from minutestream.transcripts.limits import clean_name, clean_text
from minutestream.transcripts.reading import Json

TYPES = ("monitor.signal", "deployment.recorded", "incident.recorded", "tool.result")


def read(kind: str, line: Json) -> tuple[inputs.ServiceInput, str]:
    """The input and its service. A time without a zone stays so, until the settings are at hand."""
    name, time = needed(line, "id"), _time(needed(line, "time"))
    summary = clean_text(line.get("summary") or "", "summary")
    body: inputs.ServiceInput
    if kind == "monitor.signal":
        healthy = line.get("healthy") or {}
        if not isinstance(healthy, dict) or "value" not in line:
            raise InputError('a signal needs a "value", and its "healthy" must look like {"min": 0, "max": 1}.')
        bounds = _number(healthy, "min"), _number(healthy, "max")
        body = inputs.SignalObserved(name, needed(line, "metric"), _number(line, "value"), time, *bounds)
    elif kind == "deployment.recorded":
        body = inputs.DeploymentRecorded(name, one_of(line, "kind", "deploy", "config", "rollback"), summary, time)
    elif kind == "incident.recorded":
        body = inputs.IncidentRecorded(name, summary, clean_text(line.get("cause") or "", "cause") or None, time)
    else:
        call, tool = needed(line, "call_id"), needed(line, "tool")
        body = inputs.ToolResultReceived(
            name, call, tool, one_of(line, "outcome", "success", "failure", "unknown"), summary, time
        )
    return body, needed(line, "service")


def _number(line: Json, field: str) -> float | None:
    """None where there is no usable number, which monitors report as null or NaN."""
    written = clean_name(line.get(field), field)
    try:
        number = float(written or "nan")
    except ValueError as error:
        raise InputError(f'"{field}" must be a number, not {written!r}.') from error
    return number if math.isfinite(number) else None


def _time(written: str) -> dt.datetime:
    try:
        time = dt.datetime.fromisoformat(written.upper())
        time.astimezone(dt.UTC)  # fails for a year at the calendar's edge
    except (ValueError, OverflowError) as error:
        raise InputError(f"{written!r} is not a time. Write it like 2026-03-02T10:15:00Z.") from error
    return time
