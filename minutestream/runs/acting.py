"""A run that acts on a request: intend, rehearse, and then carry the plan out, from wherever it stands."""

import datetime as dt
import time
from collections.abc import Callable, Sequence
from functools import cache

from minutestream import crash_points
from minutestream.language.phrases import Phrase
from minutestream.language.text import language_of
from minutestream.planning.intents import CHANGE_NOTHING, has
from minutestream.planning.scene import HOLE
from minutestream.policy.routes import DIRECT, MEMORY
from minutestream.privacy.levels import RESTRICTED
from minutestream.privacy.masking import mask
from minutestream.runs.approval import APPROVAL, APPROVED, SHOWN, Approval
from minutestream.runs.diagnosing import Diagnosing
from minutestream.runs.doubt import doubt_after
from minutestream.runs.gate import KEY_LASTS, Gate
from minutestream.runs.intending import Intending
from minutestream.runs.introducing import introduced
from minutestream.runs.journal import Journal, RefusalError, kept_in
from minutestream.runs.ledger import Ledger
from minutestream.runs.quoting import Reply
from minutestream.runs.reconciling import reconcile
from minutestream.runs.rehearsal import Rehearsal, rehearse
from minutestream.runs.reports import outcome_text, plan_lines, status_of
from minutestream.runs.responding import respond
from minutestream.runs.saga import CANCELLED, LOOK_SECONDS, Saga
from minutestream.runs.turn import Turn
from minutestream.runs.workshop import Workshop
from minutestream.schemas.calls import (
    FORM,
    REPORT,
    REQUEST,
    SERVICE,
    WHOLE_REQUEST,
    ActionReported,
    ActionRequested,
    ActionStatus,
    ReconciliationRequested,
)
from minutestream.schemas.diagnoses import DiagnosisRequested
from minutestream.schemas.events import Event
from minutestream.schemas.runs import RunFinished, RunStatus
from minutestream.tools.drafting import DRAFT
from minutestream.tools.plan import PlanError, validate
from minutestream.tools.roles import may_cancel

SECOND_HAND, DRY_RUN = "second hand", "dry run"
TURN_SECONDS = 300  # that it waits for the sagas before it

_ENDS: dict[ActionStatus, RunStatus] = {
    "refused": "refused", "failed": "failed", "undone": "failed", "partly_undone": "failed", "unknown": "degraded"
}  # fmt: skip
_PLANNED = Phrase("Nothing was done. This is the plan:", "尚未执行任何操作。计划如下：")
_NOT_ITS_OWN = Phrase(
    "The request came from speech or a file, not from a user.", "该请求来自会议发言或文件，而非用户本人。"
)
_GUESSED = Phrase(
    "The recipients and the content are a guess from the request's words. --yes confirms such a guess in advance.",
    "收件人和内容是根据请求的措辞推测的。加上 --yes 可预先确认。",
)
_CHANGED = Phrase("This has changed since it was shown, so nothing was sent.", "预览之后内容已有变化，因此没有发送。")
_CONFIRM = Phrase("To carry it out: minutestream do --confirm {}", "确认执行请运行：minutestream do --confirm {}")
_REFUSED = Phrase("Nothing was done: {}.", "未执行任何操作：{}。")


