"""Bring a database up to date: the numbered migrations in order, and then the views.

ClickHouse has no transactions for DDL, so every statement is written to be safe to run twice.
"""

import hashlib
from importlib.resources import files

from clickhouse_connect.driver import Client

from minutestream.errors import StoreError

_SQL = files("minutestream.schemas") / "sql"
_APPLIED = """
    CREATE TABLE IF NOT EXISTS migrations (name String, applied DateTime64(6, 'UTC') DEFAULT now64(6))
    ENGINE = MergeTree ORDER BY applied SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
"""


def migrate(client: Client) -> None:
    client.command(_APPLIED)
    applied = [name for (name,) in client.query("SELECT name FROM migrations ORDER BY applied").result_rows]
    known = {file.name: file for file in (_SQL / "migrations").iterdir()}
    if unknown := [name for name in applied if name.endswith(".sql") and name not in known]:
        raise StoreError(f"the store was written by a newer minutestream (migration {unknown[-1]}). Upgrade this one.")
    pending = sorted(known.keys() - set(applied))
    for name in pending:
        _apply(client, name, known[name].read_text("utf-8"))
    if pending or applied[-1] != _views()[0]:
        rebuild_views(client)


def rebuild_views(client: Client) -> None:
    _apply(client, *_views())


def _views() -> tuple[str, str]:
    script = (_SQL / "views.sql").read_text("utf-8")
    return f"views {hashlib.sha256(script.encode()).hexdigest()[:12]}", script


def _apply(client: Client, name: str, script: str) -> None:
    for statement in filter(str.strip, script.split(";\n")):
        client.command(statement)
    client.insert("migrations", [[name]], column_names=["name"], settings={"async_insert": 0})
