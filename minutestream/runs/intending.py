"""What a request asks for: read by the rules, planned by a model where one is set, or taken from an earlier run."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from minutestream.language.phrases import Phrase, listed
from minutestream.planning import options
from minutestream.planning.options import Option
from minutestream.planning.rules import read_request
from minutestream.planning.scene import HOLE, Reading
from minutestream.planning.steps import SEND
from minutestream.policy.routes import PLANNER
from minutestream.privacy.masking import mask
from minutestream.runs.gate import KEY_LASTS
from minutestream.runs.journal import Journal, RefusalError, kept_in
from minutestream.runs.ledger import STEPS
from minutestream.runs.model_plans import ask_for_plan
from minutestream.runs.routing import Request, Router
from minutestream.runs.turn import Turn
from minutestream.runs.workshop import Toolbox, Workshop
from minutestream.schemas.calls import FORM, PLAN, ActionReported, ActionRequested, IntentResolved
from minutestream.schemas.events import Event
from minutestream.schemas.routes import RouteChosen
from minutestream.schemas.runs import DO
from minutestream.tools.plan import Plan

RULES = "rules"

_BY_A_MODEL = Phrase(
    "The model {} planned these writes, and the rules read the request otherwise.",
    "这些写操作由模型 {} 规划，与规则的理解不同。",
)
_STRANGERS = Phrase("Not in the people file: {}.", "以下地址不在通讯录中：{}。")


class Intending:
    def __init__(self, workshop: Workshop, journal: Journal, toolbox: Toolbox) -> None:
        self._workshop, self._journal, self._toolbox = workshop, journal, toolbox
        self._scene, self.router = workshop.scene(toolbox), Router(workshop, journal, toolbox)

    def whole_request(self, reply: str, earlier: Sequence[Event]) -> str:
        """A reply fills the gap that was asked about, unless it is a request of its own."""
        if (form := kept_in(earlier).get(FORM)) is None:
            raise RefusalError(f"the run {earlier[0].run} asked no question. To carry its plan out, use --confirm")
        alone = read_request(reply, self._scene)
        return reply if alone.intent and not alone.unclear else str(form).replace(HOLE, reply.strip().rstrip(".。"))

    def route(self, request: str, turn: Callable[[], Turn]) -> Option:
        has_planner = any("plan" in model.tier.jobs for model in self._workshop.models)
        ruled, state = read_request(request, self._scene), [DO, *self._toolbox.state]
        every = options.for_request(request, ruled, self._scene, has_planner=has_planner)
        option = self.router.route(Request(mask(request), state, every, lambda standing: turn().recollect(standing)))
        return replace(option, reading=replace(option.reading, candidates=ruled.candidates))

    def read(self, request: str, option: Option) -> tuple[Reading, str]:
        """With the name of whoever made the plan."""
        reading, planner = option.reading, RULES
        if option.route == PLANNER:
            tier, plan, _ = ask_for_plan(self._workshop, self._journal, request, self._scene)
            if tier and plan:
                reading, planner = self._with_plan(reading, plan, tier), tier
        sent_to = (step.arguments.get("to") for step in reading.steps if step.tool == SEND)
        if strangers := self._toolbox.directory.strangers(r for to in sent_to if isinstance(to, list) for r in to):
            reading.doubts.append(_STRANGERS(self._scene.language, listed(self._scene.language, strangers)))
        question = mask(reading.unclear.question) if reading.unclear else None
        self._journal.add(
            IntentResolved(self._journal.id, tuple(reading.candidates), reading.intent, reading.confidence, question)
        )
        return reading, planner

    def confirmed(self, earlier: Sequence[Event]) -> Plan:
        run, kept = earlier[0].run, kept_in(earlier)
        reports = [step.body.status for step in earlier if isinstance(step.body, ActionReported)]
        if PLAN not in kept or reports[:1] not in (["confirm"], ["planned"]):
            raise RefusalError(f"the run {run} has no plan that waits to be carried out")
        if other := self._carried_out_by(run):
            raise RefusalError(f"the plan of run {run} was confirmed already, as run {other}")
        if dt.datetime.now(dt.UTC) - earlier[0].time > KEY_LASTS:
            raise RefusalError(f"the plan of run {run} is more than a day old. Ask again")
        intents = (step.body for step in earlier if isinstance(step.body, IntentResolved | RouteChosen))
        self._journal.add(*(replace(intent, run=self._journal.id) for intent in intents))
        return STEPS.validate_python(kept[PLAN])

    def _carried_out_by(self, planned: str) -> str | None:
        """An earlier confirmation, unless nothing of it stands."""
        events = self._workshop.reader.history(self._toolbox.key, ["action.requested", "action.reported"])
        ends = {event.run: event.body.status for event in events if isinstance(event.body, ActionReported)}
        confirming = (e.run for e in events if isinstance(e.body, ActionRequested) and e.body.confirms == planned)
        before = takewhile(lambda run: run != self._journal.id, confirming)
        return next((run for run in before if ends.get(run) not in ("refused", "undone", "planned", "confirm")), None)

    def _with_plan(self, reading: Reading, plan: Plan, tier: str) -> Reading:
        """A model's writes go ahead unasked only where the rules came to the same."""
        if self._writes(plan) == self._writes(reading.steps) and not reading.unclear:
            return replace(reading, steps=list(plan))
        intent, doubt = "+".join(dict.fromkeys(step.tool for step in plan)), _BY_A_MODEL(self._scene.language, tier)
        return Reading(reading.candidates, intent, None, list(plan), doubts=[doubt])

    def _writes(self, plan: Plan) -> list[str]:
        """What each is given, through to the calls whose results it takes. A file's format does not count."""
        steps, manifests = {step.number: step for step in plan}, self._scene.manifests

        def described(number: int) -> str:
            given = sorted((name, value) for name, value in steps[number].arguments.items() if name != "format")
            return repr(
                (steps[number].tool, given, sorted((name, described(n)) for name, n in steps[number].uses.items()))
            )

        return sorted(described(step.number) for step in plan if not manifests[step.tool].reads_only)
