"""The few things that are asked of ClickHouse, whether it is a server or a library."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from typing import Any

from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import ClickHouseError, OperationalError
from urllib3.exceptions import HTTPError

from minutestream.errors import StoreError, UnreachableError
from minutestream.store.write_guard import WriteGuard

# However the server is tuned, an insert must be one part that is written before the reply.
_ONE_PART = {"async_insert": 0, "min_insert_block_size_rows": 10**9, "min_insert_block_size_bytes": 10**12}


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except (ClickHouseError, HTTPError, OSError) as error:
        if isinstance(error, OperationalError) and "SSL" not in str(error) and "code:" not in str(error).lower():
            raise UnreachableError(f"ClickHouse does not answer: {error}") from error
        raise StoreError(f"ClickHouse: {error}") from error


class Database:
    def __init__(
        self,
        client: Client,
        connect_analyst: Callable[[], Client],
        guard: WriteGuard | None = None,
    ) -> None:
        self._client, self._connect_analyst, self._guard = client, connect_analyst, guard
        self._column_types: dict[str, Any] = {}
        self.is_embedded = guard is not None

    @store_errors()
    def command(self, statement: str, parameters: Mapping[str, object] | None = None) -> None:
        if self._guard:
            self._guard.check_room()
        self._client.command(statement, dict(parameters) if parameters else None)

    @store_errors()
    def fetch(self, sql: str, parameters: Mapping[str, object]) -> bytes:
        return self._client.raw_query(sql, dict(parameters), fmt="JSONEachRow")

    @store_errors()
    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        if table not in self._column_types:  # spares a query for each insert
            self._column_types[table] = self._client.create_insert_context(table, list(columns)).column_types
        with self._guard.inserting() if self._guard else nullcontext():
            self._client.insert(table, rows, columns, column_types=self._column_types[table], settings=_ONE_PART)

    @store_errors()
    def query(self, sql: str, output_format: str) -> bytes:
        """An analyst's query, read-only against accidents. It is no sandbox: chDB has this process's file access."""
        with closing(self._connect_analyst()) as analyst:
            # Parsing refuses a second statement, and takes off the comments and semicolon that would hide the format.
            statement = analyst.query("SELECT formatQuery({sql:String})", {"sql": sql}).result_rows[0][0]
            has_format = any(line.startswith("FORMAT ") for line in statement.split("\n")[-2:])
            return analyst.raw_query(statement, fmt=None if has_format else output_format)
