"""A package as the events that say what was measured, selected and validated."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

from minutestream.context.candidates import Candidate, Dropped
from minutestream.context.package import Package
from minutestream.models.counters import TokenCounter
from minutestream.schemas.runs import ContextMeasured, ContextSelected, ContextValidated, DropReason, Entry


def measured(
    run: str, tier: str, package: Package, counter: TokenCounter, withheld: Mapping[str, int]
) -> ContextMeasured:
    window, output, fixed, margin, system, schemas = astuple(package.budget)
    return ContextMeasured(
        *(run, tier, counter.version, counter.is_exact, window, output, fixed, margin, system, schemas),
        budget=package.budget.tokens,
        goal=package.goal_tokens,
        offered=package.offered_tokens,
        withheld=withheld,
    )


def selected(run: str, tier: str, strategy: str, package: Package, also_dropped: Sequence[Dropped]) -> ContextSelected:
    def entry(candidate: Candidate, reason: DropReason | None) -> Entry:
        tokens, score = package.costs.get(candidate.id, 0), round(candidate.score, 3)
        origin = (candidate.sources, candidate.found_by, round(candidate.freshness, 3))
        return Entry(candidate.id, candidate.kind, *origin, score, tokens, reason)

    entries = [entry(candidate, None) for candidate in package.selected]
    entries += [entry(*dropped) for dropped in [*package.dropped, *also_dropped]]
    return ContextSelected(
        run, tier, strategy, package.tokens, package.tokens_by_kind, tuple(entries), package.messages
    )


def validated(run: str, tier: str, package: Package) -> ContextValidated:
    calls, unknown, problems = package.tool_trace
    return ContextValidated(run, tier, not problems, calls, unknown, problems)
