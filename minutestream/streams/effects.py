"""Runs are done on threads of their own, so that a stalled model delays nobody's transcript."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from minutestream.agents.lifecycle import Run
from minutestream.models.llm.chat import ChatModel
from minutestream.runs.journal import Report
from minutestream.runs.library import Library
from minutestream.runs.performer import Performer
from minutestream.schemas.events import Event
from minutestream.schemas.runs import DO
from minutestream.settings import Settings
from minutestream.store.reader import LogReader
from minutestream.streams.step import Step

# Apart, so that no question waits behind a backlog of topics, or behind sagas that wait for their turn.
AT_ONCE = {"answer": 8, "rewrite": 4, DO: 32}


class Effects:
    def __init__(self, perform: Callable[[Run, Report], None], models: Sequence[ChatModel] = ()) -> None:
        self._perform, self._models = perform, models
        self._threads = {kind: ThreadPoolExecutor(count) for kind, count in AT_ONCE.items()}
        self._under_way: dict[str, Future[None]] = {}  # by the event that started the attempt

    def start(self, runs: Iterable[Run], report: Report) -> None:
        """Only for attempts that this process has stored itself."""
        self._under_way = {name: work for name, work in self._under_way.items() if not work.done()}
        for run in runs:
            threads = self._threads[DO if run.is_saga else run.started.kind]
            self._under_way[run.event.id] = threads.submit(self._perform, run, report)

    def work_on(self, runs: Iterable[Run]) -> list[Future[None]]:
        return [work for run in runs if (work := self._under_way.get(run.event.id)) and not work.done()]

    def takeovers(self, runs: Iterable[Run]) -> list[Event]:
        """A next attempt at each that nobody here is working on. It goes on from what the last one stored."""
        return [run.next_attempt() for run in runs if not self.work_on([run])]

    def close(self) -> None:
        """What is not finished stays in the log, for the next owner."""
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
        for model in self._models:
            model.close()


def effects_for(settings: Settings, reader: LogReader, step: Step) -> Effects:
    library = Library(reader, step.heads)
    performer = Performer(settings, step.encoder, step.heads, reader.history_after, reader.steps, library, step.notify)
    return Effects(performer.perform, performer.models)
