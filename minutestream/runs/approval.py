"""What a person was shown of a plan. Their confirmation covers that content and those recipients, and no other."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from minutestream.tools.tool import Result

SHOWN, APPROVED = "shown", "approved"  # under which the run that shows it keeps it, and the one that confirms it


@dataclass(frozen=True)
class Approval:
    """Each by the number of its step."""

    reads: dict[int, Result] = field(default_factory=dict)  # they are not made again, since their results move on
    writes: dict[int, str] = field(default_factory=dict)  # a digest of all that each is given


APPROVAL = TypeAdapter(Approval)
