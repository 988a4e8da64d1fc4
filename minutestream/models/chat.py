"""One tier's chat model, behind any OpenAI-compatible endpoint."""

import asyncio
import math
import os
import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, cached_property
from statistics import fmean
from typing import Any, NamedTuple

import httpx
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from minutestream.errors import ModelError
from minutestream.models.counters import BYTES, TokenCounter, load_counter
from minutestream.schemas.runs import CallOutcome, ChatMessage
from minutestream.tiers import Tier

FAILURES_BEFORE_REST = 2
LONGEST_REST_SECONDS = 3600
REPLY_BYTES = 20_000_000

_tls = cache(httpx.create_ssl_context)  # reading the certificates takes longer than a local call


class CallError(Exception):
    def __init__(self, outcome: CallOutcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class Completion(NamedTuple):
    content: str
    is_cut_off: bool
    likelihood: float | None  # the geometric mean of its tokens' probabilities
    prompt_tokens: int | None
    completion_tokens: int | None
    drafted_tokens: int | None
    accepted_drafts: int | None


class ChatModel:
    def __init__(self, tier: Tier) -> None:
        self.tier = tier
        self._failures, self._rests_until = 0, 0.0

    @property
    def rest_left(self) -> float:
        return max(0.0, self._rests_until - time.monotonic())

    def counter(self) -> TokenCounter:
        try:
            return self._exact_counter
        except ModelError as error:
            if self.tier.without_tokenizer == "refuse":
                raise CallError("skipped", str(error)) from error
            return BYTES

    def complete(self, messages: Sequence[ChatMessage], reply_type: type[BaseModel], seconds: float) -> Completion:
        schema = {"name": reply_type.__name__, "strict": True, "schema": reply_type.model_json_schema()}
        request = {
            "model": self.tier.model,
            "messages": [asdict(message) for message in messages],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_tokens": self.tier.output_reserve,
            "temperature": 0,
            "logprobs": True,
        } | self.tier.options
        sent = {name: value for name, value in request.items() if name not in self.tier.omit}
        status, body = self._post(f"{self._base}/chat/completions", sent, seconds)
        if status != 200:
            raise self._failure("unreachable", f"the server answered {status}: {body[:200].decode(errors='replace')}")
        try:
            completion = _Reply.model_validate_json(body).completion()
        except ValidationError as error:
            raise self._failure("bad_output", "the reply is no chat completion") from error
        self._failures = 0
        return completion

    @property
    def _base(self) -> str:
        return str(self.tier.url).rstrip("/")

    @cached_property
    def _exact_counter(self) -> TokenCounter:
        if self.tier.tokenizer:
            return load_counter(self.tier.tokenizer)
        try:
            self._count_on_server("probe")
        except CallError as error:
            if error.outcome != "skipped":
                raise
            raise ModelError(f"{error}, and the tier names no tokenizer") from error
        return TokenCounter(f"server:{self.tier.model}", True, self._count_on_server)

    def _count_on_server(self, text: str) -> int:
        request = {"model": self.tier.model, "content": text, "prompt": text}  # llama.cpp's field, and vLLM's
        _, body = self._post(f"{self._base.removesuffix('/v1')}/tokenize", request, self.tier.latency_seconds)
        try:
            return len(_Tokens.model_validate_json(body).tokens)
        except ValidationError as error:
            raise CallError("skipped", "the server does not count tokens") from error

    def _post(self, url: str, request: dict[str, Any], seconds: float) -> tuple[int, bytes]:
        try:
            return asyncio.run(asyncio.wait_for(self._exchange(url, request), seconds))
        except TimeoutError as error:
            raise self._failure("timed_out", f"no whole reply came within {seconds:g} s") from error
        except httpx.HTTPError as error:  # its text can hold the key
            raise self._failure(
                "unreachable", f"{self.tier.url.host} does not answer ({type(error).__name__})"
            ) from error

    async def _exchange(self, url: str, request: dict[str, Any]) -> tuple[int, bytes]:
        """The caller limits the whole time: httpx's own limit begins again with each byte."""
        async with (
            httpx.AsyncClient(verify=_tls(), timeout=None, headers=self._headers()) as client,
            client.stream("POST", url, json=request) as response,
        ):
            if response.status_code == 429:
                wait = response.headers.get("Retry-After", "")
                self._rest(float(wait) if wait.isdecimal() else self.tier.rest_seconds)
                raise CallError("rate_limited", "the server answered 429")
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > REPLY_BYTES:
                    raise self._failure("bad_output", f"the reply has more than {REPLY_BYTES:,} bytes")
            return response.status_code, bytes(body)

    def _headers(self) -> dict[str, str]:
        if self.tier.key_variable is None:
            return {}
        if not (key := os.environ.get(self.tier.key_variable, "").strip()) or not key.isascii():
            raise CallError("unreachable", f"the variable {self.tier.key_variable} holds no key")
        return {"Authorization": f"Bearer {key}"}

    def _failure(self, outcome: CallOutcome, reason: str) -> CallError:
        self._failures += 1
        if self._failures >= FAILURES_BEFORE_REST:
            self._rest(self.tier.rest_seconds)
        return CallError(outcome, reason)

    def _rest(self, seconds: float) -> None:
        self._rests_until = time.monotonic() + min(seconds, LONGEST_REST_SECONDS)


class _Tokens(BaseModel):
    tokens: list[int]


class _Token(BaseModel):
    logprob: float | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Timings(BaseModel):
    """llama-server's, where it decodes speculatively."""

    draft_n: NonNegativeInt | None = None
    draft_n_accepted: NonNegativeInt | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    timings: _Timings | None = None

    def completion(self) -> Completion:
        choice, usage, timings = self.choices[0], self.usage or _Usage(), self.timings or _Timings()
        tokens = (choice.logprobs and choice.logprobs.content) or []
        logprobs = [min(0.0, token.logprob) for token in tokens if token.logprob is not None]
        return Completion(
            content=choice.message.content or "",
            is_cut_off=choice.finish_reason == "length",
            likelihood=math.exp(fmean(logprobs)) if logprobs else None,
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            drafted_tokens=timings.draft_n,
            accepted_drafts=timings.draft_n_accepted,
        )
