"""What a follow-up question goes on from: the turns so far, and a summary of those that were compacted."""

from dataclasses import dataclass

from minutestream.context.candidates import Candidate
from minutestream.schemas.runs import AnswerStatus, CandidateKind, ToolOutcome

HISTORY = -1e9  # in the order of time, before all that was said in the meeting


@dataclass(frozen=True)
class ToolUse:
    call: str
    request: str | None  # None: the result has no call
    result: str
    outcome: ToolOutcome


@dataclass(frozen=True)
class Exchange:
    run: str
    question: str
    tools: tuple[ToolUse, ...]
    status: AnswerStatus
    answer: str
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fact:
    question: str
    text: str
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Summary:
    current_facts: tuple[Fact, ...] = ()
    past_facts: tuple[Fact, ...] = ()  # the same question was answered otherwise later
    open_questions: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    unsettled_tools: tuple[ToolUse, ...] = ()  # failed, or with an unknown outcome
    gaps: tuple[str, ...] = ()  # what must not be inferred

    def __str__(self) -> str:
        parts = {
            "Current facts": [f"{fact.question} {fact.text}" for fact in self.current_facts],
            "Past facts": [f"{fact.question} {fact.text} ({', '.join(fact.sources)})" for fact in self.past_facts],
            "Open questions": self.open_questions,
            "Evidence": self.evidence,
            "Failed or unknown tool results": [f"{use.request}: {use.outcome}" for use in self.unsettled_tools],
            "Not known, and not to be inferred": self.gaps,
        }
        return "\n".join(f"{name}: {' | '.join(entries)}" for name, entries in parts.items() if entries)


@dataclass(frozen=True)
class Conversation:
    summary: Summary = Summary()
    exchanges: tuple[Exchange, ...] = ()
    subject: str = ""  # the last question that stood on its own, which "it" refers to
    unclear: str = ""  # the question that waits for a clarification

    def candidates(self, tenant: str) -> list[Candidate]:
        """The summary and the last exchange are pinned."""
        rows: list[tuple[str, CandidateKind, str, tuple[str, ...], ToolUse | None]] = []
        if text := str(self.summary):
            rows.append(("conversation:summary", "summary", text, self.summary.evidence, None))
        last_starts = 0
        for past in self.exchanges:
            last_starts = len(rows)
            rows.append((f"question:{past.run}", "question", past.question, (), None))
            for use in past.tools:
                rows += [(f"call:{use.call}", "tool_call", use.request, (), use)] if use.request else []
                rows.append((f"tool:{use.call}", "tool_result", use.result, past.evidence, use))
            rows.append((f"answer:{past.run}", "answer", past.answer, past.evidence, None))
        return [
            Candidate(
                *(name, kind, text, tenant, sources),
                order=HISTORY + place,
                freshness=(place + 1) / len(rows),
                found_by="conversation",
                is_pinned=kind == "summary" or (place >= last_starts and use is None),
                call=use.call if use else None,
                outcome=use.outcome if use and kind == "tool_result" else None,
            )
            for place, (name, kind, text, sources, use) in enumerate(rows)
        ]
