"""The writer of one log: it runs the step on a batch of inputs and commits the result, exactly once."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from minutestream import crash_points
from minutestream.agents import lifecycle
from minutestream.schemas.calls import ReconciliationRequested
from minutestream.schemas.drafts import MinutesProposed
from minutestream.schemas.events import Event, Key, received
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.letters import Letter
from minutestream.schemas.memory import MeetingUnlearned
from minutestream.schemas.outputs import TranscriptClosed
from minutestream.schemas.runs import Opening, RunFinished, RunRequest, RunStarted
from minutestream.schemas.standing import MeetingForgotten
from minutestream.store.checkpoint import Checkpoint, Head
from minutestream.store.commit_log import CommitLog
from minutestream.streams.remembering import Remembering
from minutestream.streams.state import KeyState, fold
from minutestream.streams.step import Step


class LogWriter:
    def __init__(self, commits: CommitLog, log: int, step: Step) -> None:
        self._commits, self.log, self._step = commits, log, step
        self.head = Head(0, Checkpoint())  # the commit that the rest reflects
        self.open_meetings: Mapping[Key, int] = {}  # each with the commit in which it was last heard
        self.states: dict[Key, KeyState] = {}  # of open meetings only, each loaded when its next input comes
        self.runs: lifecycle.Runs = {}  # those that are not finished
        self.latest: tuple[int, Sequence[Event]] = (0, ())  # its own last commit, which need not be read back
        self._began: dict[str, int] = {}  # for each of them, a commit that is not after its first
        self._started: list[lifecycle.Run] = []
        self._remembering = Remembering(commits, step)
        self.refresh()

    def refresh(self) -> None:
        """Catch up with what other writers have committed. A state that is newer than the head only loses a slot."""
        head = self._commits.head(self.log)
        if head.seq != self.head.seq:
            self.open_meetings = self._commits.open_meetings(self.log, head.checkpoint.open_since)
            runs: lifecycle.Runs = {}
            for key, names in self._commits.unfinished_runs(self.log, head.checkpoint.runs_since).items():
                for event in self._commits.steps(key, *names):
                    lifecycle.evolve(runs, event)
            self.head, self.states, self.runs = head, {}, runs
            self._began = dict.fromkeys(runs, head.checkpoint.runs_since)

    def take_started(self) -> list[lifecycle.Run]:
        """The attempts that this writer has stored since it was last asked. They are this process's to do."""
        started, self._started = self._started, []
        return started

    def is_known_to_be_public(self, key: Key) -> bool:
        return key in self.states and not self.states[key].notes.readers

    def write(self, inputs: Sequence[Event], checkpoint: Checkpoint) -> list[Event] | None:
        """The events that were stored. None means that another writer came first, and that the head has moved."""
        # 1. Take the states out of memory: if anything below fails, they are ahead of the store.
        runs, inputs = dict(self.runs), self._without_forgotten(inputs)
        tainted = self._drawing_on_forgotten(inputs)
        steps = self._admit_to(runs, [event for event in inputs if event.run and event.run not in tainted])
        for_memory = [event for event in inputs if not event.run and event.key.kind == "memory"]
        inputs = [event for event in inputs if not event.run and event.key.kind != "memory"]
        inputs += [event for event in steps if isinstance(event.body, MinutesProposed)]
        states = self._take_states(inputs)
        # 2. Decide. A crash here has stored nothing, and the same inputs lead to the same events next time.
        events = self._step.run(states, inputs) + self._remembering.run(for_memory)
        for event in events:
            lifecycle.evolve(runs, event)
        events += [event for event in steps if not isinstance(event.body, MinutesProposed)]
        events += _endings(runs, events, tainted)
        crash_points.reached("decided")
        # 3. Commit the inputs, their results and the checkpoint together. After a crash here, the inputs are repeats.
        if events or checkpoint != self.head.checkpoint:
            seq = self.head.seq + 1
            still_open = _still_open(self.open_meetings, events, seq)
            open_since = min(still_open.values(), default=seq)
            began = {run: self._began.get(run, seq) for run in runs}
            head = Head(seq, replace(checkpoint, open_since=open_since, runs_since=min(began.values(), default=0)))
            if not self._commits.commit(self.log, head, events):
                self.refresh()
                return None
            crash_points.reached("committed")
            self.head, self.open_meetings, self.runs, self._began = head, still_open, runs, began
            self.latest = seq, events
            self._started += [runs[e.run] for e in events if isinstance(e.body, RunStarted) and e.run in runs]
        # 4. Adopt the states. An ended meeting leaves memory.
        self.states |= {key: state for key, state in states.items() if key in self.open_meetings}
        self._remembering.adopt(self.head.seq)
        return events

    def _without_forgotten(self, inputs: Sequence[Event]) -> list[Event]:
        """Requests and letters load no meeting's state, which is where other inputs meet its tombstone."""
        unchecked = (event for event in inputs if isinstance(event.body, RunRequest | Letter))
        standings = self._commits.standings_of(key for event in unchecked for key in event.sources)
        return [event for event in inputs if (event.run and event.draws_on) or not standings.is_forgotten(event)]

    def _drawing_on_forgotten(self, steps: Sequence[Event]) -> set[str]:
        """The sagas that have read from another key's meeting, which is now forgotten."""
        drawing = [step for step in steps if step.draws_on and step.run in self.runs and self.runs[step.run].is_saga]
        standings = self._commits.standings_of(key for step in drawing for key in step.sources)
        return {step.run for step in drawing if standings.is_forgotten(step)}

    def _admit_to(self, runs: lifecycle.Runs, inputs: Sequence[Event]) -> list[Event]:
        """A run's events need none of its meeting's state, so a question folds nothing here."""
        requests = (event for event in inputs if isinstance(event.body, Opening | ReconciliationRequested))
        asked = self._commits.stored(self.log, [event.id for event in requests])
        admitted = []
        for event in (event for event in inputs if event.id not in asked):
            asked.add(event.id)
            if isinstance(event.body, ReconciliationRequested):
                results = lifecycle.reopened(runs, event, self._commits.steps(event.key, event.run))
            else:
                results = lifecycle.admit(runs, event)
            for result in results:
                lifecycle.evolve(runs, result)
                admitted.append(result)
        return admitted

    def _take_states(self, inputs: Sequence[Event]) -> dict[Key, KeyState]:
        """A service never ends, so its history is not folded: only these inputs are looked up."""
        stored = self._commits.stored(self.log, [event.id for event in inputs if event.key.kind != "meeting"])
        keys = {event.key for event in inputs}
        states = {key: KeyState(key, stored) for key in keys if key.kind != "meeting"}
        states |= {key: self.states.pop(key) for key in keys & self.states.keys()}
        unloaded = self._commits.histories(self.log, sorted(keys - states.keys()))
        return states | {key: fold(key, events) for key, events in unloaded}


