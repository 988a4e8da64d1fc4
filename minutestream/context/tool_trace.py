"""Check that each tool result has its one call before it, and each call its one result."""

from collections.abc import Iterable
from typing import NamedTuple

from minutestream.context.candidates import Candidate


class ToolTrace(NamedTuple):
    calls: int
    unknown: tuple[str, ...]  # calls of which nobody knows whether they took effect
    problems: tuple[str, ...]


def validate(candidates: Iterable[Candidate]) -> ToolTrace:
    results: dict[str, list[Candidate]] = {}
    problems = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.order):
        call = candidate.call or candidate.id
        if candidate.kind in ("tool_call", "tool_summary"):
            problems += [f"the call {call} is made twice"] * (call in results)
            results[call] = [candidate] if candidate.kind == "tool_summary" else []
        elif candidate.kind == "tool_result" and call in results:
            results[call].append(candidate)
        elif candidate.kind == "tool_result":
            problems.append(f"a result names the call {call}, which was not made before it")
    problems += [f"the call {call} has {len(found)} results" for call, found in results.items() if len(found) != 1]
    unknown = (call for call, found in results.items() if not found or found[-1].outcome in (None, "unknown"))
    return ToolTrace(len(results), tuple(unknown), tuple(problems))
