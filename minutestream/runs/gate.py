"""What stands before each call, in order: schema, permission, preconditions, idempotency, the token bucket."""

import datetime as dt
from collections.abc import Collection
from typing import NamedTuple

import orjson

from minutestream.errors import StoreError, UnreachableError
from minutestream.privacy.standings import may_read
from minutestream.runs.approval import Approval
from minutestream.runs.journal import kept_in
from minutestream.runs.ledger import RESULT
from minutestream.runs.workshop import Toolbox, Workshop
from minutestream.schemas.calls import CallRecorded
from minutestream.schemas.events import Key, derive_id
from minutestream.tools.tool import Call, Result, Tool, ToolError

KEY_LASTS = dt.timedelta(hours=24)
CHANGED = "changed"


class Pass(NamedTuple):
    key: str | None = None
    first: CallRecorded | None = None  # the call that this one would repeat, with its result
    result: Result | None = None  # where it is known already, so that the call is not made
    tokens_left: float | None = None


class Gate:
    def __init__(
        self, workshop: Workshop, toolbox: Toolbox, *, reads_only: bool, approval: Approval | None = None
    ) -> None:
        self._approval = approval or Approval()
        self._workshop, self._toolbox, self._reads_only = workshop, toolbox, reads_only

    def admit(self, name: str, call: Call) -> Pass:
        """Raises ToolError if the call may not be made. A repeat takes no token."""
        found = self.inspect(name, call)
        if found.result:
            return found
        return found._replace(tokens_left=self._workshop.buckets.take(self._toolbox.key, dt.datetime.now(dt.UTC)))

    def inspect(self, name: str, call: Call) -> Pass:
        """All but the token bucket."""
        try:
            tool = self.permitted(name, call)
            tool.check(call)
            number = int(call.id.rpartition("-")[2])
            if tool.manifest.reads_only:
                return Pass(result=self._approval.reads.get(number))
            if number in self._approval.writes and self._approval.writes[number] != digest(tool, call):
                raise ToolError(CHANGED, "its content has changed since it was shown")
            return self._idempotency(tool, call)
        except (ToolError, StoreError, UnreachableError):
            raise
        except Exception as error:  # an added tool's own code. Nothing has been done yet
            raise ToolError("check_failed", f"{name} failed to check the call: {error!r}") from error

    def permitted(self, name: str, call: Call, *, was_made: bool = False) -> Tool:
        """A call that was made may be settled or undone, though its meeting has been restricted since."""
        box = self._toolbox
        if (tool := box.tools.get(name)) is None:
            raise ToolError("unknown_tool", f"there is no tool {name[:80]!r}")
        if self._reads_only and not tool.manifest.reads_only:
            raise ToolError("read_only", f"this run only reads, and {name} writes")
        if fault := tool.manifest.fault_in(call.arguments):
            raise ToolError("bad_arguments", f"{name}: {fault}")
        context = {
            "reaches_non_readers": not was_made and self._reaches_non_readers(tool, call),
            "reaches_strangers": None in tool.audience(call),
        }
        box.permissions.check(tool.manifest, call, box.user_facts, box.meeting_facts, **context)
        return tool

    def _reaches_non_readers(self, tool: Tool, call: Call) -> bool:
        taken = (call.arguments.get(name, {}) for name in tool.manifest.takes_results)
        sources = [Key(call.tenant, "meeting", meeting) for result in taken for meeting in result.get("meetings", ())]
        restrictions = self._workshop.reader.standings_of(sources).readers.values()
        return any(not (user and may_read(user, readers)) for readers in restrictions for user in tool.audience(call))

    def _idempotency(self, tool: Tool, call: Call) -> Pass:
        key, oldest = digest(tool, call, tool.manifest.idempotency_key), dt.datetime.now(dt.UTC) - KEY_LASTS
        for earlier in self._workshop.calls.holders(self._toolbox.key, key):
            if earlier.call == call.id or earlier.repeats or earlier.at < oldest:
                continue
            if earlier.status in ("RUNNING", "UNKNOWN", "COMPENSATING") and not tool.manifest.is_repeatable:
                message = (
                    f"the same call, {earlier.call}, is {earlier.status}. Settle it: minutestream reconcile "
                    f"{earlier.call}"
                )
                raise ToolError("unsettled", message)
            if earlier.status == "SUCCESS":
                kept = kept_in(self._workshop.reader.steps(self._toolbox.key, earlier.run))
                if tool.stands(result := RESULT.validate_python(kept[earlier.call])):
                    return Pass(key, earlier, result)
        return Pass(key)


def digest(tool: Tool, call: Call, parameters: Collection[str] | None = None) -> str:
    """Of a result that the call takes, only the words count: the same minutes in another file are no new content."""
    manifest = tool.manifest
    covered = {
        name: (value["text"] or value["summary"]) if name in manifest.takes_results else value
        for name, value in call.arguments.items()
        if parameters is None or name in parameters
    }
    arguments = orjson.dumps(covered, option=orjson.OPT_SORT_KEYS).decode()
    return derive_id(call.tenant, call.meeting, manifest.name, arguments, tool.version(call))
