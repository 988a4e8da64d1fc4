"""The settings of one chat model in the cascade. docs/models.md explains them."""

import os
import re
from ipaddress import ip_address
from typing import Any, Literal, NamedTuple, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, model_validator

Job = Literal["answer", "rewrite", "summary", "plan", "diagnose"]


class Provider(NamedTuple):
    url: str
    url_variables: tuple[str, ...] = ()
    key_variables: tuple[str, ...] = ()
    is_hosted: bool = False


COMPATIBLE, LOCAL = "openai-compatible", "local"
PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", ("OPENAI_BASE_URL",), ("OPENAI_API_KEY",), True),
    "anthropic": Provider("https://api.anthropic.com", ("ANTHROPIC_BASE_URL",), ("ANTHROPIC_API_KEY",), True),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_GEMINI_BASE_URL",),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        True,
    ),
    "azure": Provider("", ("AZURE_OPENAI_ENDPOINT",), ("AZURE_OPENAI_API_KEY",), True),
    "deepseek": Provider("https://api.deepseek.com", ("DEEPSEEK_BASE_URL",), ("DEEPSEEK_API_KEY",), True),
    "dashscope": Provider(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", ("DASHSCOPE_BASE_URL",), ("DASHSCOPE_API_KEY",), True
    ),
    "ollama": Provider("http://127.0.0.1:11434", ("OLLAMA_BASE_URL", "OLLAMA_HOST"), ("OLLAMA_API_KEY",)),
    "lmstudio": Provider("http://127.0.0.1:1234/v1", ("LMSTUDIO_BASE_URL",), ("LM_API_TOKEN",)),
    "vllm": Provider("http://127.0.0.1:8000/v1", ("VLLM_BASE_URL",), ("VLLM_API_KEY",)),
    "llama-server": Provider("http://127.0.0.1:8080/v1", ("LLAMA_SERVER_BASE_URL",), ("LLAMA_API_KEY",)),
    LOCAL: Provider("http://127.0.0.1"),
    COMPATIBLE: Provider(""),
}
_OTHER_NAMES = {"google": "gemini", "alibaba": "dashscope", "lm-studio": "lmstudio", "llama.cpp": "llama-server"}


class Tier(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    provider: str = COMPATIBLE
    name: str = Field(pattern=r"^[\w.-]{1,40}$")
    url: HttpUrl | None = Field(default=None, repr=False)  # None: the provider's
    model: str = Field(min_length=1)
    key_variable: str | None = None  # the environment variable that holds the API key. None: the provider's
    external: bool | None = None  # None: unless it is on this machine

    window: int | None = Field(default=None, ge=1)  # None: the provider says
    output_reserve: int | None = Field(default=None, ge=1)  # None: a share of the window
    tokenizer: str | None = None  # None: the server's /tokenize
    without_tokenizer: Literal["estimate", "refuse"] = "estimate"

    latency_seconds: float = Field(default=30, gt=0, le=240)
    writing_seconds: float = Field(default=1800, gt=0, le=3600)
    rest_seconds: float = Field(default=60, ge=0)
    confidence: float = Field(default=0.6, gt=0, le=1)
    self_critique: bool = False
    jobs: tuple[Job, ...] = get_args(Job)
    languages: tuple[Literal["en", "zh"], ...] = ("en", "zh")

    input_price: float = Field(default=0, ge=0)  # for a million tokens
    output_price: float = Field(default=0, ge=0)

    options: dict[str, Any] = {}  # further fields of each request
    omit: tuple[str, ...] = ()  # fields that this server refuses

    @model_validator(mode="before")
    @classmethod
    def _with_provider(cls, given: object) -> object:
        """Without a URL or a provider, the model is written PROVIDER/NAME."""
        if not isinstance(given, dict) or ("url" in given and "provider" not in given):
            return given
        provider, model = str(given.get("provider", "")), str(given.get("model", "")).strip()
        if not provider:
            provider, _, model = model.partition("/")
        provider = _OTHER_NAMES.get(provider.lower(), provider.lower())
        if provider not in PROVIDERS or not (model or provider in (LOCAL, "llama-server")):
            known = ", ".join(name for name in PROVIDERS if name not in (LOCAL, COMPATIBLE))
            raise ValueError(f"write the model as local, or as PROVIDER/NAME with one of {known}")
        name = re.sub(r"[^\w.-]", "-", model.rpartition("/")[2])[:40] or provider
        # Thinking models, and those on a CPU, take longer over an answer than the default allows.
        return {"name": name, "latency_seconds": 240} | given | {"provider": provider, "model": model or provider}

    @property
    def base_url(self) -> str:
        """Empty, if the provider has no usual one and none is set."""
        known = PROVIDERS[self.provider]
        url = str(self.url or _first_set(known.url_variables) or known.url)
        if url and "://" not in url:  # as OLLAMA_HOST is written
            url = f"http://{url}" if urlsplit(f"//{url}").port else f"http://{url}:{urlsplit(known.url).port or 80}"
        return url

    @property
    def key_variables(self) -> tuple[str, ...]:
        return (self.key_variable,) if self.key_variable else PROVIDERS[self.provider].key_variables

    @property
    def key(self) -> str:
        return _first_set(self.key_variables)

    @property
    def is_hosted(self) -> bool:
        return PROVIDERS[self.provider].is_hosted

    @property
    def is_on_this_machine(self) -> bool:
        host = urlsplit(self.base_url).hostname or ""
        try:
            return ip_address(host).is_loopback or ip_address(host).is_unspecified
        except ValueError:
            return host == "localhost"

    @property
    def is_external(self) -> bool:
        """A hosted provider behind a proxy on this machine is still outside, and so is one of Ollama's cloud models."""
        if self.external is not None:
            return self.external
        return self.is_hosted or self.model.endswith(("-cloud", ":cloud")) or not self.is_on_this_machine


def _first_set(variables: tuple[str, ...]) -> str:
    return next((value for name in variables if (value := os.environ.get(name, "").strip())), "")
