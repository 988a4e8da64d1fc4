"""A service's configured PromQL queries, read as signals."""

import datetime as dt
import math
import time
from collections.abc import Iterator
from urllib.parse import urlencode

import httpx
from pydantic import BaseModel, ValidationError

from minutestream.incidents.bounds import stated
from minutestream.integrations import MetricQuery, WatchedService
from minutestream.schemas.inputs import SignalObserved
from minutestream.tools.network import bearer, post
from minutestream.tools.tool import ToolError

RECENT, RECENT_STEP = dt.timedelta(hours=3), dt.timedelta(seconds=15)
HISTORY, HISTORY_STEP = dt.timedelta(days=7), dt.timedelta(minutes=5)  # a query may have 11,000 points
MOST_SERIES = 200
QUERY_SECONDS = 15


class _Series(BaseModel):
    metric: dict[str, str]
    values: list[tuple[float, float]] = []


class _Matrix(BaseModel):
    result: list[_Series]


class _Reply(BaseModel):
    data: _Matrix


class Prometheus:
    def __init__(self, service: WatchedService, at: dt.datetime, window: dt.timedelta, seconds: float) -> None:
        self._service, self._at, self._window = service, at.replace(microsecond=0), window
        self._deadline = time.monotonic() + seconds

    def signals(self, name: str, metric: MetricQuery) -> list[SignalObserved]:
        """Each is named by its series and its time, by which it can be looked up again."""
        recent = self._range(metric.query, self._at, RECENT + self._window, RECENT_STEP)
        reach = HISTORY if stated(metric.min, metric.max) is None else dt.timedelta(days=1)
        history = self._range(metric.query, self._at - RECENT - self._window - HISTORY_STEP, reach, HISTORY_STEP)
        signals = []
        for labels in recent or history:  # a series that is long gone is retired
            series = name if len(recent or history) == 1 else f"{name}{labels}"
            points = [*history.get(labels, ()), *self._without_echoes(recent.get(labels, []), metric)]
            signals += [
                SignalObserved(f"{series}@{moment:%Y-%m-%dT%H:%M:%SZ}", series, value, moment, metric.min, metric.max)
                for moment, value in points
            ]
        return signals

    def _without_echoes(
        self, points: list[tuple[dt.datetime, float | None]], metric: MetricQuery
    ) -> Iterator[tuple[dt.datetime, float | None]]:
        """Prometheus repeats a last sample for five minutes. So one that has no value now is not seen healthy.

        Thanos and VictoriaMetrics round the range to whole steps, so their last point may be up to a step early.
        """
        has_stopped, bounds = not points or points[-1][0] <= self._at - RECENT_STEP, stated(metric.min, metric.max)
        for moment, value in points:
            is_breach = bounds and value is not None and bounds.excess(value)
            if is_breach or not has_stopped or moment < self._at - self._window:
                yield moment, value

    def _range(
        self, query: str, end: dt.datetime, length: dt.timedelta, step: dt.timedelta
    ) -> dict[str, list[tuple[dt.datetime, float | None]]]:
        start = end - length // step * step
        form = {"query": query, "start": start.timestamp(), "end": end.timestamp(), "step": step.total_seconds()}
        url = httpx.URL(f"{str(self._service.prometheus).rstrip('/')}/api/v1/query_range")
        headers = bearer(self._service.token_variable) | {"Content-Type": "application/x-www-form-urlencoded"}
        if (seconds := min(QUERY_SECONDS, self._deadline - time.monotonic())) <= 0:
            raise ToolError("timed_out", "no time was left to ask Prometheus")
        try:
            found = _Reply.model_validate_json(post(url, urlencode(form).encode(), headers, seconds)).data.result
        except ValidationError as error:
            raise ToolError("bad_reply", f"the reply of {url.host} is not that of a Prometheus server") from error
        if len(found) > MOST_SERIES:
            raise ToolError("too_large", f"the query gives {len(found)} series, and the limit is {MOST_SERIES}")
        return {
            _labels(series): [
                (dt.datetime.fromtimestamp(seconds, dt.UTC), value if math.isfinite(value) else None)
                for seconds, value in series.values
                if seconds <= end.timestamp()
            ]
            for series in found
        }


def _labels(series: _Series) -> str:
    return (
        "{" + ",".join(f"{name}={value}" for name, value in sorted(series.metric.items()) if name != "__name__") + "}"
    )
