"""The API's tokens as they are stored. They are no events, so that nothing on a topic can make one."""

import datetime as dt
from dataclasses import astuple, dataclass, fields, replace
from typing import Literal

from pydantic import TypeAdapter

from minutestream.store.database import Database
from minutestream.store.reader import LogReader

Role = Literal["viewer", "producer", "member", "admin"]

ID_CHARACTERS = 10

_VALID = """
    SELECT hash, tenant, user, role, label,
        formatDateTime(min(created), '%FT%TZ') AS made, formatDateTime(min(expires), '%FT%TZ') AS until
    FROM tokens WHERE $condition GROUP BY ALL HAVING min(expires) > now64() ORDER BY min(created)
"""


@dataclass(frozen=True)
class Token:
    hash: str
    tenant: str
    user: str
    role: Role
    label: str
    created: dt.datetime
    expires: dt.datetime

    @property
    def id(self) -> str:
        return self.hash[:ID_CHARACTERS]

    @property
    def revoked(self) -> "Token":
        """Of a token's rows, the one that expires first counts."""
        return replace(self, expires=dt.datetime.fromtimestamp(0, dt.UTC))


TOKEN = TypeAdapter(Token)


def keep(database: Database, token: Token) -> None:
    database.insert("tokens", [field.name for field in fields(Token)], [astuple(token)])


def valid(reader: LogReader, column: Literal["hash", "tenant"], value: str) -> list[Token]:
    rows = reader.rows(_VALID.replace("$condition", f"{column} = {{value:String}}"), value=value)
    return [TOKEN.validate_python(row | {"created": row["made"], "expires": row["until"]}) for row in rows]
