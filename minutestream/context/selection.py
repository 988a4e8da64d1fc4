"""Choose what fits. A tool call and its result go in together, as one sourced summary, or not at all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from minutestream.context.candidates import Candidate, Dropped

CALL_CHARACTERS = 120  # of a call, that its summary repeats


def select(
    ranked: Iterable[Candidate], tokens: int, cost: Callable[[Candidate], int]
) -> tuple[list[Candidate], list[Dropped]]:
    """The pinned first, and then in the order given. What is selected comes back in time order."""
    selected: list[Candidate] = []
    dropped: list[Dropped] = []
    for unit in sorted(_units(ranked), key=lambda unit: not any(member.is_pinned for member in unit)):
        if (needed := sum(map(cost, unit))) <= tokens:
            selected += unit
        elif len(unit) > 1 and (needed := cost(summary := _summary_of(unit))) <= tokens:
            selected.append(summary)
            dropped += [Dropped(member, "summarised") for member in unit]
        else:
            dropped += [Dropped(member, "over_budget") for member in unit]
            continue
        tokens -= needed
    return sorted(selected, key=lambda candidate: candidate.order), dropped


def _units(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    units: dict[tuple[str, str], list[Candidate]] = {}
    for candidate in candidates:
        units.setdefault(("call", candidate.call) if candidate.call else ("", candidate.id), []).append(candidate)
    return list(units.values())


def _summary_of(unit: Sequence[Candidate]) -> Candidate:
    call, *_, result = sorted(unit, key=lambda member: member.kind != "tool_call")
    sources = tuple(dict.fromkeys(source for member in unit for source in member.sources)) or (f"tool:{call.call}",)
    text = f"{call.text[:CALL_CHARACTERS]}: {result.outcome or 'unknown'}"
    return replace(result, id=f"summary:{call.call}", kind="tool_summary", text=text, sources=sources)
