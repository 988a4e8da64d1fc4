"""Reading tool calls across runs: those that hold an idempotency key, those left open, and outside answers."""

from collections.abc import Collection

from pydantic import TypeAdapter

from minutestream.schemas.calls import CallRecorded
from minutestream.schemas.events import Key
from minutestream.schemas.inputs import ToolResultReceived
from minutestream.schemas.records import Record
from minutestream.schemas.runs import DO, RunStarted
from minutestream.store.queries import winners, winners_anywhere
from minutestream.store.reader import LogReader

_CALLS = "key = {key:String} AND type = 'call.recorded'"
_HOLDERS = f"""
    SELECT argMax(data, (seq, ordinal)) AS latest {winners(_CALLS)} AND JSONExtractString(data, 'key') = {{held:String}}
    GROUP BY JSONExtractString(data, 'call') ORDER BY min(seq) DESC
"""
_BUCKET = f"""
    SELECT data {winners(_CALLS)} AND JSONExtractString(data, 'status') = 'RUNNING'
    ORDER BY seq DESC, ordinal DESC LIMIT 1
"""
_ANSWERS = f"""
    SELECT data {winners_anywhere("tenant = {tenant:String} AND type = 'tool.result'")}
    AND JSONExtractString(data, 'call_id') = {{call:String}} ORDER BY time
"""
_RUNS = """
    SELECT run, meeting_id AS meeting, started, user_id AS user, kind, request, status, outcome, open_calls
    FROM execution_runs WHERE tenant = {tenant:String} AND kind NOT IN ('write_up', 'rewrite')
        AND ({every:Bool} OR (kind = 'do' AND (status = 'running' OR notEmpty(open_calls)
            OR (outcome = 'confirm' AND confirmed_by = '' AND started > now() - INTERVAL 1 DAY))))
        AND run NOT IN (
            SELECT run FROM commits WHERE tenant = {tenant:String} AND run != '' AND (
                hasAny(meetings, {hidden:Array(String)})
                OR (type = 'notes.applied' AND JSONExtractBool(data, 'is_personal')
                    AND lowerUTF8(actor) != lowerUTF8({user:String}))))
    ORDER BY started DESC LIMIT {most:UInt32}
"""
# It is only a hint, so a commit that lost may count.
_FAILING = f"""
    SELECT JSONExtractString(data, 'tool') AS tool FROM commits
    WHERE log = {{log:UInt16}} AND {_CALLS} AND time > now() - INTERVAL 10 MINUTE
    AND JSONExtractString(data, 'status') NOT IN ('PENDING', 'RUNNING') GROUP BY tool
    HAVING argMax(JSONExtractString(data, 'error_code'), (seq, ordinal)) NOT IN ('', 'not_found')
"""
_EXPLORED = """
    SELECT uniqExact(run) AS runs FROM commits WHERE tenant = {tenant:String} AND type = 'route.chosen'
        AND time > now() - INTERVAL 1 DAY AND JSONExtractBool(data, 'is_exploring')
"""
_RECORD, _ANSWER = TypeAdapter(CallRecorded), TypeAdapter(ToolResultReceived)


class CallReader:
    def __init__(self, reader: LogReader) -> None:
        self._reader = reader

    def holders(self, key: Key, idempotency_key: str) -> list[CallRecorded]:
        """Each as it stands, the latest first."""
        rows = self._reader.rows(_HOLDERS, log=self._reader.log_of(key), key=str(key), held=idempotency_key)
        return [_RECORD.validate_json(row["latest"]) for row in rows]

    def last_attempt(self, key: Key) -> CallRecorded | None:
        rows = self._reader.rows(_BUCKET, log=self._reader.log_of(key), key=str(key))
        return next((_RECORD.validate_json(row["data"]) for row in rows), None)

    def failing(self, key: Key) -> list[str]:
        """The tools whose last call, of the last ten minutes, failed."""
        return [row["tool"] for row in self._reader.rows(_FAILING, log=self._reader.log_of(key), key=str(key))]

    def explored_today(self, tenant: str) -> int:
        """In the last 24 hours."""
        return int(self._reader.rows(_EXPLORED, tenant=tenant)[0]["runs"])

    def answers(self, tenant: str, call_id: str) -> list[ToolResultReceived]:
        return [_ANSWER.validate_json(row["data"]) for row in self._reader.rows(_ANSWERS, tenant=tenant, call=call_id)]

    def sagas_under_way(self, key: Key) -> list[str]:
        """In the order in which they began, or were opened again."""
        since = self._reader.head(self._reader.log_of(key)).checkpoint.runs_since
        runs: dict[str, None] = {}
        for event in self._reader.history_after(key, since - 1, ["run.started", "run.finished"])[0] if since else ():
            if not isinstance(event.body, RunStarted):
                runs.pop(event.run, None)
            elif event.body.job == DO:
                runs.setdefault(event.run)
        return list(runs)

    def runs(self, tenant: str, user: str, hidden: Collection[str], most: int, *, every: bool) -> list[Record]:
        """The latest that the user may trace. Unless `every`, only those that wait for a person."""
        return self._reader.rows(_RUNS, tenant=tenant, user=user, hidden=list(hidden), most=most, every=every)
