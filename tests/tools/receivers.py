"""A real SMTP server and an HTTP receiver on loopback, which fail as a test says."""

import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from aiosmtpd.controller import Controller

from tools.kafka.broker import free_port

HANG_UP = "hang up"  # take the message, and then close the connection without a word
USUAL = {"slack": "ok", "feishu": {"code": 0}, "dingtalk": {"errcode": 0}, "wecom": {"errcode": 0}}


class Hooks:
    """`replies` has, for each path, what its next requests get: a status, a body, both with headers, or a function."""

    def __init__(self):
        self.requests, self.replies = [], {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hooks, self._server.handle_error = self, lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def taken(self, path):
        return [request for request in self.requests if request.path == path and request.status == 200]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        hooks, address = self.server.hooks, urlsplit(self.path)
        body, path = self.rfile.read(int(self.headers["Content-Length"])), address.path[1:]
        reply = (hooks.replies.get(path) or [USUAL.get(path, "")]).pop(0)
        status = reply if isinstance(reply, int) else reply[0] if isinstance(reply, tuple) else 200
        seen = {
            "body": body,
            "json": json.loads(body) if body.startswith(b"{") else dict(parse_qsl(body.decode())),
            "headers": dict(self.headers),
            "query": dict(parse_qsl(address.query)),
        }
        hooks.requests.append(SimpleNamespace(path=path, status=status, **seen))
        reply = reply() if callable(reply) else reply
        if reply != HANG_UP:
            _, content, headers = reply if isinstance(reply, tuple) else (status, "" if status != 200 else reply, {})
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class Mailbox:
    def __init__(self, **options):
        self.messages, self.replies, self.unknown_users, self.port = [], [], set(), free_port()
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60, **options)

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address in self.unknown_users:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        reply = self.replies.pop(0) if self.replies else "250 OK"
        if reply in ("250 OK", HANG_UP):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            message.recipients, message.text = sorted(envelope.rcpt_tos), message.get_body().get_content()
            self.messages.append(message)
        if reply == HANG_UP:
            server.transport.abort()
        return reply

    @property
    def subjects(self):
        return [message["Subject"] for message in self.messages]
