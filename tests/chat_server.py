"""An OpenAI-compatible server that does what a test's script says, good or bad."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A reply that is more than its content."""

    content: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    logprob: float = -0.01
    body: bytes | None = None


class Request:
    def __init__(self, body, headers):
        self.body, self.headers = body, headers
        self.shape = body["response_format"]["json_schema"]["name"]
        self.lines = [json.loads(line) for line in body["messages"][1]["content"].split("\n")]

    def number(self, words, kind=None):
        return next(line["n"] for line in self.lines if words in line.get("text", "") and line.get("kind") == kind)


def tokens_in(text):
    return len(text) // 3 + 1


class ChatServer:
    """`scripts` has a function of the request for each model's name. Its tokens are three characters long."""

    def __init__(self):
        self.scripts, self.requests, self.has_tokenizer = {}, [], True
        self.released, self.is_stalled = threading.Event(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.chat, self._server.handle_error = self, lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

    def tier(self, name, script, **settings):
        self.scripts[name] = script
        return {"name": name, "url": self.url, "model": name, "jobs": ["answer"]} | settings

    def stalling(self, script):
        """The script, once the test lets it go."""

        def stalled(request):
            self.is_stalled.set()
            self.released.wait()
            return script(request)

        return stalled


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        chat, body = self.server.chat, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/tokenize":
            tokens = json.dumps({"tokens": [1] * tokens_in(body["content"])}).encode()
            return self.send(Raw(body=tokens) if chat.has_tokenizer else Raw(status=404, body=b"404 page not found"))
        chat.requests.append(request := Request(body, self.headers))
        reply = chat.scripts[body["model"]](request)
        reply = reply if isinstance(reply, Raw) else Raw(reply)
        content = reply.content if isinstance(reply.content, str) else json.dumps(reply.content)
        choice = {"message": {"content": content}, "finish_reason": reply.finish_reason}
        read = reply.prompt_tokens or sum(tokens_in(message["content"]) + 4 for message in body["messages"])
        completion = {
            "choices": [choice | {"logprobs": {"content": [{"logprob": reply.logprob}]}}],
            "usage": {"prompt_tokens": read, "completion_tokens": 20},
            "timings": {"draft_n": 8, "draft_n_accepted": 5},
        }
        return self.send(reply, json.dumps(completion).encode())

    def send(self, reply, usual=b""):
        body = reply.body or usual
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
