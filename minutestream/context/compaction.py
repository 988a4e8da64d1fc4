"""Fold a conversation's oldest exchanges into its summary, once the package would come near its budget."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from minutestream.context.compression import compressed
from minutestream.context.conversation import Conversation, Exchange, Fact, Summary
from minutestream.language.asking import terms_of

FACT_WORDS = 30
FORGOTTEN = "Earlier parts of this conversation were left out."


class Thresholds(NamedTuple):
    """Shares of the budget."""

    at: float = 0.8
    down_to: float = 0.55


def compact(
    conversation: Conversation, size: Callable[[Conversation], int], budget: int, thresholds: Thresholds
) -> Conversation:
    """`size` is that of the whole package. The last exchange and unsettled tool results stay, even above the aim."""
    if size(conversation) < thresholds.at * budget:
        return conversation
    for conversation in _ever_smaller(conversation):  # noqa: B020
        if size(conversation) <= thresholds.down_to * budget:
            break
    return conversation


def _ever_smaller(conversation: Conversation) -> Iterator[Conversation]:
    while len(conversation.exchanges) > 1:
        oldest, *others = conversation.exchanges
        conversation = replace(conversation, summary=_with(conversation.summary, oldest), exchanges=tuple(others))
        yield conversation
    while summary := _shorter(conversation.summary):
        yield (conversation := replace(conversation, summary=summary))


def _with(summary: Summary, exchange: Exchange) -> Summary:
    question = exchange.question
    summary = replace(
        summary,
        evidence=tuple(dict.fromkeys([*summary.evidence, *exchange.evidence])),
        unsettled_tools=(*summary.unsettled_tools, *(use for use in exchange.tools if use.outcome != "success")),
        open_questions=tuple(other for other in summary.open_questions if not question.startswith(other)),
        gaps=tuple(gap for gap in summary.gaps if gap != question),
    )
    match exchange.status:
        case "clarify":
            return replace(summary, open_questions=(*summary.open_questions, question))
        case "not_found":
            return replace(summary, gaps=(*summary.gaps, question))
        case "answered":
            fact = Fact(question, compressed(exchange.answer, terms_of(question), FACT_WORDS), exchange.evidence)
            others = tuple(known for known in summary.current_facts if known.question != question)
            outdated = (known for known in summary.current_facts if known.question == question and known != fact)
            return replace(summary, current_facts=(*others, fact), past_facts=(*summary.past_facts, *outdated))


def _shorter(summary: Summary) -> Summary | None:
    """Without the oldest of what matters least. That something went is itself noted as a gap."""
    gaps = tuple(gap for gap in summary.gaps if gap != FORGOTTEN)
    summary = replace(summary, gaps=gaps)
    for part in ("past_facts", "evidence", "current_facts", "open_questions", "gaps"):
        if entries := getattr(summary, part):
            shorter = replace(summary, **{part: entries[1:]})
            return replace(shorter, gaps=(FORGOTTEN, *shorter.gaps))
    return None
