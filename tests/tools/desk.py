"""An invented office, with its people, mail server and channels, as the command line sees it."""

import json

from minutestream.runs import saga
from minutestream.tools import channels
from tests.builders import dialogue, jsonl, rows_of, write

SECRET = "whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0"
PEOPLE = """name,email,groups,role,user
Ola Berg,ola@example.com,team,admin,ola
Raj Nair,raj@example.com,team,member,raj
李娜,lina@example.com,finance,member,lina
Sam Lee,sam.lee@example.com,finance,viewer,sam
Sam Patel,sam.patel@example.com,,,
"""
TALK = dialogue("""
    Ola: The gearbox on the big van is slipping again.
    Ola: Could you get a quote for a new gearbox by Friday?
    Raj: Yes, will do.
""")
SPEECH = [{"speaker": line.speaker, "text": line.text} for line in TALK]


class Desk:
    def __init__(self, run, hooks, mail, monkeypatch):
        self.run, self._monkeypatch = run, monkeypatch
        monkeypatch.setattr(saga, "BACK_OFF_SECONDS", 0.01)
        monkeypatch.setattr(channels, "TOO_FAST_SECONDS", 0.01)
        monkeypatch.setenv("HOOK_SECRET", SECRET)
        kinds = ("webhook", "slack", "feishu", "dingtalk", "wecom")
        hooked = [{"name": kind, "kind": kind, "url": f"{hooks.url}/{kind}?key=k"} for kind in kinds]
        self.variables = {}
        self.set(
            user="ola",
            timezone="UTC",
            people=write("people.csv", PEOPLE).resolve(),
            smtp={"host": "127.0.0.1", "port": mail.port, "sender": "minutes@example.com"},
            channels=[
                c | ({} if c["kind"] in ("slack", "wecom") else {"secret_variable": "HOOK_SECRET"}) for c in hooked
            ],
        )

    def set(self, **settings):
        for name, value in settings.items():
            self.variables[f"MINUTESTREAM_{name.upper()}"] = (
                json.dumps(value) if isinstance(value, dict | list) else str(value)
            )
        for name, value in self.variables.items():
            self._monkeypatch.setenv(name, value)

    def push(self, *lines, flags=()):
        pushed = self.run("push", write("lines.jsonl", jsonl(*lines)), *flags)
        assert pushed.returncode == 0, pushed.stderr

    def hold(self, *more, meeting="van", flags=()):
        self.push({"meeting": meeting, "title": "Van", "date": "2026-03-03"}, *SPEECH, *more, flags=flags)
        return self

    def json(self, *arguments):
        done = self.run(*arguments, "--format", "json")
        assert done.stdout, done.stderr
        return Report(json.loads(done.stdout), exit=done.returncode)

    def do(self, *arguments):
        return self.json("do", *arguments)

    def sql(self, query):
        done = self.run("sql", query, "--format", "JSONCompactEachRow")
        assert done.returncode == 0, done.stderr
        return rows_of(done.stdout)

    def open_runs(self, *flags):
        return rows_of(self.run("runs", "--format", "json", *flags).stdout)


class Report(dict):
    __getattr__ = dict.__getitem__

    @property
    def states(self):
        return [call["status"] for call in self.calls]

    @property
    def codes(self):
        return [call["error_code"] for call in self.calls if call["error_code"]]
