"""What the finders report."""

from typing import Literal, NamedTuple

Kind = Literal["email", "phone", "card", "id number", "credential"]


class Finding(NamedTuple):
    start: int
    end: int
    kind: Kind
