"""Reading the commit log. Only the winner of each slot is ever seen."""

import datetime as dt
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import orjson
from pydantic import TypeAdapter

from minutestream.privacy.standings import Standings
from minutestream.schemas.events import BODY_TYPES, MEETING_TYPES, Event, Key
from minutestream.schemas.records import Record
from minutestream.store import queries
from minutestream.store.checkpoint import Checkpoint, Head
from minutestream.store.rows import event_of, time_of
from minutestream.topics.partitions import partition_of

Fetch = Callable[[str, Mapping[str, object]], bytes]  # a query and its parameters, to JSON lines

IDS_A_QUERY = 500  # parameters travel in the URL
HISTORIES_A_QUERY = 20  # each may have megabytes

_CHECKPOINT = TypeAdapter(Checkpoint)


class LogReader:
    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch

    @cached_property
    def partitions(self) -> int:
        return int(self.rows("SELECT partitions FROM partitioning")[0]["partitions"])

    def restored_at(self) -> dt.datetime | None:
        latest = "SELECT toUnixTimestamp64Micro(time) AS micros FROM restores ORDER BY time DESC LIMIT 1"
        return next(map(time_of, self.rows(latest)), None)

    def log_of(self, key: Key) -> int:
        return partition_of(key, self.partitions)

    def head(self, log: int) -> Head:
        for row in self.rows(queries.HEAD, log=log):
            return Head(int(row["seq"]), _CHECKPOINT.validate_json(row["data"]))
        return Head(0, Checkpoint())

    def history(self, key: Key, types: Collection[str] = BODY_TYPES) -> list[Event]:
        """The key's events, in order."""
        return self.history_after(key, 0, types)[0]

    def histories(self, log: int, keys: Sequence[Key]) -> Iterator[tuple[Key, list[Event]]]:
        """Of some of one log's meetings, without their runs."""
        for start in range(0, len(keys), HISTORIES_A_QUERY):
            found: dict[Key, list[Event]] = {key: [] for key in keys[start : start + HISTORIES_A_QUERY]}
            for row in self.rows(queries.HISTORIES, log=log, keys=list(map(str, found)), types=list(MEETING_TYPES)):
                found[(event := event_of(row)).key].append(event)
            yield from found.items()

    def history_after(self, key: Key, seq: int, types: Collection[str] = MEETING_TYPES) -> tuple[list[Event], int]:
        """Those of later commits, and the last of those commits."""
        rows = self.rows(queries.HISTORY, **self._after(key, seq, types))
        return list(map(event_of, rows)), int(rows[-1]["seq"]) if rows else seq

    def news(self, key: Key, seq: int, types: Collection[str]) -> tuple[list[Event], int]:
        """The same, and quicker where there usually is nothing."""
        numbered = self.numbered(key, seq, types)
        return [event for _, event in numbered], numbered[-1][0] if numbered else seq

    def numbered(self, key: Key, seq: int, types: Collection[str]) -> list[tuple[int, Event]]:
        """The news, each with its commit."""
        after = self._after(key, seq, types)
        rows = self.rows(queries.HISTORY, **after) if self.rows(queries.ANY_AFTER, **after) else []
        return [(int(row["seq"]), event_of(row)) for row in rows]

    def has(self, key: Key) -> bool:
        return bool(self.rows(queries.HAS, log=self.log_of(key), key=str(key)))

    def steps(self, key: Key, *runs: str) -> list[Event]:
        log = self.log_of(key)
        rows = (row for chunk in in_chunks(runs) for row in self.rows(queries.STEPS, log=log, key=str(key), runs=chunk))
        return list(map(event_of, rows))

    def key_of_run(self, tenant: str, run: str) -> Key | None:
        return next((Key.parse(row["key"]) for row in self.rows(queries.KEY_OF_RUN, tenant=tenant, run=run)), None)

    def unfinished_runs(self, log: int, since: int) -> dict[Key, list[str]]:
        runs: dict[Key, list[str]] = {}
        for row in self.rows(queries.UNFINISHED, log=log, since=since) if since else []:
            runs.setdefault(Key.parse(row["key"]), []).append(row["run"])
        return runs

    def between(self, log: int, after: int, until: int, types: Collection[str]) -> list[Event]:
        """The events of the commits after one, up to and including another."""
        return list(map(event_of, self.rows(queries.BETWEEN, log=log, after=after, until=until, types=list(types))))

    def publishable(self, events: Sequence[Event]) -> list[Event]:
        return list(self.standings_of(key for event in events for key in event.sources).publishable(events))

    def standings(self, tenant: str | None = None) -> Standings:
        return _as_standings(self.rows(queries.standings("tenant = {tenant:String}" if tenant else "1"), tenant=tenant))

    def standings_of(self, meetings: Iterable[Key]) -> Standings:
        query, keys = queries.standings("key IN {keys:Array(String)}"), [str(key) for key in set(meetings)]
        return _as_standings([row for chunk in in_chunks(keys) for row in self.rows(query, keys=chunk)])

    def unlearned(self) -> list[Key]:
        """The forgotten meetings that memory has let go of, too. Only they may be swept."""
        return [Key(row["tenant"], "meeting", row["meeting"]) for row in self.rows(queries.UNLEARNED)]

    def last_changes(self, tenant: str) -> dict[str, str]:
        """For each meeting that has ended or is forgotten, the id of the last event that memory should hear of."""
        return {Key.parse(row["key"]).name: row["last"] for row in self.rows(queries.LAST_CHANGES, tenant=tenant)}

    def with_ids(self, keys: Iterable[Key], ids: Sequence[str]) -> list[Event]:
        """For results, whose ids tell their content: a loser with the same id is as good as the winner."""
        logs = sorted({self.log_of(key) for key in keys})
        return [event_of(row) for chunk in in_chunks(ids) for row in self.rows(queries.WITH_IDS, logs=logs, ids=chunk)]

    def holds_any_of(self, key: Key) -> bool:
        """Even if only a dead letter, or the tombstone."""
        return bool(self.rows(queries.NAMING, tenant=key.tenant, meeting=key.name))

    def held_before(self, day: dt.date, tenant: str | None) -> list[Key]:
        """By their dates. One without a date counts from when it was last heard."""
        keys = (Key.parse(row["key"]) for row in self.rows(queries.HELD_BEFORE, day=day.isoformat()))
        return [key for key in keys if tenant in (None, key.tenant)]

    def stored(self, log: int, ids: Sequence[str]) -> set[str]:
        """Those of the ids that the log holds."""
        return {row["id"] for chunk in in_chunks(ids) for row in self.rows(queries.STORED, log=log, ids=chunk)}

    def event(self, tenant: str, event_id: str) -> Event | None:
        found = (
            row
            for log in range(self.partitions)
            for row in self.rows(queries.BY_ID, log=log, tenant=tenant, id=event_id)
        )
        return next(map(event_of, found), None)

    def open_meetings(self, log: int, since: int) -> dict[Key, int]:
        """Each with the commit in which it was last heard."""
        rows = self.rows(
            queries.OPEN, log=log, since=since, types=["speech.received", "transcript.closed", "meeting.forgotten"]
        )
        return {Key.parse(row["key"]): int(row["heard"]) for row in rows}

    def silent_meetings(self, seconds: float) -> dict[Key, int]:
        """The open ones that were last heard so long ago, each with that commit. Workers look after their own."""
        silent: dict[Key, int] = {}
        for log, since in ((row["log"], int(row["since"])) for row in self.rows(queries.OPEN_SINCE)):
            if heard := self.open_meetings(log, since):
                old = self.rows(queries.COMMITTED_BEFORE, log=log, since=since, milliseconds=int(seconds * 1000))
                silent |= {key: seq for key, seq in heard.items() if seq <= int(old[0]["last"])}
        return silent

    def meetings(self, tenant: str, most: int = 2**32 - 1) -> list[Key]:
        return sorted(Key.parse(row["key"]) for row in self.rows(queries.MEETINGS, tenant=tenant, most=most))

    def titles(self, tenant: str) -> list[Record]:
        """Each meeting's id, title and day, the one held last first."""
        return self.rows(queries.TITLES, tenant=tenant)

    def open_tickets(self, key: Key) -> list[list[str]]:
        """For each that the meeting has raised, the meetings of its subject."""
        return [row["meetings"] for row in self.rows(queries.OPEN_TICKETS, tenant=key.tenant, meeting=key.name)]

    def questions_asked(self, tenant: str, user: str, hidden: Collection[str]) -> list[Record]:
        """The user's latest, except those whose run read a hidden meeting."""
        return self.rows(queries.ASKED, tenant=tenant, user=user, hidden=list(hidden))

    def tasks(self, tenant: str) -> list[Record]:
        """By owner and then by deadline, with those that have none last."""
        return self.rows(queries.TASKS, tenant=tenant)

    def dead_letters(self, tenant: str, hidden: Collection[str] = ()) -> list[Record]:
        """Those not yet retried, oldest first and without their bytes."""
        return self.rows(queries.LETTERS, tenant=tenant, hidden=list(hidden))

    def _after(self, key: Key, seq: int, types: Collection[str]) -> dict[str, object]:
        return {"log": self.log_of(key), "key": str(key), "after": seq, "types": list(types)}

    def rows(self, sql: str, **parameters: object) -> list[Record]:
        return [orjson.loads(line) for line in self._fetch(sql, parameters).split(b"\n") if line]


def in_chunks(names: Sequence[str]) -> list[list[str]]:
    return [list(names[start : start + IDS_A_QUERY]) for start in range(0, len(names), IDS_A_QUERY)]


def _as_standings(rows: Sequence[Record]) -> Standings:
    readers = {Key.parse(row["key"]): orjson.loads(row["latest"]).get("readers") for row in rows}
    forgotten = {Key.parse(row["key"]) for row in rows if row["is_forgotten"]}
    return Standings({key: names for key, names in readers.items() if names}, forgotten)
