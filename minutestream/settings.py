"""Settings: a flag wins over a MINUTESTREAM_ variable, which wins over minutestream.toml."""

import getpass
import json
import re
from collections.abc import Mapping
from pathlib import Path
from tomllib import TOMLDecodeError
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    AfterValidator,
    DirectoryPath,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from minutestream.errors import InputError
from minutestream.integrations import Channel, McpServer, OutsideTool, Smtp, WatchedService
from minutestream.tiers import Tier

FILE_NAME = "minutestream.toml"
TENANT = r"^[^/\x00-\x1f]{1,100}$"

_TABLES = ("tiers", "smtp", "channels", "mcp_servers", "outside_tools", "services")  # JSON, outside the file
_SECRET = ("clickhouse", "clickhouse_password", "kafka_password", "schema_registry", *_TABLES)  # URLs hold passwords
_HOST = r"(\[[0-9a-fA-F:]+\]|[\w.-]+)(:\d{1,5})?"

Precision = Literal["auto", "int8", "float32"]
Strategy = Literal["retrieval", "full", "recent", "summary"]


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return "unknown"


def _tiers_for(model: str) -> tuple[Tier, ...]:
    return () if model.strip().lower() == "none" else (Tier.model_validate({"model": model}),)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MINUTESTREAM_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
    )

    home: Annotated[Path, AfterValidator(Path.expanduser)] = platformdirs.user_data_path("minutestream")
    tenant: str = Field(default="default", pattern=TENANT)
    user: str = Field(default_factory=_login_name, pattern=r"^[^\x00-\x1f]{1,100}$")
    timezone: ZoneInfo | None = None  # None: the machine's
    encoder: str | None = None
    encoder_precision: Precision = "auto"
    heads: DirectoryPath | None = None  # None: those in the package
    partitions: int | None = Field(default=None, ge=1, le=1024)  # None: the store's, or 8 for a new one

    clickhouse: str | None = Field(default=None, repr=False)
    clickhouse_user: str | None = None
    clickhouse_password: SecretStr | None = None
    clickhouse_ca_file: FilePath | None = None

    kafka: str | None = None
    kafka_tls: bool = False
    kafka_ca_file: FilePath | None = None
    kafka_cert_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_user: str | None = None
    kafka_password: SecretStr | None = None
    topic_prefix: str = Field(default="", pattern=r"^[A-Za-z0-9._-]{0,100}$")
    schema_registry: str | None = Field(default=None, repr=False)
    output_encoding: Literal["avro", "json"] = "avro"

    model: str | None = None  # PROVIDER/NAME, local or none. It stands in place of the tiers
    # With none, there is no chat model, and nothing leaves the machine.
    tiers: Annotated[tuple[Tier, ...], NoDecode] = Field(default=(), validate_default=True)
    window: int = Field(default=8192, ge=1)  # of the extractive tier, in words
    context_strategy: Strategy = "retrieval"
    compact_at: float = Field(default=0.8, gt=0, le=1)
    compact_to: float = Field(default=0.55, gt=0, le=1, validate_default=True)
    compaction: Literal["rule", "model"] = "rule"
    summary_seconds: float = Field(default=20, gt=0, le=240)

    people: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    permissions: FilePath | None = None  # Cedar policies, beside the built-in ones
    default_role: str = "member"
    smtp: Annotated[Smtp | None, NoDecode] = None
    channels: Annotated[tuple[Channel, ...], NoDecode] = ()
    mcp_servers: Annotated[tuple[McpServer, ...], NoDecode] = ()
    outside_tools: Annotated[tuple[OutsideTool, ...], NoDecode] = ()
    allowed_hosts: str = Field(default="", pattern=r"^(\s*[^\s,/]+:\d{1,5}\s*,?)*$")  # for added tools
    run_seconds: float = Field(default=120, gt=0, le=120)
    calls_per_minute: float = Field(default=60, ge=1)
    currency: str = Field(default="USD", pattern=r"^[A-Z]{3}$")

    skills: DirectoryPath | None = None  # a folder of skill folders, beside the built-in ones
    explore_share: float = Field(default=0.1, ge=0, le=1)  # of requests, under a bandit
    explore_per_day: int = Field(default=50, ge=0)

    services: Annotated[tuple[WatchedService, ...], NoDecode] = ()
    recovery_minutes: float = Field(default=5, gt=0, le=720)
    watch_seconds: float = Field(default=5, gt=0)

    whisper: str = "openai/whisper-small"
    speech_language: str | None = None  # None: Whisper detects it
    requests_per_minute: float = Field(default=6000, ge=1)  # of one token

    retention_days: int | None = Field(default=None, ge=1, le=36_500)  # None: meetings are kept
    idle_seconds: float = Field(default=1800, gt=0)
    metrics: str | None = None  # None: port 9464 on loopback, or any that is free

    @field_validator("clickhouse", "schema_registry")
    @classmethod
    def _is_url(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(rf"https?://([^/]*@)?{_HOST}(/[^?#\s]*)?", value):
            raise ValueError("write it as http://HOST:PORT or https://HOST:PORT")
        return value

    @field_validator(*_TABLES, mode="before")
    @classmethod
    def _from_json(cls, value: object) -> object:
        return json.loads(value) if isinstance(value, str) else value

    @property
    def writers(self) -> list[Tier]:
        return [tier for tier in self.tiers if "rewrite" in tier.jobs]

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str | None) -> str | None:
        try:
            _tiers_for(model or "none")
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        return model

    @field_validator("tiers")
    @classmethod
    def _have_own_names(cls, tiers: tuple[Tier, ...], info: ValidationInfo) -> tuple[Tier, ...]:
        if model := info.data.get("model"):
            return _tiers_for(model)
        if len({"extractive", *(tier.name for tier in tiers)}) <= len(tiers):
            raise ValueError('each tier needs a name of its own, other than "extractive"')
        return tiers

    @field_validator("channels", "mcp_servers", "outside_tools", "services")
    @classmethod
    def _are_named_once(
        cls, entries: tuple[Channel | McpServer | OutsideTool | WatchedService, ...]
    ) -> tuple[object, ...]:
        if len({(entry.tenant, entry.name.casefold()) for entry in entries}) < len(entries):
            raise ValueError("two of them have one name")
        return entries

    @field_validator("compact_to")
    @classmethod
    def _is_lower(cls, value: float, info: ValidationInfo) -> float:
        if value >= info.data.get("compact_at", 2):
            raise ValueError("it must be less than compact_at")
        return value

    @field_validator("kafka")
    @classmethod
    def _is_servers(cls, value: str | None) -> str | None:
        if value is None:
            return None
        servers = [server.strip().rpartition("://")[2] for server in re.split("[,;]", value) if server.strip()]
        if not servers or not all(re.fullmatch(_HOST, server) for server in servers):
            raise ValueError("write it as HOST:PORT, with commas between several")
        return ",".join(servers)

    @field_validator("metrics")
    @classmethod
    def _is_address(cls, value: str | None) -> str | None:
        if value is not None and not (re.fullmatch(r"(.+:)?\d{1,5}", value) and int(value.rpartition(":")[2]) < 2**16):
            raise ValueError("write it as PORT or HOST:PORT")
        return value

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        files = [platformdirs.user_config_path("minutestream") / FILE_NAME, Path(FILE_NAME)]
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, files)


def load_settings(flags: Mapping[str, str | None]) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        name, cause = problem["loc"][0], problem["msg"].removeprefix("Value error, ")
        is_shown = name in Settings.model_fields and name not in _SECRET
        shown = f"{name} = {problem['input']!r}" if is_shown else ".".join(map(str, problem["loc"]))
        raise InputError(f"the setting {shown} is refused: {cause}.") from None
    except (TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise InputError(f"{FILE_NAME} cannot be read: {error}.") from error
