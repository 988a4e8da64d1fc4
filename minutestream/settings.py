"""Settings: a flag wins over a MINUTESTREAM_ variable, which wins over minutestream.toml."""

import getpass
from collections.abc import Mapping
from pathlib import Path
from tomllib import TOMLDecodeError
from typing import Annotated
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, TomlConfigSettingsSource

from minutestream.errors import InputError

FILE_NAME = "minutestream.toml"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return "unknown"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MINUTESTREAM_", env_ignore_empty=True, frozen=True)

    home: Annotated[Path, AfterValidator(Path.expanduser)] = platformdirs.user_data_path("minutestream")
    tenant: str = Field("default", pattern=r"^[^/\x00-\x1f]{1,100}$")
    user: str = Field(default_factory=_login_name, pattern=r"^[^\x00-\x1f]{1,100}$")
    timezone: ZoneInfo | None = None  # None: the machine's
    encoder: str | None = None
    kafka: str | None = None
    clickhouse: str | None = None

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
        raise InputError(
            f"the setting {problem['loc'][0]} = {problem['input']!r} is refused: {problem['msg']}."
        ) from error
    except (TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise InputError(f"{FILE_NAME} cannot be read: {error}.") from error
