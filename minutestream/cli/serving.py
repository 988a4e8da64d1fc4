"""`serve` and `mcp`."""

import datetime as dt
import logging
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from minutestream.cli.arguments import Flags
from minutestream.cli.terminal import Terminal, output_lines
from minutestream.errors import InputError, MinutestreamError
from minutestream.schemas.inputs import MeetingDescribed
from minutestream.service.housekeeping import ROUND_SECONDS
from minutestream.service.opening import open_service
from minutestream.service.pushing import push
from minutestream.service.service import Service
from minutestream.service.submission import Given, title_of
from minutestream.settings import load_settings
from minutestream.transcripts.files import read_file
from minutestream.transcripts.reading import Message

LINK_DAYS, GRACE_SECONDS = 30, 5
EVERY_ADDRESS = ("0.0.0.0", "::")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    host: str
    port: int
    names: list[str]
    play: Path | None
    speed: float


def run_server(flags: Flags, request: Request) -> None:
    import uvicorn

    from minutestream.web.app import create_app
    from minutestream.web.callers import Notes
    from minutestream.web.guard import BODY_BYTES, LOOPBACK

    settings, terminal, played = load_settings(flags), Terminal(), request.play and read_file(request.play)
    with _listener(request) as listener, open_service(settings, terminal, stays=True) as service:
        service.warm_up()
        label = f"serve on {socket.gethostname()} {request.host}:{request.port}"
        for left in (token for token in service.tokens.listed() if token.label == label and request.port):
            service.tokens.revoke(left.id)  # this process has the port, so that one was killed
        secret, token = service.tokens.create("admin", label, LINK_DAYS)
        app = create_app(service, [request.host, *request.names])
        name = request.names[0] if request.names else "127.0.0.1" if request.host in EVERY_ADDRESS else request.host
        output_lines([f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/#token={secret}"])
        terminal.note(f"that link logs in as {token.user}, an admin, until this stops. Ctrl-C stops it.")
        if request.host not in LOOPBACK:
            terminal.note("this is plain HTTP. Put a proxy with TLS in front of it, or tokens travel in the clear.")
        quiet = service.acting_as(settings.tenant, settings.user, Notes())
        if played and request.play:
            _beside(partial(_play, quiet, played.messages, request.play.stem, request.speed))
        _beside(partial(_keep_house, quiet))
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises the signal again once it has stopped
        config = uvicorn.Config(
            app, log_level="warning", ws_max_size=BODY_BYTES, timeout_graceful_shutdown=GRACE_SECONDS
        )
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            service.tokens.revoke(token.id)


def run_mcp(flags: Flags, *, allow_write: bool) -> None:
    from minutestream.web.mcp_server import create_server

    with open_service(load_settings(flags), Terminal(), stays=True) as service:
        create_server(service, allow_write=allow_write).run()


def _listener(request: Request) -> socket.socket:
    try:
        return socket.create_server(
            (request.host, request.port), family=socket.AF_INET6 if ":" in request.host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"{request.host}:{request.port} cannot be listened on: {error}. Give another --port."
        ) from error


def _beside(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _play(service: Service, messages: Sequence[Message], stem: str, speed: float) -> None:
    """Under a new id each time, and as held today."""
    title = title_of(Given(stem))
    given = Given(stem, f"{title}-{dt.datetime.now(dt.UTC):%Y%m%d-%H%M%S}", "today")
    try:
        push(service, [[Message(MeetingDescribed(title)), *messages]], given, speed=speed, leave_open=False)
    except MinutestreamError as error:
        log.warning("playing has stopped: %s", error)


def _keep_house(service: Service) -> None:
    while True:
        try:
            service.apply_retention(everywhere=True)
        except MinutestreamError as error:
            log.warning("erasure has to wait: %s", error)
        time.sleep(ROUND_SECONDS)
