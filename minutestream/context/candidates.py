"""What could go into a package, and who may see it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from minutestream.models.vectors import Vectors
from minutestream.schemas.runs import CandidateKind, DropReason, ToolOutcome


@dataclass(frozen=True)
class Candidate:
    id: str  # the same in every run
    kind: CandidateKind
    text: str
    tenant: str
    sources: tuple[str, ...] = ()  # evidence ids
    order: float = 0.0  # in time
    freshness: float = 0.0  # 1 for the latest, falling to 0
    similarity: float = 0.0  # to the goal, from 0 to 1
    entity_overlap: float = 0.0
    score: float = 0.0
    speaker: str | None = None
    found_by: str = ""
    is_pinned: bool = False  # goes in before all that is not
    readers: frozenset[str] | None = None  # None: everyone in the tenant
    call: str | None = None  # joins a tool call to its result
    outcome: ToolOutcome | None = None
    number: int | None = None  # by which a reply cites it. None: its place in the package
    details: tuple[tuple[str, object], ...] = field(default=(), hash=False)  # further fields of its line
    vector: Vectors | None = field(default=None, compare=False, repr=False)


class Dropped(NamedTuple):
    candidate: Candidate
    reason: DropReason


class Reader(NamedTuple):
    tenant: str
    user: str


def permitted(candidates: Iterable[Candidate], reader: Reader) -> tuple[list[Candidate], dict[str, int]]:
    """Those that the reader may see, and how many were withheld for each reason. Even an id could give one away."""
    allowed, withheld = [], Counter[str]()
    for candidate in candidates:
        if candidate.tenant != reader.tenant:
            withheld["tenant"] += 1
        elif candidate.readers is not None and reader.user not in candidate.readers:
            withheld["access"] += 1
        else:
            allowed.append(candidate)
    return allowed, dict(withheld)
