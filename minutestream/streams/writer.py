"""The writer of one log: it runs the step on a batch of inputs and commits the result, exactly once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from minutestream.schemas.events import Event, Key
from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.outputs import TranscriptClosed
from minutestream.store.checkpoint import Checkpoint, Head
from minutestream.store.commit_log import CommitLog
from minutestream.streams import crash_points
from minutestream.streams.state import KeyState, fold
from minutestream.streams.step import Step


class LogWriter:
    def __init__(self, commits: CommitLog, log: int, step: Step) -> None:
        self._commits, self._log, self._step = commits, log, step
        self.head = Head(0, Checkpoint())  # the commit that the rest reflects
        self.open_meetings: Mapping[Key, int] = {}  # each with the commit in which it was last heard
        self.states: dict[Key, KeyState] = {}  # of open meetings only, each loaded when its next input comes
        self.refresh()

    def refresh(self) -> None:
        """Catch up with what other writers have committed. A state that is newer than the head only loses a slot."""
        head = self._commits.head(self._log)
        if head.seq != self.head.seq:
            self.open_meetings = self._commits.open_meetings(self._log, head.checkpoint.open_since)
            self.head, self.states = head, {}

    def write(self, inputs: Sequence[Event], checkpoint: Checkpoint) -> list[Event] | None:
        """The events that were stored. None means that another writer came first, and that the head has moved."""
        # 1. Take the states out of memory: if anything below fails, they are ahead of the store.
        states = self._take_states(inputs)
        # 2. Decide. A crash here has stored nothing, and the same inputs lead to the same events next time.
        events = self._step.run(states, inputs)
        crash_points.reached("decided")
        # 3. Commit the inputs, their results and the checkpoint together. After a crash here, the inputs are repeats.
        if events or checkpoint != self.head.checkpoint:
            seq = self.head.seq + 1
            still_open = _still_open(self.open_meetings, events, seq)
            head = Head(seq, replace(checkpoint, open_since=min(still_open.values(), default=seq)))
            if not self._commits.commit(self._log, head, events):
                self.refresh()
                return None
            crash_points.reached("committed")
            self.head, self.open_meetings = head, still_open
        # 4. Adopt the states. An ended meeting leaves memory.
        self.states |= {key: state for key, state in states.items() if key in self.open_meetings}
        return events

    def _take_states(self, inputs: Sequence[Event]) -> dict[Key, KeyState]:
        """A service never ends, so its history is not folded: only these inputs are looked up."""
        stored = self._commits.stored(self._log, [event.id for event in inputs if event.key.kind != "meeting"])
        return {
            key: self._take_meeting(key) if key.kind == "meeting" else KeyState(key, stored)
            for key in {event.key for event in inputs}
        }

    def _take_meeting(self, key: Key) -> KeyState:
        return self.states.pop(key, None) or fold(key, self._commits.history(key))


def _still_open(before: Mapping[Key, int], events: Sequence[Event], seq: int) -> dict[Key, int]:
    heard = dict(before)
    for event in events:
        if isinstance(event.body, SpeechReceived):
            heard[event.key] = seq
        elif isinstance(event.body, TranscriptClosed):
            heard.pop(event.key, None)
    return heard
