"""The commit log: numbered slots in one ClickHouse table, of which the first writer wins each."""

import datetime as dt
import uuid
from collections.abc import Collection, Sequence

import orjson
from clickhouse_connect.driver import Client

from minutestream.schemas.events import BODY_TYPES, Event, Key
from minutestream.schemas.records import Record, from_record, to_record
from minutestream.topics.partitions import partition_of

_ENVELOPE = ("id", "type", "version", "tenant", "key", "time", "cause", "correlation", "actor")
_COLUMNS = ("log", "seq", "ordinal", "commit_id", *_ENVELOPE, "meetings", "data", "vectors")

_HEAD = "SELECT seq FROM commits WHERE log = {log:UInt16} ORDER BY log DESC, seq DESC LIMIT 1"
_WINNER = """
    SELECT argMin(commit_id, _block_number) FROM commits WHERE log = {log:UInt16} AND seq = {seq:UInt64}
"""
_HISTORY = f"""
    SELECT {", ".join(_ENVELOPE)}, data, vectors FROM commits
    WHERE log = {{log:UInt16}} AND tenant = {{tenant:String}} AND key = {{key:String}}
      AND type IN {{types:Array(String)}}
      AND (seq, _block_number) IN (
        SELECT seq, min(_block_number) FROM commits
        WHERE log = {{log:UInt16}}
          AND seq IN (SELECT seq FROM commits WHERE log = {{log:UInt16}} AND key = {{key:String}})
        GROUP BY seq)
    ORDER BY seq, ordinal
"""
_MEETINGS = "SELECT DISTINCT meeting_id FROM events WHERE tenant = {tenant:String} AND meeting_id != '' ORDER BY 1"


class CommitLog:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._partitions: int = client.query("SELECT partitions FROM partitioning").result_rows[0][0]

    def log_of(self, key: Key) -> int:
        return partition_of(key, self._partitions)

    def head(self, log: int) -> int:
        """The number of the log's last commit, or 0."""
        rows = self._client.query(_HEAD, {"log": log}).result_rows
        return int(rows[0][0]) if rows else 0

    def commit(self, log: int, seq: int, events: Sequence[Event]) -> bool:
        """Try to fill a slot. False means that another writer filled it first, and that these events do not count."""
        commit_id = uuid.uuid4()
        rows = [[log, seq, ordinal, commit_id, *_cells(event)] for ordinal, event in enumerate(events)]
        # 1. One insert makes one part, so a crash leaves all of the events or none.
        self._client.insert("commits", rows, column_names=_COLUMNS, settings={"async_insert": 0})
        # 2. A slot's lowest block number never changes, so every writer that reads it back names the same winner.
        return bool(self._client.query(_WINNER, {"log": log, "seq": seq}).result_rows[0][0] == commit_id)

    def history(self, key: Key, types: Collection[str] = BODY_TYPES) -> list[Event]:
        """The key's events, in order."""
        parameters = {"log": self.log_of(key), "tenant": key.tenant, "key": str(key), "types": list(types)}
        result = self._client.query(_HISTORY, parameters, column_formats={"vectors": "bytes"})
        return [_event(row) for row in result.named_results()]

    def meetings(self, tenant: str) -> list[Key]:
        return [
            Key(tenant, "meeting", name) for (name,) in self._client.query(_MEETINGS, {"tenant": tenant}).result_rows
        ]


def _cells(event: Event) -> list[object]:
    record = to_record(event)
    vectors = record["data"].pop("vectors", b"")
    meetings = [event.key.name] if event.key.kind == "meeting" else []
    return [*(record[name] for name in _ENVELOPE), meetings, orjson.dumps(record["data"]).decode(), vectors]


def _event(row: Record) -> Event:
    data = orjson.loads(row["data"]) | {"vectors": row["vectors"]}  # a type without vectors ignores the field
    return from_record(row | {"data": data, "time": row["time"].replace(tzinfo=dt.UTC)})
