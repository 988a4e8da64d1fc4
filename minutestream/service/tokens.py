"""Make, recognise and revoke the API's tokens. A token is random enough that a plain hash cannot be reversed."""

import datetime as dt
import hashlib
import secrets
from collections.abc import Callable

from minutestream.errors import NotFoundError
from minutestream.settings import Settings
from minutestream.store import tokens
from minutestream.store.reader import LogReader
from minutestream.store.tokens import Role, Token


class Tokens:
    def __init__(self, settings: Settings, reader: LogReader, keep: Callable[[Token], None]) -> None:
        self._settings, self._reader, self._keep = settings, reader, keep

    def create(self, role: Role, label: str, days: float) -> tuple[str, Token]:
        """With its secret, which is never seen again."""
        secret, now, who = f"ms_{secrets.token_urlsafe(32)}", dt.datetime.now(dt.UTC), self._settings
        self._keep(token := Token(_hash(secret), who.tenant, who.user, role, label, now, now + dt.timedelta(days)))
        return secret, token

    def recognise(self, secret: str) -> Token | None:
        """In any tenant."""
        return next(iter(tokens.valid(self._reader, "hash", _hash(secret))), None)

    def is_valid(self, token: Token) -> bool:
        return bool(tokens.valid(self._reader, "hash", token.hash))

    def listed(self) -> list[Token]:
        return tokens.valid(self._reader, "tenant", self._settings.tenant)

    def revoke(self, name: str) -> None:
        """By its id, or its secret."""
        named = [token for token in self.listed() if token.id == name.lower() or token.hash == _hash(name)]
        if not named:
            raise NotFoundError(
                f"the tenant {self._settings.tenant!r} has no such token. See: minutestream tokens list"
            )
        self._keep(named[0].revoked)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
