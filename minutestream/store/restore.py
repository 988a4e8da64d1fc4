"""Fill an empty store from a backup. Until then nothing else opens the store, so it is safe to break off."""

import base64
import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import orjson

from minutestream.errors import InputError, MismatchError
from minutestream.schemas.records import Record
from minutestream.store import revocations, tokens
from minutestream.store.artifacts import FOLDER
from minutestream.store.backup import COMMITS, TOKENS, Manifest
from minutestream.store.database import Database
from minutestream.store.reader import LogReader
from minutestream.store.revocations import Revocations
from minutestream.store.rows import WRITTEN, time_of

_COLUMNS = ("log", "seq", "ordinal", "commit_id", *WRITTEN)
_UNFINISHED = "SELECT 1 FROM system.tables WHERE database = currentDatabase() AND name = 'unfinished_restore'"


@contextmanager
def restoring(backup: ZipFile, manifest: Manifest, database: Database, home: Path) -> Iterator[Revocations]:
    """Within it, the caller forgets the meetings that were forgotten after the backup was made."""
    reader = LogReader(database.fetch)
    if not reader.rows("SELECT 1 FROM migrations WHERE name = {name:String}", name=manifest.migration):
        raise MismatchError(f"the backup is from a newer minutestream ({manifest.migration}). Upgrade this one.")
    if reader.rows(_UNFINISHED):
        database.command("TRUNCATE TABLE commits SYNC")
        database.command("DROP TABLE unfinished_restore SYNC")
    _check_is_empty(reader)
    # 1. The commits, in a table that nothing reads, and that marks the store as unfinished.
    database.command("CREATE TABLE unfinished_restore AS commits")
    try:
        _copy_commits(backup, manifest, database)
        issued = [tokens.TOKEN.validate_python(row) for row in _rows(backup, TOKENS)]
        (home / FOLDER).mkdir(0o700, parents=True, exist_ok=True)
        backup.extractall(home, [name for name in backup.namelist() if Path(name).parts[0] == FOLDER])
        _check_is_empty(reader)
    except Exception:
        database.command("DROP TABLE unfinished_restore SYNC")
        raise
    # 2. The time, before any run can be taken over.
    database.insert("restores", ["time"], [[dt.datetime.now(dt.UTC)]])
    database.command("EXCHANGE TABLES commits AND unfinished_restore")
    # 3. What was taken back since. Where that cannot be known, any token may have been.
    known = revocations.known_of(database, manifest.made)
    if not known.is_complete:
        revocations.record(database, gap=known.until)
    for token in issued:
        is_trusted = known.is_complete and token.hash not in known.tokens
        if is_trusted or token.hash in known.tokens:
            tokens.keep(database, token if is_trusted else token.revoked)
    yield known
    database.command("DROP TABLE unfinished_restore SYNC")


def check_no_restore_is_unfinished(database: Database) -> None:
    if LogReader(database.fetch).rows(_UNFINISHED):
        raise MismatchError("a restore into this store is under way, or was broken off. If so, run it again.")


def _copy_commits(backup: ZipFile, manifest: Manifest, database: Database) -> None:
    for name in (name for name in backup.namelist() if name.startswith(COMMITS)):
        database.insert("unfinished_restore", _COLUMNS, [_cells(row) for row in _rows(backup, name)])
    rows = int(LogReader(database.fetch).rows("SELECT count() AS rows FROM unfinished_restore")[0]["rows"])
    if rows != manifest.rows:
        raise InputError(f"the backup holds {rows:,} rows, and should hold {manifest.rows:,}.")


def _check_is_empty(reader: LogReader) -> None:
    if reader.rows("SELECT 1 FROM commits LIMIT 1"):
        raise InputError("the store is not empty. Give --home a new folder, or name a new database in --clickhouse.")


def _rows(backup: ZipFile, name: str) -> list[Record]:
    return [orjson.loads(line) for line in backup.read(name).splitlines()]


def _cells(row: Record) -> list[object]:
    row |= {"seq": int(row["seq"]), "time": time_of(row), "bytes": base64.b64decode(row["base64"])}
    return [row[column] for column in _COLUMNS]
