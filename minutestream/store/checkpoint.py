"""What every commit says beside its events: how far the log has read, and how far it has published."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Position:
    offset: int = 0  # the next to read
    mark: str = ""  # names the message before it, by which a topic that was made anew is noticed


@dataclass(frozen=True)
class Checkpoint:
    cluster: str | None = None
    positions: Mapping[str, Position] = field(default_factory=dict)  # by the topic's name on the broker
    published: int = 0  # the commit up to which the broker has every output
    open_since: int = 0  # no meeting that is open was last heard before this commit
    runs_since: int = 0  # no unfinished run began before this commit; 0 where there is none


class Head(NamedTuple):
    """A log's last commit."""

    seq: int
    checkpoint: Checkpoint
