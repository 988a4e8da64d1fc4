"""The service as the holder of a token sees it, and the checked ids that routes take."""

from collections.abc import Callable, Mapping
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from starlette.requests import HTTPConnection

from minutestream.errors import ConflictError, ForbiddenError, InputError
from minutestream.service.service import Service
from minutestream.store.tokens import Role, Token
from minutestream.transcripts.limits import clean_name


class Sent(BaseModel):
    """A misspelt field is refused, and never passed over."""

    model_config = ConfigDict(extra="forbid")


class Guarded(Sent):
    was: dict[str, str | None] = Field(
        {}, exclude=True, description="Fields as they were read. If one has changed since, the write is refused."
    )

    def check(self, present: Mapping[str, object], by: str | None = None) -> None:
        for name, seen in self.was.items():
            if name not in present:
                raise InputError(f'"was" may have {", ".join(present)}, and has {name[:40]!r}.')
            now = str(present[name] or "")
            is_repeat = name in self.model_fields_set and now == str(getattr(self, name) or "")
            if now != (seen or "") and not is_repeat:
                raise ConflictError(f"{by or 'someone'} has changed the {name} meanwhile. It is now {now[:500]!r}.")


class Notes:
    """What the service would tell a terminal."""

    def __init__(self, progress: Callable[[float], None] = lambda _: None) -> None:
        self.notes: list[str] = []
        self._progress = progress

    def note(self, text: str) -> None:
        self.notes.append(text)

    def working(self, text: str) -> None:
        """A page has its bar."""

    def progress(self, share: float) -> None:
        self._progress(share)


def token_of(request: HTTPConnection) -> Token:
    token: Token = request.state.token
    return token


def _caller(*roles: Role) -> Callable[[HTTPConnection], Service]:
    def service_for(request: HTTPConnection) -> Service:
        if (token := token_of(request)).role not in roles:
            raise ForbiddenError(f"this token is a {token.role}'s, and this takes the role {' or '.join(roles)}.")
        service: Service = request.app.state.service
        # A WebSocket's key would be that of all its frames.
        key = request.headers.get("Idempotency-Key") if request.scope["type"] == "http" else None
        return service.acting_as(token.tenant, token.user, Notes(), clean_name(key, "Idempotency-Key"))

    return service_for


Viewer = Annotated[Service, Depends(_caller("viewer", "member", "admin"))]
Producer = Annotated[Service, Depends(_caller("producer", "member", "admin"))]
Member = Annotated[Service, Depends(_caller("member", "admin"))]
Admin = Annotated[Service, Depends(_caller("admin"))]
Bearer = Annotated[Token, Depends(token_of)]
Id = Annotated[str, Path(max_length=5000), AfterValidator(lambda typed: unquote(typed))]