class Acting:
    def __init__(self, workshop: Workshop, journal: Journal, turn_for: Callable[[str], Turn]) -> None:
        self._turn = cache(lambda: turn_for(mask(self._request)))
        self._workshop, self._journal, run = workshop, journal, journal.run
        self._steps = workshop.reader.steps(run.event.key, journal.id)
        first = self._steps[0].body if self._steps else None
        self._asked = (
            first
            if isinstance(first, ActionRequested)
            else ActionRequested(run.started.subject, needs_confirmation=True)
        )
        self._earlier = self._steps_of(run.started.continues) if run.started.continues else []
        self._kept, before = kept_in(self._steps), kept_in(self._earlier).get(WHOLE_REQUEST)
        self._request: str = self._kept.get(WHOLE_REQUEST) or self._kept.get(REQUEST) or before or run.started.subject
        self._language = language_of(before or self._request)
        self._toolbox = workshop.toolbox(run.event.key, run.event.actor, self._language)
        self._ledger = Ledger(journal, self._toolbox, self._steps)
        self._approval = APPROVAL.validate_python(self._kept.get(APPROVED, {}))

    @property
    def _gate(self) -> Gate:
        return Gate(self._workshop, self._toolbox, reads_only=False, approval=self._approval)

    def perform(self) -> None:
        ledger, journal = self._ledger, self._journal
        since_opened = _since_opened(self._steps)
        if since_opened and isinstance(request := since_opened[0].body, ReconciliationRequested):
            self._await_turn()
            if journal.run.started.attempt == 1 or not any(
                step.type in ("call.recorded", "saga.aborted") for step in since_opened
            ):
                reconcile(ledger, self._gate, request, self._toolbox.user)
        elif ledger.has_begun and SERVICE in self._kept:
            self._diagnose(self._kept[SERVICE])
            return
        elif ledger.has_begun:
            self._await_turn()
        elif not self._prepare():
            return
        doubt = doubt_after(self._workshop.reader.restored_at(), self._steps, journal.run.event, ledger)
        saga = Saga(
            journal, self._toolbox, self._gate, ledger, self._workshop.settings.run_seconds, self._is_cancelled, doubt
        )
        if not ledger.has_begun:
            saga.begin()
        if dt.datetime.now(dt.UTC) - journal.run.event.time > KEY_LASTS and status_of(ledger) != "done":
            ledger.abort("it was asked for more than a day ago")
        saga.carry_out()
        crash_points.reached("reporting")
        self._report(status_of(ledger), self._outcome(), ledger.abort_reason)

    def _outcome(self) -> str:
        """Of a skill that only drafts, the draft alone."""
        ledger, last = self._ledger, self._ledger.plan[-1]
        taken = {n for step in ledger.plan if step.tool.startswith(DRAFT) for n in step.uses.values()}
        shown = (result for number, result in sorted(ledger.results.items()) if number not in taken)
        self._journal.cited = list(dict.fromkeys(name for result in shown for name in result.evidence))
        if not (last.tool.startswith(DRAFT) and status_of(ledger) == "done"):
            return outcome_text(ledger, self._language, taken)
        lead = introduced(self._workshop, self._journal, self._toolbox, ledger, mask(self._request))
        return "\n\n".join(filter(None, [lead.text, ledger.results[last.number].text]))

    def _reply(self, reply: Reply) -> None:
        if reply.status == "clarify":
            self._journal.keep(FORM, f"{self._request} {HOLE}")
        self._journal.cited = reply.evidence
        text = " ".join([reply.text, *(f"[{name}]" for name in reply.evidence)])
        self._report("clarify" if reply.status == "clarify" else "done", text)

    def _prepare(self) -> bool:
        """False: the run has ended without a call."""
        journal, asked, intending = self._journal, self._asked, Intending(self._workshop, self._journal, self._toolbox)
        if self._earlier and not asked.confirms and WHOLE_REQUEST not in self._kept:
            self._request = intending.whole_request(self._request, self._earlier)
        journal.keep(WHOLE_REQUEST, self._request)
        if self._is_second_hand:
            journal.keep(SECOND_HAND, True)
        if self._is_dry:
            journal.keep(DRY_RUN, True)
        journal.classify([mask(self._request)], [RESTRICTED] * self._toolbox.meeting_facts.restricted)
        if asked.confirms:
            plan, planner, doubts = intending.confirmed(self._earlier), asked.confirms, []
        else:
            option = intending.route(self._request, self._turn)
            if option.route in (MEMORY, DIRECT):
                self._reply(respond(option.route, self._turn(), intending.router, self._workshop, self._toolbox).reply)
                return False
            reading, planner = intending.read(self._request, option)
            if reading.unclear:
                journal.keep(FORM, reading.unclear.form)
                self._report("clarify", "\n".join([reading.unclear.question, *self._toolbox.faults]))
                return False
            if reading.diagnoses:
                journal.keep(SERVICE, reading.diagnoses)
                self._diagnose(reading.diagnoses)
                return False
            waits_anyway = reading.doubts or self._is_dry or self._is_second_hand
            is_unconfirmed = reading.is_guess and not (asked.yes or waits_anyway)
            plan, doubts = reading.steps, [_GUESSED(self._language)] if is_unconfirmed else reading.doubts
        try:
            validate(plan, self._toolbox.manifests)
        except PlanError as error:
            raise RefusalError(str(error)) from error
        self._ledger.adopt(plan, planner)
        if asked.confirms and not self._is_dry and not self._takes_approval():
            doubts = [_CHANGED(self._language)]
        return self._rehearse([*doubts, *[_NOT_ITS_OWN(self._language)] * self._is_second_hand])

    def _takes_approval(self) -> bool:
        """Whether the plan would still do what was shown. If so, each call is held to that when it is made."""
        if (shown := kept_in(self._earlier).get(SHOWN)) is None:
            return False
        approval = APPROVAL.validate_python(shown)
        if self._rehearsal(approval, waits=False).has_changed:
            return False
        self._approval = approval
        self._journal.keep(APPROVED, shown)
        return True

    def _rehearsal(self, approval: Approval, *, waits: bool) -> Rehearsal:
        reads_only = has(CHANGE_NOTHING, self._request) and not self._asked.confirms and not self._is_a_message
        gate = Gate(self._workshop, self._toolbox, reads_only=reads_only, approval=approval)
        seconds, is_anothers = self._workshop.settings.run_seconds, waits and self._is_second_hand
        return rehearse(self._ledger, self._toolbox, gate, seconds, is_shown=waits, is_anothers=is_anothers)

    def _rehearse(self, doubts: Sequence[str]) -> bool:
        """Each call passes the gate before the first is made, so that a refusal leaves nothing to undo."""
        ledger, journal, language = self._ledger, self._journal, self._language
        writes = any(not self._toolbox.tools[step.tool].manifest.reads_only for step in ledger.plan)
        waits = self._is_dry or (writes and bool(doubts))
        if writes and not waits:
            self._await_turn()
        rehearsal = self._rehearsal(self._approval, waits=waits)
        results = rehearsal.results
        journal.draws_on.update(
            {name for each in results.values() for name in each.meetings} - {self._toolbox.key.name}
        )
        if rehearsal.refusal:
            step, error = rehearsal.refusal
            ledger.refuse(step, error)
            ledger.abort(str(error))
            self._report("refused", _REFUSED(language, error), str(error))
            return False
        told = (mask(result.text) for result in results.values())
        journal.classify([mask(self._request), *told], [RESTRICTED] * self._toolbox.meeting_facts.restricted)
        if waits:
            journal.keep(SHOWN, APPROVAL.dump_python(rehearsal.shown, mode="json"))
            shown = plan_lines(ledger.plan, results, rehearsal.repeats, language)
            text = "\n".join([_PLANNED(language), *shown, *(doubts if writes else ()), _CONFIRM(language, journal.id)])
            self._report("planned" if self._is_dry else "confirm", text)
        return not waits

    @property
    def _is_a_message(self) -> bool:
        """ "Tell ops that the database is read-only" forbids nothing."""
        return any(has(CHANGE_NOTHING, str(step.arguments.get("text", ""))) for step in self._ledger.plan)

    @property
    def _is_second_hand(self) -> bool:
        """A reply to a question about spoken words does not make those words the user's own."""
        return self._asked.needs_confirmation or (not self._asked.confirms and SECOND_HAND in kept_in(self._earlier))

    @property
    def _is_dry(self) -> bool:
        return self._asked.dry_run or (not self._asked.confirms and DRY_RUN in kept_in(self._earlier))

    def _diagnose(self, service: str) -> None:
        call = self._toolbox.key.name or None
        Diagnosing(self._workshop, self._journal).diagnose(DiagnosisRequested(service, mask(self._request), call=call))

    def _await_turn(self) -> None:
        """A meeting's sagas go one at a time, or one could take for done what another is about to undo."""
        deadline, run = time.monotonic() + TURN_SECONDS, self._journal.id
        while (queue := self._workshop.calls.sagas_under_way(self._toolbox.key))[:1] != [run] and run in queue:
            if self._is_cancelled():
                return
            if time.monotonic() > deadline and not self._ledger.has_begun:
                raise RefusalError(f"the run {queue[0]} is still under way. Wait for it, or cancel it")
            self._journal.flush()
            time.sleep(LOOK_SECONDS)

    def _is_cancelled(self) -> bool:
        events, _ = self._workshop.reader.news(self._toolbox.key, 0, ["run.cancelled"])
        stale = {step.id for step in self._steps} - {step.id for step in _since_opened(self._steps)}
        asked = (event for event in events if event.run == self._journal.id and event.id not in stale)
        return any(may_cancel(self._workshop.settings, event.actor, self._journal.run.event) for event in asked)

    def _steps_of(self, run: str) -> list[Event]:
        reader, event = self._workshop.reader, self._journal.run.event
        steps = reader.steps(event.key, run)
        if not reader.standings_of(source for step in steps for source in step.sources).may_trace(event.actor, steps):
            raise RefusalError(f"there is no run {run!r} here")
        return steps

    def _report(self, status: ActionStatus, text: str, reason: str | None = None) -> None:
        journal = self._journal
        journal.keep(REPORT, text)
        journal.add(ActionReported(journal.id, journal.run.started.request, status, mask(text)))
        is_cancelled = reason == CANCELLED and status != "unknown"
        journal.finish("cancelled" if is_cancelled else _ENDS.get(status, "done"), reason and mask(reason))


def _since_opened(steps: Sequence[Event]) -> Sequence[Event]:
    ends = [place for place, step in enumerate(steps) if isinstance(step.body, RunFinished)]
    return steps[ends[-1] + 1 :] if ends else steps
