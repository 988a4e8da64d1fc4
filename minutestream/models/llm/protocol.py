"""What a provider's client gives, and how a call to it can fail."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

from pydantic import BaseModel

from minutestream.schemas.runs import CallOutcome, ChatMessage

QUOTED_CHARACTERS = 400  # of a provider's error


class CallError(Exception):
    def __init__(
        self, outcome: CallOutcome, reason: str, *, is_transient: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(reason)
        self.outcome, self.is_transient, self.retry_after = outcome, is_transient, retry_after


class Request(NamedTuple):
    messages: Sequence[ChatMessage]
    reply_type: type[BaseModel]
    window: int
    most_tokens: int  # of the reply
    wants_likelihood: bool


class Completion(NamedTuple):
    content: str
    is_cut_off: bool
    prompt_tokens: int | None
    completion_tokens: int | None
    likelihood: float | None = None  # the geometric mean of its tokens' probabilities
    drafted_tokens: int | None = None
    accepted_drafts: int | None = None
    cost: float | None = None  # in US dollars, where the provider's prices are known


class Client(Protocol):
    async def window(self) -> int:
        """How many tokens the model can hold, with its reply."""

    async def count(self, text: str) -> int | None:
        """None, if the provider counts no tokens."""

    async def complete(self, request: Request) -> Completion: ...


def refusal(status: int, words: str, retry_after: float | None) -> CallError:
    """A status other than 200, with the provider's own words."""
    reason = f"the server answered {status}: {' '.join(words.split())[:QUOTED_CHARACTERS]}".rstrip(": ")
    if status == 429:  # OpenAI gives it also when the money has run out, and then waiting does not help
        is_transient = "insufficient_quota" not in words
        return CallError("rate_limited", reason, is_transient=is_transient, retry_after=retry_after)
    if status in (400, 413) and any(sign in words.lower() for sign in _TOO_LONG):
        return CallError("prompt_truncated", reason)
    return CallError("unreachable", reason, is_transient=status in (502, 503, 504, 529), retry_after=retry_after)


_TOO_LONG = ("context length", "context size", "context window", "too long", "input length", "input token count")


def likelihood_of(logprobs: Iterable[float | None]) -> float | None:
    known = [min(0.0, logprob) for logprob in logprobs if logprob is not None]
    return math.exp(fmean(known)) if known else None
