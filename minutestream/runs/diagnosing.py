"""A diagnosis: read through the executor, judge by code, and tell what fits the context package."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import orjson
from dateutil.tz import tzlocal

from minutestream.context.budget import Budget
from minutestream.context.candidates import Reader, permitted
from minutestream.context.conversation import Conversation, Exchange
from minutestream.context.package import Brief, Package
from minutestream.incidents.health import DAY, Health
from minutestream.incidents.telling import Teller
from minutestream.language.phrases import Phrase, listed
from minutestream.language.text import Language, language_of
from minutestream.models.counters import WORDS
from minutestream.models.llm.protocol import CallError
from minutestream.planning import options
from minutestream.policy.routes import parts_of
from minutestream.privacy.masking import mask
from minutestream.runs import model_diagnoses
from minutestream.runs.calls_heard import Heard, calls_about, passages
from minutestream.runs.cascade import Offer, prepare
from minutestream.runs.findings import Findings, Statement
from minutestream.runs.gate import Gate
from minutestream.runs.journal import Journal, RefusalError
from minutestream.runs.ledger import Ledger
from minutestream.runs.routing import Request, Router
from minutestream.runs.saga import Saga
from minutestream.runs.workshop import Workshop
from minutestream.schemas.calls import IntentCandidate, IntentResolved
from minutestream.schemas.diagnoses import Claim, DiagnosisGiven, DiagnosisRequested, Gap, Hypothesis, NextStep
from minutestream.schemas.events import Key
from minutestream.schemas.inputs import ToolResultReceived
from minutestream.schemas.runs import DIAGNOSE, EXTRACTIVE, ModelCompleted
from minutestream.tools.plan import Step
from minutestream.tools.service_reads import DEPLOYMENTS, HEALTH, INCIDENTS

METRICS, CHANGES, PAST, EARLIER = 1, 2, 3, 4  # the steps of its plan
MOST_TOLD = {Claim: 20, Hypothesis: 8, Gap: 20}
MOST_STEPS = 3  # of one kind

Kind = TypeVar("Kind", Claim, Hypothesis, Gap)

_USUAL = Phrase("Has {} recovered?", "{} 恢复了吗？")
_NO_METRICS = Phrase("No metric of {} has reported in the last day.", "{} 在最近一天内没有上报任何指标。")
_UNREAD = Phrase("{} could not be read: {}.", "{} 读取失败：{}。")
_UNPLACED = Phrase(
    "The call {} has no starting time, so some of it may have been said later than this.",
    "会议 {} 没有开始时间，其中部分发言可能晚于该时刻。",
)
_UNHEARD = Phrase(
    "The call {} was left out: it came in after this time, and has no starting time.",
    "会议 {} 未被采用：它在该时刻之后才送达，且没有开始时间。",
)
_EARLIER = Phrase("In an earlier meeting: {}", "以往会议中：{}")
_NOT_EARLIER = Phrase("Nothing on this was found in earlier meetings.", "以往会议中没有找到相关内容。")
_NO_CAUSE = Phrase("The cause is not established.", "原因尚未确定。")
_LEFT_OUT = Phrase(
    "{left} findings are left out for room. The verdict counts all {metrics} metrics: {failing} fail, "
    "and {unseen} cannot be judged.",
    "篇幅所限，另有 {left} 项未列出。结论基于全部 {metrics} 项指标：{failing} 项异常，{unseen} 项无法判断。",
)
_WATCH = Phrase("Look at {} again in {:g} minutes.", "{1:g} 分钟后再次查看 {0}。")
_FIND = Phrase("See whether {} reports again.", "查看 {} 是否恢复上报。")
_CONFIRM = Phrase("Check the metrics of {} again in a while, in case it flaps.", "稍后再次查看 {} 的指标，以防反复。")
_COMPARE = Phrase("Compare the recorded cause of {} with what is seen now.", "对照 {} 记录的原因与当前现象。")
_REVIEW = Phrase(
    "Go through the changes of the last two days against the time the trouble began.",
    "对照故障开始的时间，核对最近两天的变更。",
)
_SEARCH = Phrase("Search earlier meetings for what was said of {}.", "搜索以往会议中关于 {} 的讨论。")


class Diagnosing:
    def __init__(self, workshop: Workshop, journal: Journal) -> None:
        self._workshop, self._journal, self._event = workshop, journal, journal.run.event
        self._steps = workshop.reader.steps(self._event.key, journal.id)

    def perform(self) -> None:
        if not (self._steps and isinstance(request := self._steps[0].body, DiagnosisRequested)):
            raise RefusalError("its request is erased")
        self._journal.add(IntentResolved(self._journal.id, (IntentCandidate(DIAGNOSE, 1.0),), DIAGNOSE, 1.0))
        toolbox = self._workshop.toolbox(self._event.key, self._event.actor, "en", with_added=False)
        routed = Request(request.question or "", [DIAGNOSE], options.for_diagnosis(request.question))
        route = Router(self._workshop, self._journal, toolbox).route(routed).route
        self.diagnose(request, searches=options.SEARCH in parts_of(route))

    def diagnose(self, request: DiagnosisRequested, *, searches: bool = False) -> None:
        self._journal.add(diagnosis := self.diagnosis(request, searches=searches))
        self._journal.finish("degraded" if diagnosis.degraded else "done", diagnosis.degraded)

    def diagnosis(self, request: DiagnosisRequested, *, searches: bool = False) -> DiagnosisGiven:
        """The checkpoints of a question are its conversation's, so none is saved for one here."""
        workshop, journal, user = self._workshop, self._journal, self._event.actor
        service, at = workshop.monitor.key(self._event.tenant, request.service), request.at or self._event.time
        calls = list(calls_about(workshop, service, request.call, user, at))
        journal.draws_on.update(call.meeting.key.name for call in calls)
        language = (
            calls[0].meeting.minutes.language if calls and not request.question else language_of(request.question or "")
        )
        question = request.question or _USUAL(language, service.name)
        # 1. Read. What an earlier attempt has read is in the ledger, and is not read again.
        toolbox = workshop.toolbox(self._event.key, user, language, with_added=False)
        ledger, gate = Ledger(journal, toolbox, self._steps), Gate(workshop, toolbox, reads_only=True)
        saga = Saga(journal, toolbox, gate, ledger, workshop.settings.run_seconds, lambda: False)
        if not ledger.has_begun:
            about = {"service": service.name, "at": at.isoformat()}
            eve = at.astimezone(workshop.settings.timezone).date() - DAY
            search = Step(
                EARLIER,
                "search_meetings",
                {"query": f"{service.name} {question}"[:4000], "until": str(eve), "limit": MOST_STEPS},
            )
            reads = {METRICS: "query_metrics", CHANGES: "list_deployments", PAST: "get_incident"}
            ledger.adopt(
                [*(Step(number, tool, about) for number, tool in reads.items()), *[search] * searches], "rules"
            )
            saga.begin()
        saga.carry_out()
        if journal.run.started.job and journal.run.checkpoint is None:
            journal.save(1, "compacted", _conversation(journal.id, question, ledger, ""))
            journal.flush()
        # 2. Judge, on all of the evidence. The budget decides only what is told.
        read = {number: result.data for number, result in ledger.results.items()}
        health = (
            HEALTH.validate_python(read[METRICS]["health"])
            if METRICS in read
            else Health(at, workshop.settings.recovery_minutes)
        )
        findings = self._findings(service, health, ledger, calls, question, language)
        allowed, withheld = permitted(findings.candidates, Reader(service.tenant, user))
        journal.classify(
            [question, *(c.text for c in allowed)], (reason for call in calls for reason in call.meeting.barred)
        )
        offer = Offer("evidence", sorted(allowed, key=lambda candidate: -candidate.score), withheld=withheld)
        # 3. Tell. A model may add a summary and further reads; the rest is the same with or without one.
        tier, advice, failures = model_diagnoses.ask(workshop, journal, toolbox, ledger, gate, question, offer)
        told = _told(findings, self._package(question, offer))
        if tier is None:
            journal.add(ModelCompleted(journal.id, EXTRACTIVE, "rules", "answer", "accepted"))
        hypotheses = _of(Hypothesis, told)
        unknowns = [
            *_gaps(service, health, ledger, calls, language),
            *_of(Gap, told),
            *_reservations(health, findings, told, language),
        ]
        steps = [*_next_steps(service, health, hypotheses, language), *(advice.next_steps if advice else ())]
        claims, degraded = (
            (*(advice.claims if advice else ()), *_of(Claim, told), *_said_earlier(ledger, language)),
            failures if failures and not tier else None,
        )
        if journal.run.started.job:
            journal.save(2, "finished", _conversation(journal.id, question, ledger, health.recovery))
        statements: list[Claim | Hypothesis] = [*claims, *hypotheses]
        journal.cited = list(dict.fromkeys(name for statement in statements for name in statement.evidence))
        return DiagnosisGiven(
            *(journal.id, journal.run.started.request, service.name, at, language, health.recovery, claims, hypotheses),
            *(tuple(unknowns), tuple({(s.tool, s.arguments): s for s in steps}.values()), tier or EXTRACTIVE, degraded),
        )

    def _findings(
        self, service: Key, health: Health, ledger: Ledger, calls: Sequence[Heard], question: str, language: Language
    ) -> Findings:
        workshop, read = self._workshop, {number: result.data for number, result in ledger.results.items()}
        findings = Findings(service.tenant, Teller(language, health.at, workshop.settings.timezone or tzlocal()))
        changes = DEPLOYMENTS.validate_python(read.get(CHANGES, {}).get("deployments", []))
        incidents = INCIDENTS.validate_python(read.get(PAST, {}).get("incidents", []))
        said = passages(calls, question, mask(health.symptoms))
        findings.of_health(health)
        findings.of_changes(health, changes)
        present = " ".join([question, health.symptoms[:2000], *(passage.text for passage in said[:3])])
        findings.of_incidents(health, incidents, service.name, present, workshop.encoder)
        findings.of_results(workshop.monitor.stored.between(service, ToolResultReceived, health.at - DAY, health.at))
        findings.of_speech(said)
        return findings

    def _package(self, question: str, offer: Offer) -> Package:
        brief = Brief("Tell what the evidence shows.", question)
        try:
            return prepare(self._journal, EXTRACTIVE, brief, offer, Budget(self._workshop.settings.window), WORDS)
        except CallError as error:
            raise RefusalError(f"{error}. Raise the window setting") from error


