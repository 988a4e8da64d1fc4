"""A ClickHouse server, over HTTP. The URL's path names the database."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import unquote, urlsplit

import clickhouse_connect
from clickhouse_connect.driver import Client

from minutestream.errors import InputError
from minutestream.settings import Settings
from minutestream.store.database import Database, store_errors
from minutestream.store.migrations import DATABASE, prepare

REPLY_SECONDS = 60
ANALYST_SECONDS = 3600


@contextmanager
def open_server(settings: Settings) -> Iterator[Database]:
    name = urlsplit(settings.clickhouse or "").path.strip("/") or DATABASE
    if not re.fullmatch(r"\w{1,100}", name, re.ASCII):
        raise InputError("the path of the clickhouse setting names the database: use letters, digits and _.")
    for library in ("clickhouse_connect", "urllib3"):  # each failure is raised, and reported once
        logging.getLogger(library).setLevel(logging.CRITICAL)
    with store_errors():
        client = _connect(settings, None, REPLY_SECONDS)
    with closing(client):
        with store_errors():
            # Asked first, because a user who may only read is refused even CREATE ... IF NOT EXISTS.
            if not client.command(f"EXISTS DATABASE `{name}`"):
                client.command(f"CREATE DATABASE IF NOT EXISTS `{name}`")
        client.database = name
        database = Database(client, lambda: _connect_analyst(settings, name))
        prepare(database, settings.partitions)
        yield database


def _connect_analyst(settings: Settings, database: str) -> Client:
    analyst = _connect(settings, database, ANALYST_SECONDS)
    if analyst.server_settings["readonly"].value == "0":
        analyst.set_client_setting("readonly", "2")  # 1 would refuse the settings that the client itself sends
    return analyst


def _connect(settings: Settings, database: str | None, seconds: int) -> Client:
    url, password = urlsplit(settings.clickhouse or ""), settings.clickhouse_password
    client = clickhouse_connect.get_client(
        interface=url.scheme,
        host=url.hostname,
        port=url.port,
        username=settings.clickhouse_user or unquote(url.username or "") or None,
        password=password.get_secret_value() if password else unquote(url.password or ""),
        database=database,
        ca_cert=str(settings.clickhouse_ca_file) if settings.clickhouse_ca_file else None,
        send_receive_timeout=seconds,
        autogenerate_session_id=False,  # a session allows one query at a time
    )
    # The query log would keep searches and meetings' ids for ever, with the parameters filled in.
    if not client.server_settings["log_queries"].readonly:
        client.set_client_setting("log_queries", "0")
    return client
