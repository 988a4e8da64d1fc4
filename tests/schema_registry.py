"""A stand-in for a schema registry on loopback: the two routes of Confluent's REST API that are used."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["schema"]
        self.server.subjects.add(urlsplit(self.path).path.split("/")[2])
        self.reply(200, {"id": self.server.ids.setdefault(schema, len(self.server.ids) + 1)})

    def do_GET(self):
        wanted = int(urlsplit(self.path).path.removeprefix("/schemas/ids/"))
        found = [schema for schema, number in self.server.ids.items() if number == wanted]
        self.reply(*((200, {"schema": found[0]}) if found else (404, {"error_code": 40403, "message": "Not found"})))

    def reply(self, status, answer):
        if self.server.is_failing:
            status, answer = 500, {"error_code": 50001, "message": "Error in the backend data store"}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@contextmanager
def schema_registry():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.ids, server.subjects, server.is_failing = {}, set(), False
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