def _told(findings: Findings, package: Package) -> list[Statement]:
    """The weightiest of each kind, and then in the order in which they were found."""
    selected = [c for c in sorted(package.selected, key=lambda c: -c.score) if c.id in findings.statements]
    kept = [
        c
        for kind, most in MOST_TOLD.items()
        for c in [c for c in selected if isinstance(findings.statements[c.id], kind)][:most]
    ]
    return [findings.statements[candidate.id] for candidate in sorted(kept, key=lambda candidate: candidate.order)]


def _of(kind: type[Kind], statements: Sequence[Statement]) -> tuple[Kind, ...]:
    return tuple(statement for statement in statements if isinstance(statement, kind))


def _said_earlier(ledger: Ledger, language: Language) -> Iterator[Claim]:
    """It is quoted after the judging, and no model sees it."""
    for name, line in ledger.results[EARLIER].data["passages"].items() if EARLIER in ledger.results else ():
        yield Claim(_EARLIER(language, line), (name,))


def _gaps(service: Key, health: Health, ledger: Ledger, calls: Sequence[Heard], language: Language) -> Iterator[Gap]:
    for _, record in ledger.records:
        if record.status != "SUCCESS":
            yield Gap(_UNREAD(language, record.tool, record.error or ledger.abort_reason))
    yield from (Gap(_UNREAD(language, "Prometheus", mask(fault))) for fault in health.faults[: MOST_TOLD[Gap]])
    if EARLIER in ledger.results and not ledger.results[EARLIER].evidence:
        yield Gap(_NOT_EARLIER(language))
    if METRICS in ledger.results and not health.metrics:
        yield Gap(_NO_METRICS(language, service.name))
    yield from (
        Gap((_UNPLACED if call.said else _UNHEARD)(language, call.meeting.key.name))
        for call in calls
        if not call.is_placed
    )


