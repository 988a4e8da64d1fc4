"""Servers that people run themselves, and any other that speaks OpenAI's chat API.

They are called directly: what matters about them, such as the window that a model was loaded with, the token count
and Ollama's num_ctx, is outside the API that client libraries cover.
"""

from contextlib import suppress
from dataclasses import asdict
from functools import cache
from typing import Any, TypeVar

import httpx
import orjson
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from minutestream.models.llm.protocol import CallError, Completion, Request, likelihood_of, refusal
from minutestream.tiers import COMPATIBLE, Tier

REPLY_BYTES = 20_000_000
USUAL_WINDOW = 8192
LM_STUDIO_WINDOW = 4096  # what it loads a model with, unless its owner chose more
OLLAMA_WINDOW = 16_384  # an hour's talk, in about 2 GB beside a small model

Reply = TypeVar("Reply", bound=BaseModel)

_tls = cache(httpx.create_ssl_context)  # reading the certificates takes longer than a local call


class Server:
    def __init__(self, tier: Tier, url: str, key: str) -> None:
        self._tier, self._url, self._key = tier, httpx.URL(url), key

    async def _call(self, path: str, body: dict[str, Any] | None = None, *, at_root: bool = False) -> bytes:
        """The caller limits the whole time: httpx's own limit begins again with each byte."""
        base = self._url.path.rstrip("/")
        url = self._url.copy_with(path=(base.removesuffix("/v1") if at_root else base) + path)
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        has_proxy = not self._tier.is_on_this_machine  # a proxy would take the meeting off the machine
        try:
            async with (
                httpx.AsyncClient(verify=_tls(), timeout=None, headers=headers, trust_env=has_proxy) as client,
                client.stream("GET" if body is None else "POST", url, json=body) as response,
            ):
                content = bytearray()
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > REPLY_BYTES:
                        raise CallError("bad_output", f"the reply has more than {REPLY_BYTES:,} bytes")
        except httpx.HTTPError as error:  # its text can hold the key
            where = self._url.netloc.decode()
            raise CallError("unreachable", f"{where} does not answer ({type(error).__name__})") from error
        if response.status_code != 200:
            wait = response.headers.get("Retry-After", "")
            words = content[:4000].decode(errors="replace")
            raise refusal(response.status_code, words, float(wait) if wait.isdecimal() else None)
        return bytes(content)

    async def _look_up(self, path: str, body: dict[str, Any] | None = None) -> Any:
        """None, where the server has no such route."""
        try:
            return orjson.loads(await self._call(path, body, at_root=True))
        except orjson.JSONDecodeError:
            return None
        except CallError as error:
            if error.__cause__ or error.is_transient:  # it is away or busy, so nothing is known yet
                raise
            return None

    async def _chat(self, path: str, body: dict[str, Any], reply_type: type[Reply], *, at_root: bool = False) -> Reply:
        sent = {name: value for name, value in (body | self._tier.options).items() if name not in self._tier.omit}
        try:
            return reply_type.model_validate_json(await self._call(path, sent, at_root=at_root))
        except ValidationError as error:
            raise CallError("bad_output", "the reply is no chat completion") from error


class CompatibleClient(Server):
    async def window(self) -> int:
        provider, model = self._tier.provider, self._tier.model
        with suppress(LookupError, TypeError, ValueError):
            if provider == "lmstudio":
                return int((await self._look_up(f"/api/v0/models/{model}"))["loaded_context_length"])
            if provider == "vllm":
                served = (await self._look_up("/v1/models"))["data"]
                return int({entry["id"]: entry for entry in served}[model]["max_model_len"])
            if provider != COMPATIBLE:
                return int((await self._look_up("/props"))["default_generation_settings"]["n_ctx"])
        return LM_STUDIO_WINDOW if provider == "lmstudio" else USUAL_WINDOW

    async def count(self, text: str) -> int | None:
        body = {"model": self._tier.model, "content": text, "prompt": text}  # llama.cpp's field, and vLLM's
        counted = await self._look_up("/tokenize", body)
        tokens = counted.get("tokens") if isinstance(counted, dict) else None
        return len(tokens) if isinstance(tokens, list) else None

    async def complete(self, request: Request) -> Completion:
        schema = {"name": request.reply_type.__name__, "strict": True, "schema": request.reply_type.model_json_schema()}
        body: dict[str, Any] = {
            "model": self._tier.model,
            "messages": [asdict(message) for message in request.messages],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_tokens": request.most_tokens,
            "temperature": 0,
        }
        if request.wants_likelihood and self._tier.provider != "lmstudio":
            body["logprobs"] = True
        if self._tier.provider not in (COMPATIBLE, "lmstudio"):  # thinking would use up a small window
            body["chat_template_kwargs"] = {"enable_thinking": False}
        return (await self._chat("/chat/completions", body, _ChatCompletion)).completion()


class OllamaClient(Server):
    """Only its own API can set the window. Through the other it is 4,096 tokens, and a longer prompt is cut."""

    async def window(self) -> int:
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            facts = (await self._look_up("/api/show", {"model": self._tier.model}))["model_info"]
            return min(OLLAMA_WINDOW, *(int(size) for name, size in facts.items() if name.endswith(".context_length")))
        return USUAL_WINDOW

    async def count(self, text: str) -> None:
        return None

    async def complete(self, request: Request) -> Completion:
        body = {
            "model": self._tier.model,
            "messages": [asdict(message) for message in request.messages],
            "format": request.reply_type.model_json_schema(),
            "stream": False,
            "think": False,
            "truncate": False,  # an error is better than a prompt that has silently lost its start
            "options": {"num_ctx": request.window, "num_predict": request.most_tokens, "temperature": 0},
        }
        reply = await self._chat("/api/chat", body, _OllamaReply, at_root=True)
        # Its count of the prompt leaves out what it had cached, and so would look like a prompt that was cut.
        return Completion(reply.message.content or "", reply.done_reason == "length", None, reply.eval_count)


class _Message(BaseModel):
    content: str | None = None
    reasoning_content: str | None = None


class _OllamaReply(BaseModel):
    message: _Message
    done_reason: str | None = None
    eval_count: NonNegativeInt | None = None


class _Token(BaseModel):
    logprob: float | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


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


class _ChatCompletion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    timings: _Timings | None = None

    def completion(self) -> Completion:
        choice, usage, timings = self.choices[0], self.usage or _Usage(), self.timings or _Timings()
        tokens = (choice.logprobs and choice.logprobs.content) or []
        return Completion(
            content=choice.message.content or choice.message.reasoning_content or "",  # LM Studio's thinking models
            is_cut_off=choice.finish_reason == "length",
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            likelihood=likelihood_of(token.logprob for token in tokens),
            drafted_tokens=timings.draft_n,
            accepted_drafts=timings.draft_n_accepted,
        )
