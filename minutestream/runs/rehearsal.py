"""Take a plan through the gate without doing it, and find what it would send."""

from dataclasses import dataclass, field, replace
from functools import partial

from minutestream.language.phrases import Phrase
from minutestream.meter import Meter
from minutestream.runs.approval import Approval
from minutestream.runs.calling import outcomes
from minutestream.runs.gate import CHANGED, Gate, digest
from minutestream.runs.ledger import Ledger, with_sources
from minutestream.runs.workshop import Toolbox
from minutestream.tools.drafting import DRAFT
from minutestream.tools.generating import GenerateMinutes
from minutestream.tools.outside import Outside
from minutestream.tools.plan import Step, layers
from minutestream.tools.tool import Call, Result, Tool, ToolError

NOT_SHOWN = "not shown"  # in place of a digest, so that whoever confirms is shown the plan first

_NOT_YET_KNOWN = Phrase("[Whatever {} returns. It cannot be shown beforehand.]", "[{} 返回的内容，无法预先显示。]")


@dataclass
class Rehearsal:
    """Each by the number of its step."""

    results: dict[int, Result] = field(default_factory=dict)
    repeats: dict[int, str] = field(default_factory=dict)  # the earlier call that it would repeat
    shown: Approval = field(default_factory=Approval)
    refusal: tuple[Step, ToolError] | None = None

    @property
    def has_changed(self) -> bool:
        return self.refusal is not None and self.refusal[1].code == CHANGED


def rehearse(
    ledger: Ledger, toolbox: Toolbox, gate: Gate, seconds: float, *, is_shown: bool, is_anothers: bool
) -> Rehearsal:
    """Nobody can confirm what they cannot see, so for a plan that is shown, the reads that feed a call are made.

    Where another user will confirm it, that user's permissions are the ones that count.
    """
    rehearsal, known = Rehearsal(), set[int]()  # the steps whose result is what it will really be
    taken, denied = {number for step in ledger.plan for number in step.uses.values()}, set[int]()
    for step in (step for layer in layers(ledger.plan) for step in layer):
        tool, call = toolbox.tools[step.tool], ledger.call(step, seconds, 1, rehearsal.results)
        is_fed = known.issuperset(step.uses.values())
        is_read = tool.manifest.reads_only and is_fed and not isinstance(tool, Outside)
        is_made = is_shown and is_read and (step.number in taken or step.tool.startswith(DRAFT))
        try:
            passed = gate.inspect(step.tool, call)
            approved = passed.result if tool.manifest.reads_only else None
            result = approved or (_read(tool, call) if is_made else tool.rehearse(call))
        except ToolError as error:
            if not (is_anothers and error.code == "permission_denied"):
                rehearsal.refusal = step, error
                break
            rehearsal.results[step.number], rehearsal.shown.writes[step.number] = Result(str(error)), NOT_SHOWN
            denied.add(step.number)
            continue
        if is_made or isinstance(tool, GenerateMinutes):
            known.add(step.number)
        elif is_shown and step.number in taken:
            result = replace(result, text=_NOT_YET_KNOWN(call.language, step.tool))
        rehearsal.results[step.number] = result = with_sources(step, result, rehearsal.results)
        if passed.first:
            rehearsal.repeats[step.number] = passed.first.call
        if is_made:
            rehearsal.shown.reads[step.number] = result
        elif denied.intersection(step.uses.values()):
            rehearsal.shown.writes[step.number] = NOT_SHOWN
            denied.add(step.number)
        elif is_shown and is_fed and not tool.manifest.reads_only:
            rehearsal.shown.writes[step.number] = digest(tool, call)
    return rehearsal


def _read(tool: Tool, call: Call) -> Result:
    """Within the same limits as a call that is carried out."""
    (outcome,) = outcomes({0: partial(tool.run, call)}, call.seconds, Meter())
    if isinstance(outcome.value, ToolError):
        raise outcome.value
    return outcome.value
