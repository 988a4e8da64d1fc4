"""The messages that a model is sent, never over the budget."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import orjson

from minutestream.context.budget import Budget
from minutestream.context.candidates import Candidate, Dropped
from minutestream.context.selection import select
from minutestream.context.tool_trace import ToolTrace, validate
from minutestream.models.counters import TokenCounter, count_message
from minutestream.schemas.runs import ChatMessage


@dataclass(frozen=True)
class Brief:
    """What is never cut or shortened."""

    system: str
    goal: str
    tool_schemas: str = ""


@dataclass(frozen=True)
class Package:
    budget: Budget
    goal_tokens: int
    offered_tokens: int  # of all the candidates
    selected: Sequence[Candidate]
    dropped: Sequence[Dropped]
    costs: Mapping[str, int]  # by candidate
    messages: tuple[ChatMessage, ...]
    tokens: int  # of the message that holds the goal and the selection
    tool_trace: ToolTrace

    @property
    def fits(self) -> bool:
        """False means that there is no room even for the goal. There are then no messages."""
        return self.goal_tokens <= self.budget.tokens

    @property
    def tokens_by_kind(self) -> dict[str, int]:
        counts = Counter({"system": self.budget.system, "tool_schemas": self.budget.tool_schemas})
        counts["goal"] = self.goal_tokens
        for candidate in self.selected:
            counts[candidate.kind] += self.costs[candidate.id]
        return dict(+counts)

    def numbered(self, number: int) -> Candidate | None:
        """What a reply means by a number."""
        return self.selected[number - 1] if 1 <= number <= len(self.selected) else None


def measure(brief: Brief, limits: Budget, counter: TokenCounter) -> tuple[Budget, int]:
    """The budget once the system message and the schemas are counted, and the tokens of the goal."""
    system, schemas = count_message(counter, brief.system), brief.tool_schemas and counter.count(brief.tool_schemas)
    return replace(limits, system=system, tool_schemas=schemas or 0), count_message(counter, _content([], brief.goal))


def cost_of(candidate: Candidate, counter: TokenCounter) -> int:
    return counter.count(_line(99, candidate))


def pack(brief: Brief, ranked: Sequence[Candidate], limits: Budget, counter: TokenCounter) -> Package:
    budget, goal = measure(brief, limits, counter)
    cost, room = cache(lambda candidate: cost_of(candidate, counter)), budget.tokens - goal
    while True:
        selected, dropped = select(ranked, room, cost)
        tokens = count_message(counter, content := _content(selected, brief.goal))
        if tokens <= budget.tokens or not selected:
            break
        room = sum(map(cost, selected)) - (tokens - budget.tokens)  # the whole came to more than its parts
    system = "\n".join(filter(None, [brief.system, brief.tool_schemas]))
    messages = (ChatMessage("system", system), ChatMessage("user", content)) if goal <= budget.tokens else ()
    costs = {candidate.id: cost(candidate) for candidate in [*ranked, *selected]}
    return Package(budget, goal, sum(map(cost, ranked)), selected, dropped, costs, messages, tokens, validate(ranked))


def _content(selected: Sequence[Candidate], goal: str) -> str:
    """JSON lines, so that nothing that was said can pose as another line or as the request."""
    lines = (_line(number, candidate) for number, candidate in enumerate(selected, 1))
    return "".join(lines) + orjson.dumps({"request": goal}).decode()


def _line(number: int, candidate: Candidate) -> str:
    kind = None if candidate.kind == "utterance" else candidate.kind
    fields = {"kind": kind, "by": candidate.speaker, "outcome": candidate.outcome, "text": candidate.text}
    given = {name: value for name, value in (*fields.items(), *candidate.details) if value}
    line = orjson.dumps({"n": candidate.number or number, **given}).decode()
    return line.replace("<", "\\u003c") + "\n"  # a server would take <|im_end|> in the text for its own token
