"""One tier's chat model: its client, its limits, and a cooldown after failures."""

import asyncio
import re
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import CancelledError, Future
from functools import cache, cached_property, lru_cache
from typing import Any, TypeVar

from minutestream.errors import ModelError, UnreachableError
from minutestream.models.counters import ESTIMATE, TokenCounter, load_counter
from minutestream.models.llm.local import LocalServer, Notify, Speed
from minutestream.models.llm.protocol import CallError, Client, Completion, Request
from minutestream.models.llm.self_hosted import CompatibleClient, OllamaClient
from minutestream.tiers import LOCAL, Tier

FAILURES_BEFORE_REST = 2
LONGEST_REST_SECONDS = 3600
COUNTS_KEPT = 8192

Result = TypeVar("Result")

_THINKING = re.compile(r"\A(?!\s*\{).*?</think>", re.DOTALL)


class ChatModel:
    def __init__(self, tier: Tier, notify: Notify = lambda _: None) -> None:
        self.tier, self.notify = tier, notify
        self.last_failure: CallError | None = None
        self._failures, self._rests_until = 0, 0.0
        self._connecting, self._closed = threading.Lock(), threading.Event()
        self._client: Client | None = None
        self._server: LocalServer | None = None
        self._calls: set[Future[Any]] = set()

    @property
    def rest_left(self) -> float:
        return max(0.0, self._rests_until - time.monotonic())

    @property
    def speed(self) -> Speed | None:
        """Known only for a model that this process runs."""
        return self._server.speed if self._server else None

    @cached_property
    def window(self) -> int:
        return self.tier.window or self._run(self._connected().window(), self.tier.latency_seconds)

    def counter(self) -> TokenCounter:
        if isinstance(counter := self._exact_counter, TokenCounter):
            return counter
        if self.tier.without_tokenizer == "refuse":
            raise CallError("skipped", counter)
        return ESTIMATE

    def complete(self, request: Request, seconds: float) -> Completion:
        completion = self._run(self._connected().complete(request), seconds)
        self._failures = 0
        return completion._replace(content=_json_in(completion.content))

    def wait(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise _closing()

    def close(self) -> None:
        """Calls under way are broken off, and their runs are left for the next process."""
        self._closed.set()
        for call in list(self._calls):
            call.cancel()
        if self._server:
            self._server.stop()

    def _connected(self) -> Client:
        tier = self.tier
        with self._connecting:
            if self._closed.is_set():
                raise _closing()
            if (tier.is_hosted or tier.key_variable) and not (tier.key and tier.key.isascii()):
                raise CallError("unreachable", f"the variable {tier.key_variables[0]} holds no key")
            if self._client is None or (self._server and not self._server.is_running):
                self._client = self._connect()
            return self._client

    def _connect(self) -> Client:
        tier = self.tier
        if tier.is_hosted:
            from minutestream.models.llm.hosted import HostedClient  # it takes seconds to import

            return HostedClient(tier)
        if tier.provider == LOCAL:
            self._server = LocalServer(tier, self.notify)
            return CompatibleClient(tier, f"{self._server.url}/v1", self._server.key)
        return (OllamaClient if tier.provider == "ollama" else CompatibleClient)(tier, tier.base_url, tier.key)

    @cached_property
    def _exact_counter(self) -> TokenCounter | str:
        """Or why there is none."""
        if self.tier.tokenizer:
            try:
                return load_counter(self.tier.tokenizer)
            except ModelError as error:
                return str(error)
        if self._count_on_server("probe") is None:
            return "the server does not count tokens, and the tier names no tokenizer"
        count = lru_cache(COUNTS_KEPT)(lambda text: self._count_on_server(text) or ESTIMATE.count(text))
        return TokenCounter(f"server:{self.tier.model}", True, count)

    def _count_on_server(self, text: str) -> int | None:
        return self._run(self._connected().count(text), self.tier.latency_seconds)

    def _run(self, work: Coroutine[Any, Any, Result], seconds: float) -> Result:
        self._calls.add(call := asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, seconds), _event_loop()))
        try:
            return call.result()
        except CancelledError:
            raise _closing() from None
        except TimeoutError:
            raise self._noted(CallError("timed_out", f"no whole reply came within {seconds:g} s")) from None
        except CallError as error:
            raise self._noted(error) from None
        finally:
            self._calls.discard(call)

    def _noted(self, error: CallError) -> CallError:
        if key := self.tier.key:  # some providers repeat it in their refusal
            error.args = (str(error).replace(key, "[key]"),)
        self.last_failure = error
        self._failures += error.outcome != "prompt_truncated"
        if error.outcome == "rate_limited" or self._failures >= FAILURES_BEFORE_REST:
            seconds = self.tier.rest_seconds if error.retry_after is None else error.retry_after
            self._rests_until = time.monotonic() + min(seconds, LONGEST_REST_SECONDS)
        return error


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since a provider's connections belong to the loop that opened them."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="chat models", daemon=True).start()
    return loop


def _closing() -> UnreachableError:
    return UnreachableError("this process is closing.")


def _json_in(content: str) -> str:
    """Without the thinking before it, and the code fence or the remarks around it."""
    text = _THINKING.sub("", content)
    start, end = text.find("{"), text.rfind("}")
    return text[start : end + 1] if 0 <= start < end else text
