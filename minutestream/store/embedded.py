"""ClickHouse as a library: chDB in the home folder, through clickhouse-connect."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import clickhouse_connect
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import ClickHouseError

from minutestream.errors import StoreError
from minutestream.store.commit_log import CommitLog
from minutestream.store.lock import holding
from minutestream.store.migrations import migrate, rebuild_views

DATABASE = "minutestream"


class EmbeddedStore:
    def __init__(self, client: Client, folder: Path) -> None:
        self.log = CommitLog(client)
        self._client = client
        self._folder = folder

    def rebuild_views(self) -> None:
        rebuild_views(self._client)

    def query(self, sql: str, output_format: str) -> bytes:
        """Read-only against accidents. It is no sandbox: chDB has the file access of this process."""
        with closing(_connect(self._folder)) as analyst:
            analyst.command(f"USE {DATABASE}")
            analyst.command("SET readonly = 1")
            # Parsing refuses a second statement, and takes off the comments and semicolon that would hide the format.
            statement = analyst.query("SELECT formatQuery({sql:String})", {"sql": sql}).result_rows[0][0]
            has_format = any(line.startswith("FORMAT ") for line in statement.split("\n")[-2:])
            return analyst.raw_query(statement, fmt=None if has_format else output_format)


@contextmanager
def open_store(home: Path) -> Iterator[EmbeddedStore]:
    if "?" in str(home.resolve()):  # chDB would take the rest for options, and write somewhere else
        raise StoreError(f"{home} cannot hold the store, because its path has a '?'. Give --home another folder.")
    with ExitStack() as stack:
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(holding(home))
            stack.enter_context(_own_temporary_files(home / "tmp"))
        except OSError as error:
            raise StoreError(f"{home} cannot hold the store: {error.strerror}. Give --home another folder.") from error
        try:
            client = stack.enter_context(closing(_connect(home / "clickhouse")))
            client.command(f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
            client.database = DATABASE
            migrate(client)
            yield EmbeddedStore(client, home / "clickhouse")
        except ClickHouseError as error:
            raise StoreError(f"ClickHouse: {error}") from error


def _connect(folder: Path) -> Client:
    return clickhouse_connect.get_client(interface="chdb", path=str(folder))


@contextmanager
def _own_temporary_files(folder: Path) -> Iterator[None]:
    """Each insert passes through a temporary file, which a crash would leave in /tmp with the speech in it."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    before, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = before