def end_of_silent(meeting: Key, heard: int) -> Event:
    """Its id follows from the commit in which the meeting was last heard, so two writers would give the same."""
    now = dt.datetime.now(dt.UTC)
    return received(meeting, MeetingEnded(), time=now, actor="minutestream", occasion=f"silent {heard}")


def _endings(runs: lifecycle.Runs, events: Sequence[Event], tainted: Collection[str]) -> list[Event]:
    """A key's runs end when it forgets a meeting. They could otherwise go on storing what they have read.

    A saga that is broken off stays half done, so one of memory's ends only if it has read that meeting.
    """
    keys = {event.key for event in events if isinstance(event.body, MeetingForgotten | MeetingUnlearned)}
    spared = {name for name, run in runs.items() if run.is_saga and run.event.key.kind == "memory"}
    names = [name for name, run in runs.items() if name in tainted or (run.event.key in keys and name not in spared)]
    ended = [runs.pop(name) for name in names]
    return [run.event.leads_to(RunFinished(run.started.run, "cancelled", "a meeting was forgotten")) for run in ended]


def _still_open(before: Mapping[Key, int], events: Sequence[Event], seq: int) -> dict[Key, int]:
    heard = dict(before)
    for event in events:
        if isinstance(event.body, SpeechReceived):
            heard[event.key] = seq
        elif isinstance(event.body, TranscriptClosed | MeetingForgotten):
            heard.pop(event.key, None)
    return heard