def _reservations(health: Health, findings: Findings, told: Sequence[Statement], language: Language) -> Iterator[Gap]:
    counts = {"failing": len(health.of("failing")), "unseen": len(health.of("silent", "unbounded"))}
    unoffered = len(health.metrics) - sum(name.startswith("metric:") for name in findings.statements)
    if left := len(set(findings.statements.values()) - set(told)) + unoffered:
        yield Gap(_LEFT_OUT(language, left=left, metrics=len(health.metrics), **counts))
    if health.symptoms and not any(hypothesis.status == "supported" for hypothesis in _of(Hypothesis, told)):
        yield Gap(_NO_CAUSE(language))


def _next_steps(
    service: Key, health: Health, hypotheses: Sequence[Hypothesis], language: Language
) -> Iterator[NextStep]:
    def step(text: str, tool: str, **arguments: object) -> NextStep:
        return NextStep(mask(text), tool, mask(orjson.dumps(arguments).decode()))

    name, open_ones = service.name, [h.evidence[0].partition(":") for h in hypotheses if h.status == "unconfirmed"]
    for metric in health.of("failing")[:MOST_STEPS]:
        yield step(
            _WATCH(language, metric.name, health.window_minutes), "query_metrics", service=name, metric=metric.name
        )
    for metric in health.of("silent", "unbounded")[:MOST_STEPS]:
        text = (
            _FIND(language, metric.name)
            if metric.state == "silent"
            else _WATCH(language, metric.name, health.window_minutes)
        )
        yield step(text, "query_metrics", service=name, metric=metric.name)
    if not health.of("failing", "silent", "unbounded"):
        yield step(
            (_CONFIRM if health.recovery == "recovered" else _FIND if not health.alerts else _CONFIRM)(language, name),
            "query_metrics",
            service=name,
        )
    if any(kind == "deployment" for kind, _, _ in open_ones) or (health.symptoms and not hypotheses):
        yield step(_REVIEW(language), "list_deployments", service=name, hours=48)
    for incident in [name for kind, _, name in open_ones if kind == "incident"][:MOST_STEPS]:
        yield step(_COMPARE(language, incident), "get_incident", id=incident)
    if failing := [metric.name for metric in health.of("failing")[:MOST_STEPS]]:
        yield step(
            _SEARCH(language, listed(language, failing)),
            "search_meetings",
            query=" ".join([name, *failing]).replace("_", " "),
        )


def _conversation(run: str, question: str, ledger: Ledger, verdict: str) -> Conversation:
    return Conversation(exchanges=(Exchange(run, question, ledger.uses, "answered", verdict),), subject=question)
