"""The settings of all that tools may reach. docs/tools.md and docs/incidents.md explain them."""

from collections.abc import Iterable
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, EmailStr, Field, FilePath, FiniteFloat, HttpUrl, model_validator

ChannelKind = Literal["webhook", "slack", "feishu", "dingtalk", "wecom"]

TOOL_NAME = r"^[A-Za-z][\w.-]{0,63}$"


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class _Owned(_Table):
    tenant: str | None = None  # None: the tenant setting of the process that acts


class OAuth(_Table):
    """An application that gets its token by the client credentials flow. The scope is Microsoft 365's by default."""

    token_url: HttpUrl
    client_id: str = Field(min_length=1)
    secret_variable: str = Field(min_length=1)
    scope: str = "https://outlook.office365.com/.default"


class Smtp(_Table):
    host: str = Field(min_length=1)
    port: int = Field(default=587, ge=1, le=65535)
    sender: EmailStr
    security: Literal["starttls", "tls", "none"] | None = None  # None: tls on port 465, none on loopback, or starttls
    ca_file: FilePath | None = None
    user: str | None = None
    password_variable: str | None = None
    oauth: OAuth | None = None


class Channel(_Owned):
    name: str = Field(pattern=r"^[^\s#<>,][^<>,\x00-\x1f]{0,59}$")
    kind: ChannelKind
    url: HttpUrl | None = Field(default=None, repr=False)
    url_variable: str | None = None  # most of these addresses are secrets
    secret_variable: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.url is None) == (self.url_variable is None):
            raise ValueError("give either url or url_variable")
        if self.kind == "webhook" and not self.secret_variable:
            raise ValueError("a webhook is signed, so it needs secret_variable")
        return self


class McpServer(_Owned):
    name: str = Field(pattern=r"^[A-Za-z]\w{0,29}$")
    command: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # of the environment, that the command is given
    url: HttpUrl | None = Field(default=None, repr=False)
    token_variable: str | None = None
    reads_only: tuple[str, ...] = ()  # its tools that only read. What the server says of itself is not trusted

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.command) == (self.url is not None):
            raise ValueError("give either command or url")
        return self


class OutsideTool(_Owned):
    name: str = Field(pattern=TOOL_NAME)
    description: str
    parameters: dict[str, Any] = {"type": "object"}
    reads_only: bool = False
    compensation: str | None = None
    answer_seconds: float = Field(default=60, gt=0)


class MetricQuery(_Table):
    query: str = Field(min_length=1)
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None


class WatchedService(_Owned):
    name: str = Field(min_length=1)
    prometheus: HttpUrl = Field(repr=False)
    token_variable: str | None = None
    metrics: dict[str, MetricQuery] = Field(min_length=1, max_length=50)


Owned = TypeVar("Owned", bound=_Owned)


def of_tenant(entries: Iterable[Owned], tenant: str, usual: str) -> list[Owned]:
    return [entry for entry in entries if (entry.tenant or usual) == tenant]
