"""The writer of one log: it runs the step on a batch of inputs and commits the result, exactly once."""

from collections.abc import Sequence

from minutestream.schemas.events import Event, Key
from minutestream.store.commit_log import CommitLog
from minutestream.streams.state import KeyState, fold
from minutestream.streams.step import Step


class LogWriter:
    def __init__(self, commits: CommitLog, log: int, step: Step) -> None:
        self._commits, self._log, self._step = commits, log, step
        self._head: int | None = None  # the commit that the states reflect
        self._states: dict[Key, KeyState] = {}

    def state(self, key: Key) -> KeyState:
        if self._head is None:
            self._head = self._commits.head(self._log)  # read first: a state newer than its head only loses a slot
        if key not in self._states:
            self._states[key] = fold(self._commits.history(key))
        return self._states[key]

    def write(self, inputs: Sequence[Event]) -> None:
        while not self._try(inputs):
            pass  # another writer took the slot, and the states are loaded again

    def _try(self, inputs: Sequence[Event]) -> bool:
        # 1. Load the states, and take them out of memory: if anything below fails, they are ahead of the store.
        states = {event.key: self.state(event.key) for event in inputs}
        head, kept = self._head or 0, self._states
        self._head, self._states = None, {}
        # 2. Decide. A crash here has stored nothing, and the same inputs lead to the same events next time.
        events = self._step.run(states, inputs)
        # 3. Commit the inputs and their results together. After a crash here, the inputs count as repeats.
        if events and not self._commits.commit(self._log, head + 1, events):
            return False
        # 4. Adopt the states. An ended meeting leaves memory.
        self._head = head + bool(events)
        self._states = {key: state for key, state in kept.items() if state.transcript.is_open}
        return True
