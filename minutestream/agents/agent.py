"""What an agent is, and how events pass through one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from minutestream.schemas.events import Body, Event, Result

State = TypeVar("State")


@dataclass(frozen=True)
class Agent(Generic[State]):
    """`evolve` takes an event into the state, in place: a copy for each event would make long meetings slow.

    `decide` sees the state with the event already in it, changes nothing, and says what follows.
    """

    evolve: Callable[[State, Body], State]
    decide: Callable[[State, Body], Sequence[Result]]

    def run(self, state: State, events: Iterable[Event]) -> Iterator[Event]:
        """Each event followed by those that it causes, so that the order never depends on the batch."""
        for event in events:
            yield event
            for ordinal, body in enumerate(self.decide(self.evolve(state, event.body), event.body)):
                self.evolve(state, body)
                yield event.leads_to(body, ordinal)
