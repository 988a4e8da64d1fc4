"""A backup: one ZIP file with the winning rows of every log, the tokens and the artifacts.

Losers are left out, because a copy numbers its blocks anew, and one of them could then win.
"""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Literal, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from pydantic import BaseModel

from minutestream.errors import StoreError
from minutestream.store.artifacts import FOLDER
from minutestream.store.reader import LogReader

PAGE_ROWS = 20_000
MANIFEST, TOKENS, COMMITS = "manifest.json", "tokens.jsonl", "commits/"

# One query sees one state of the table, so these ends are a cut through all the logs at one moment.
_ENDS = "SELECT log, max(seq) AS seq FROM commits GROUP BY log ORDER BY log"
_SIZES = """
    SELECT seq, max(ordinal) + 1 AS size FROM commits WHERE log = {log:UInt16} AND seq <= {end:UInt64}
    GROUP BY seq ORDER BY seq
"""
_SLOTS = "log = {log:UInt16} AND seq BETWEEN {first:UInt64} AND {last:UInt64}"
_PAGE = f"""
    SELECT * EXCEPT (time, bytes), toUnixTimestamp64Micro(time) AS micros, base64Encode(bytes) AS base64 FROM commits
    WHERE {_SLOTS} AND (seq, _block_number) IN (SELECT seq, min(_block_number) FROM commits WHERE {_SLOTS} GROUP BY seq)
    ORDER BY seq, ordinal
"""
_TOKENS = """
    SELECT * REPLACE (formatDateTime(created, '%FT%TZ') AS created, formatDateTime(expires, '%FT%TZ') AS expires)
    FROM tokens
"""


class Manifest(BaseModel):
    format: Literal[1] = 1
    made: dt.datetime
    partitions: int
    migration: str  # the store's latest
    rows: int


class _Page(NamedTuple):
    log: int
    first: int
    last: int


def write_backup(reader: LogReader, home: Path, file: Path | IO[bytes]) -> Manifest:
    """Writers may go on meanwhile."""
    forgotten, made, rows = reader.standings().forgotten, dt.datetime.now(dt.UTC), 0
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as backup:
        for page in _pages(reader):
            rows += _write(backup, f"{COMMITS}{page.log}-{page.first}.jsonl", reader, _PAGE, **page._asdict())
        _write(backup, TOKENS, reader, _TOKENS)
        for artifact in sorted((home / FOLDER).glob("*/[!.]*")):
            backup.write(artifact, artifact.relative_to(home))
        migration = reader.rows("SELECT max(name) AS last FROM migrations WHERE name LIKE '%.sql'")[0]["last"]
        manifest = Manifest(made=made, partitions=reader.partitions, migration=migration, rows=rows)
        backup.writestr(MANIFEST, manifest.model_dump_json())
    if reader.standings().forgotten != forgotten:  # it could hold half of that meeting, and no tombstone
        raise StoreError("a meeting was forgotten while the backup was being made. Run it again.")
    return manifest


def _pages(reader: LogReader) -> Iterator[_Page]:
    for end in reader.rows(_ENDS):
        log, last, first, size = end["log"], int(end["seq"]), 0, 0
        for slot in reader.rows(_SIZES, log=log, end=last):
            size += int(slot["size"])
            if size >= PAGE_ROWS or int(slot["seq"]) == last:
                yield _Page(log, first, int(slot["seq"]))
                first, size = int(slot["seq"]) + 1, 0


def _write(backup: ZipFile, name: str, reader: LogReader, query: str, **parameters: object) -> int:
    rows = reader.rows(query, **parameters)
    backup.writestr(name, b"\n".join(map(orjson.dumps, rows)))
    return len(rows)
