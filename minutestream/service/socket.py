"""The socket by which the holder of an embedded store serves other commands. Only its owner can connect.

One connection is one call: the holder greets, the guest sends a JSON line, and the holder replies with a JSON
line and then the result's bytes.
"""

import logging
import os
import socket
import socketserver
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
import safetensors.numpy

from minutestream import errors
from minutestream.models.vectors import Vectors
from minutestream.schemas.events import Event, Key
from minutestream.schemas.records import from_json, to_json
from minutestream.service.access import Access
from minutestream.store.lock import WAIT_SECONDS
from minutestream.store.tokens import TOKEN, Token

LONGEST_PATH = 100  # bytes that the system allows for a socket's address

log = logging.getLogger(__name__)


class HolderGoneError(Exception):
    """Nobody serves the store, or the holder left during the call."""


class Guest:
    def __init__(self, home: Path) -> None:
        self._path = home / "socket"

    def is_served(self) -> bool:
        with suppress(HolderGoneError):
            self._call("greet")
            return True
        return False

    def fetch(self, sql: str, parameters: Mapping[str, object]) -> bytes:
        return self._call("fetch", sql, parameters)

    def query(self, sql: str, output_format: str) -> bytes:
        return self._call("query", sql, output_format)

    def rebuild_views(self) -> None:
        self._call("rebuild_views")

    def sweep(self) -> None:
        self._call("sweep")

    def send(self, inputs: Sequence[Event]) -> None:
        self._call("send", [to_json(event).decode() for event in inputs])

    def keep_token(self, token: Token) -> None:
        self._call("keep_token", token)

    def record_revocations(self) -> None:
        self._call("record_revocations")

    def lend(self, encoder: str, method: str, texts: Sequence[str]) -> Vectors | None:
        lent = self._call("lend", encoder, method, list(texts))
        return safetensors.numpy.load(lent)["vectors"] if lent else None

    def finish(self, key: Key, run: str | None) -> None:
        self._call("finish", str(key), run)

    def _call(self, *request: object) -> bytes:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(WAIT_SECONDS)  # a holder that is suspended accepts, but never greets
                connection.connect(os.path.realpath(self._path))
                with connection.makefile("rb") as replies:
                    if (theirs := orjson.loads(replies.readline())["version"]) != version("minutestream"):
                        raise errors.StoreError(f"the store is held by minutestream {theirs}. Restart that process.")
                    connection.settimeout(None)
                    connection.sendall(orjson.dumps(request, option=orjson.OPT_APPEND_NEWLINE))
                    reply, result = orjson.loads(replies.readline()), replies.read()
        except (OSError, orjson.JSONDecodeError) as error:
            raise HolderGoneError from error
        if "error" in reply:
            raise getattr(errors, reply["error"], errors.StoreError)(reply["message"])
        if len(result) != reply["size"]:
            raise HolderGoneError
        return result


@contextmanager
def hosting(home: Path, access: Access) -> Iterator[None]:
    """On leaving, the calls that are under way are finished first."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = 60  # a guest that stalls must not keep the holder from leaving

        def handle(self) -> None:
            with suppress(OSError, orjson.JSONDecodeError):  # the guest has left
                self.wfile.write(greeting)
                reply, result = _reply(access, orjson.loads(self.rfile.readline()))
                self.wfile.write(orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE) + result)

    greeting = orjson.dumps({"version": version("minutestream")}, option=orjson.OPT_APPEND_NEWLINE)
    with _address(home) as path, socketserver.ThreadingUnixStreamServer(str(path), Handler, False) as server:
        server.request_queue_size = socket.SOMAXCONN
        server.server_bind()
        path.chmod(0o600)  # nobody can connect before it listens
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _served(access: Access, request: list[Any]) -> bytes:
    match request:
        case ["fetch", sql, parameters]:
            return access.fetch(sql, parameters)
        case ["query", sql, output_format]:
            return access.query(sql, output_format)
        case ["lend", encoder, method, texts] if (vectors := access.lend(encoder, method, texts)) is not None:
            return safetensors.numpy.save({"vectors": vectors.copy()})
        case ["rebuild_views"]:
            access.rebuild_views()
        case ["sweep"]:
            access.sweep()
        case ["send", inputs]:
            access.send([from_json(event) for event in inputs])
        case ["keep_token", token]:
            access.keep_token(TOKEN.validate_python(token))
        case ["record_revocations"]:
            access.record_revocations()
        case ["finish", key, run]:
            access.finish(Key.parse(key), run)
    return b""


def _reply(access: Access, request: list[Any]) -> tuple[dict[str, object], bytes]:
    try:
        result = _served(access, request)
    except errors.MinutestreamError as error:
        return {"error": type(error).__name__, "message": str(error)}, b""
    except Exception as error:  # with no reply, the guest would try again for ever
        log.exception("a guest's call failed")
        return {"error": "StoreError", "message": f"the process that holds the store failed: {error!r}"}, b""
    return {"size": len(result)}, result


@contextmanager
def _address(home: Path) -> Iterator[Path]:
    """Where the home's path is too long for a socket, a link there points to a short one."""
    path = link = home.resolve() / "socket"
    link.unlink(missing_ok=True)  # a crash leaves it behind
    with ExitStack() as stack:
        stack.callback(link.unlink, missing_ok=True)
        if len(bytes(link)) > LONGEST_PATH:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="minutestream-", dir="/tmp"))) / "socket"
            link.symlink_to(path)
        yield path
