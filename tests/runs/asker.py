"""Questions to the example meeting, through the embedded runtime on the real store."""

import uuid

from minutestream.schemas.events import received
from minutestream.schemas.runs import AnswerGiven, ModelCompleted, QuestionAsked, RunFinished
from minutestream.settings import Settings
from minutestream.store.checkpoint import Head
from minutestream.streams.embedded import EmbeddedRuntime
from tests.builders import KEY, NOW, only

QUESTION = "How many complaints about refunds did support have?"
ANSWER = "Support had eleven complaints about refunds last week."


def good(request, text=ANSWER):
    return {"claims": [{"text": text, "cites": [request.number("eleven complaints")]}]}


class Trace(list):
    def one(self, kind):
        (step,) = only(kind, self)
        return step

    @property
    def answer(self):
        return self.one(AnswerGiven)

    @property
    def status(self):
        return self.one(RunFinished).status

    @property
    def outcomes(self):
        return [(call.tier, call.outcome) for call in only(ModelCompleted, self)]


class Asker:
    def __init__(self, commits, step):
        self.commits, self._step = commits, step
        self.runtime = EmbeddedRuntime(commits, step)

    def restart(self, step=None, **settings):
        """As after a crash: what the old runtime still reports is lost."""
        self.runtime.close()
        self.runtime = EmbeddedRuntime(self.commits, step or self._step, Settings(**settings))

    def store(self, events):
        seq, checkpoint = self.commits.head(log := self.commits.log_of(KEY))
        assert self.commits.commit(log, Head(seq + 1, checkpoint), events)

    def send(self, body, key=KEY):
        self.runtime.send([event := received(key, body, time=NOW, actor="tester", occasion=uuid.uuid4().hex)])
        return event.run

    def trace(self, run, key=KEY):
        self.runtime.finish(key, run)
        return Trace(event.body for event in self.commits.steps(key, run))

    def ask(self, question=QUESTION, continues=None):
        return self.trace(self.send(QuestionAsked(question, continues=continues)))
