"""What was erased and revoked, kept outside the store, so that restoring an older backup does not undo it.

The file is in the user's state folder, since a store is often restored because its own folder is lost. It holds
meetings' ids and tokens' hashes, and nothing that was said.
"""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path

import filelock
import platformdirs
from pydantic import BaseModel

from minutestream.errors import StoreError
from minutestream.schemas.events import Key
from minutestream.store.database import Database
from minutestream.store.reader import LogReader

# A store is known by its first commit, which its backups and their restored copies have too.
_IDENTITY = """
    SELECT toString(argMin(commit_id, _block_number)) AS id FROM {database:Identifier}.commits
    WHERE seq = 1 AND type = 'checkpoint' GROUP BY log ORDER BY argMin(time, _block_number), log LIMIT 1
"""
_FORGOTTEN = "SELECT DISTINCT key FROM {database:Identifier}.commits WHERE type = 'meeting.forgotten'"
_REVOKED = "SELECT DISTINCT hash FROM {database:Identifier}.tokens WHERE expires < created"
_OTHER_STORES = """
    SELECT database FROM system.tables WHERE name IN ('commits', 'tokens', 'partitioning')
        AND database != currentDatabase() GROUP BY database HAVING count() = 3
"""


class Revocations(BaseModel):
    until: dt.datetime  # nothing later is known
    is_complete: bool = False  # no other machine can have revoked a token since
    meetings: frozenset[Key] = frozenset()
    tokens: frozenset[str] = frozenset()  # their hashes
    gaps: frozenset[dt.datetime] = frozenset()  # from each until a restore, the store was in use elsewhere

    def __or__(self, other: "Revocations") -> "Revocations":
        latest = max(self, other, key=lambda each: each.until)
        sets = {name: getattr(self, name) | getattr(other, name) for name in ("meetings", "tokens", "gaps")}
        return latest.model_copy(update=sets)


def record(database: Database, gap: dt.datetime | None = None) -> None:
    """Bring the file up to date with the store."""
    reader = LogReader(database.fetch)
    name = _own_database(reader)
    if (identity := _identity(reader, name)) is None:
        return
    file, now = _file(identity), _read_store(reader, name, is_complete=database.is_embedded)
    now.gaps = frozenset([gap] if gap else [])
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with filelock.FileLock(file.with_suffix(".lock")):
            unfinished = file.with_suffix(".part")
            unfinished.write_text((now | _read_file(file) if file.exists() else now).model_dump_json(), "utf-8")
            unfinished.replace(file)
    except OSError as error:
        if file.exists():  # without a file, a restore trusts no token. An outdated one would mislead it
            raise StoreError(f"it is done, but {file} cannot be written: {error.strerror}. Delete that.") from error


def known_of(database: Database, made: dt.datetime) -> Revocations:
    """All that this installation knows of the store that was just restored, from a backup made at that time."""
    known = Revocations(until=made)
    for source in _sources(LogReader(database.fetch)):
        known |= source
    if gap := min((gap for gap in known.gaps if gap >= made), default=None):
        known.until, known.is_complete = gap, False
    return known


def _sources(reader: LogReader) -> Iterator[Revocations]:
    """The file, and on a server the database that the backup was made of."""
    if identity := _identity(reader, _own_database(reader)):
        if _file(identity).exists():
            yield _read_file(_file(identity))
        for name in (row["database"] for row in reader.rows(_OTHER_STORES)):
            if _identity(reader, name) == identity:
                yield _read_store(reader, name, is_complete=True)


def _own_database(reader: LogReader) -> str:
    return str(reader.rows("SELECT currentDatabase() AS name")[0]["name"])


def _identity(reader: LogReader, database: str) -> str | None:
    return next((row["id"] for row in reader.rows(_IDENTITY, database=database)), None)


def _read_store(reader: LogReader, database: str, *, is_complete: bool) -> Revocations:
    return Revocations(
        until=dt.datetime.now(dt.UTC),
        is_complete=is_complete,
        meetings=frozenset(Key.parse(row["key"]) for row in reader.rows(_FORGOTTEN, database=database)),
        tokens=frozenset(row["hash"] for row in reader.rows(_REVOKED, database=database)),
    )


def _read_file(file: Path) -> Revocations:
    try:
        return Revocations.model_validate_json(file.read_bytes())
    except ValueError as error:
        raise StoreError(f"{file}, the list of what was erased and revoked, is damaged. Delete it.") from error


def _file(identity: str) -> Path:
    return platformdirs.user_state_path("minutestream", appauthor=False) / "revocations" / f"{identity}.json"
