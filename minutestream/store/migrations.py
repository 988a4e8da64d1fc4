"""Bring a database up to date, the numbered migrations in order and then the views, and check that it is sound.

ClickHouse has no transactions for DDL, so every statement is written to be safe to run twice.
"""

import hashlib
import re
from importlib.resources import files
from typing import Any

import orjson

from minutestream.errors import MismatchError, StoreError
from minutestream.store.database import Database
from minutestream.topics.partitions import USUAL_PARTITIONS

DATABASE = "minutestream"

_SQL = files("minutestream.schemas") / "sql"
_APPLIED = """
    CREATE TABLE IF NOT EXISTS migrations (name String, applied DateTime64(6, 'UTC') DEFAULT now64(6))
    ENGINE = MergeTree ORDER BY applied SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
"""
_TABLE = "SELECT engine, partition_key, engine_full FROM system.tables WHERE database = currentDatabase() AND name = "


def prepare(database: Database, partitions: int | None) -> None:
    """A store that is up to date is only read, so a user who may not write can open it."""
    _migrate(database, partitions or USUAL_PARTITIONS)
    _check_first_writer_wins(database)
    if partitions not in (None, fixed := _rows(database, "SELECT partitions FROM partitioning")[0]["partitions"]):
        raise MismatchError(
            f"the store was made with {fixed} partitions, and the partitions setting is {partitions}. "
            "The count is fixed: unset the setting, or begin a new store."
        )


def rebuild_views(database: Database) -> None:
    _apply(database, *_views())


def _migrate(database: Database, partitions: int) -> None:
    if not _rows(database, f"{_TABLE} 'migrations'"):
        database.command(_APPLIED)
    applied = [row["name"] for row in _rows(database, "SELECT name FROM migrations ORDER BY applied")]
    known = {file.name: file for file in (_SQL / "migrations").iterdir()}
    if unknown := [name for name in applied if name.endswith(".sql") and name not in known]:
        raise MismatchError(
            f"the store was written by a newer minutestream (migration {unknown[-1]}). Upgrade this one."
        )
    pending = sorted(known.keys() - set(applied))
    for name in pending:
        _apply(database, name, known[name].read_text("utf-8").replace("$partitions", str(partitions)))
    if pending or applied[-1] != _views()[0]:
        rebuild_views(database)


def _check_first_writer_wins(database: Database) -> None:
    if not (tables := _rows(database, f"{_TABLE} 'commits'")):
        raise StoreError("the store's table commits is missing, or this user may not see it.")
    table = tables[0]
    faults = {
        f"its engine is {table['engine']}": table["engine"] != "MergeTree",
        "it is partitioned": table["partition_key"] not in ("", "tuple()"),
        "it has no block numbers": not re.search(r"enable_block_number_column = (1|true)", table["engine_full"]),
        "it deduplicates inserts": re.search(r"non_replicated_deduplication_window = [1-9]", table["engine_full"]),
    }
    if fault := next((fault for fault, is_so in faults.items() if is_so), None):
        raise MismatchError(
            f"two writers could both win a commit in the table commits, because {fault}. It must be a plain "
            "MergeTree on one server, as minutestream creates it: not replicated, and not on ClickHouse Cloud. "
            "Undo the change, or name a new database on such a server."
        )


def _views() -> tuple[str, str]:
    script = (_SQL / "views.sql").read_text("utf-8")
    return f"views {hashlib.sha256(script.encode()).hexdigest()[:12]}", script


def _apply(database: Database, name: str, script: str) -> None:
    for statement in filter(str.strip, script.split(";\n")):
        database.command(statement)
    database.insert("migrations", ["name"], [[name]])


def _rows(database: Database, sql: str) -> list[Any]:
    return [orjson.loads(line) for line in database.fetch(sql, {}).splitlines()]
