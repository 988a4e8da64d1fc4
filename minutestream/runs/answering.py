"""Answer a question from memory: one meeting, or all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from minutestream.context.budget import Budget
from minutestream.context.candidates import Candidate, Dropped, Reader, permitted
from minutestream.context.conversation import Conversation, ToolUse
from minutestream.context.package import Brief, cost_of, measure
from minutestream.context.scoring import scored, without_duplicates
from minutestream.language.asking import Asked
from minutestream.language.text import language_of
from minutestream.models.counters import WORDS, TokenCounter
from minutestream.models.llm.chat import ChatModel
from minutestream.models.llm.protocol import CallError
from minutestream.runs import replies
from minutestream.runs.answer.whole_meeting import answer_of_whole
from minutestream.runs.archive import Meeting
from minutestream.runs.cascade import Offer, Task, escalate, limits_of, prepare
from minutestream.runs.compacting import Compactor
from minutestream.runs.grounds import Recollection
from minutestream.runs.journal import Journal, RefusalError
from minutestream.runs.noted import told, with_notes
from minutestream.runs.quoting import Reply
from minutestream.runs.turn import Answered, Turn
from minutestream.runs.write.transcript import Transcript
from minutestream.schemas.runs import EXTRACTIVE, ModelCompleted
from minutestream.settings import Settings

MOST_PASSAGES = 24  # recalled ones beyond these only cost tokens


@dataclass(frozen=True)
class Answerer:
    settings: Settings
    models: Sequence[ChatModel]

    def answer(self, turn: Turn) -> Answered:
        journal, (goal, asked, _, asks_back), notes = turn.journal, turn.understood, turn.preferences.notes
        brief, reader = (
            Brief(replies.SYSTEM, goal + told(notes, asked)),
            Reader(journal.run.event.tenant, journal.run.event.actor),
        )
        if asks_back:
            journal.classify([brief.goal])
            return Answered(Reply("clarify", asks_back))
        # 1. Recall, and withhold what the asker may not see before anything is ranked or counted.
        recollection = turn.recollect()
        journal.draws_on.update(recollection.draws_on)
        meeting, (allowed, withheld) = recollection.meeting, permitted(recollection.found.candidates, reader)
        found, offer = (
            replace(recollection.found, candidates=allowed),
            replace(self._offer(allowed, asked), withheld=withheld),
        )
        shown = (candidate.text for candidate in [*allowed, *turn.conversation.candidates(reader.tenant)])
        is_of_whole = asked.is_about_the_whole and journal.run.event.key.kind == "meeting" and bool(meeting.said)
        whole = Transcript(meeting).everything if is_of_whole and self.models else []
        journal.classify([brief.goal, *shown, *whole], meeting.barred)
        # 2. Compact. It is stored with its checkpoint, so a later attempt goes on from here and never does it again.
        if journal.run.checkpoint is None and turn.conversation.exchanges:
            compacted = self._compacted(journal, meeting, turn.conversation, brief, offer)
            if compacted != turn.conversation:
                turn.conversation, turn.version = compacted, turn.version + 1
                journal.save(turn.version, "compacted", compacted)
                journal.flush()
        offer = replace(offer, ranked=[*offer.ranked, *reversed(turn.conversation.candidates(reader.tenant))])
        # 3. The tiers in turn, and then the one that quotes.
        if is_of_whole:
            earlier = turn.conversation.candidates(reader.tenant)
            outcome = answer_of_whole(self.models, journal, meeting, brief.goal, asked.language, earlier)
        else:
            check = partial(replies.check, meeting, asked, found)
            outcome = escalate(
                self.models, Task("answer", language_of(goal), brief, offer, replies.Claims, check), journal
            )
        tier, reply, failures = outcome
        reply = recollection.amend(reply) if reply else self._quoted(journal, recollection, brief, offer)
        reply = with_notes(reply, notes, asked)
        search = ToolUse(f"search-{journal.id}", f"search: {asked.text}", ", ".join(reply.evidence) or "–", "success")
        return Answered(reply, tier or EXTRACTIVE, failures if failures and tier is None else None, [search])

    def _offer(self, candidates: Sequence[Candidate], asked: Asked) -> Offer:
        strategy = self.settings.context_strategy
        if asked.listing:
            return Offer("listing", scored(candidates))
        if strategy in ("full", "recent"):
            latest_first = sorted(scored(candidates), key=lambda candidate: -candidate.order)
            return Offer(strategy, latest_first, {c.id for c in candidates} if strategy == "full" else ())
        ranked, dropped = without_duplicates(scored(candidates))
        if strategy == "retrieval":
            weak = [c for c in ranked if c.kind == "utterance" and not c.is_pinned][MOST_PASSAGES:]
            ranked, dropped = [c for c in ranked if c not in weak], dropped + [Dropped(c, "low_score") for c in weak]
        return Offer(strategy, ranked, {candidate.id for candidate in ranked[:1]}, dropped)

    def _compacted(
        self, journal: Journal, meeting: Meeting, conversation: Conversation, brief: Brief, offer: Offer
    ) -> Conversation:
        """For the first tier that can take the question. Selection holds the others to their own budgets."""
        usable = (m for m in self.models if "answer" in m.tier.jobs and not m.rest_left and journal.may_use(m.tier))
        for model in [*usable, None]:
            try:
                limits, counter = (limits_of(model), model.counter()) if model else (self._limits, WORDS)
                budget, goal = measure(brief, limits, counter)
                if goal <= budget.tokens:
                    size = _sizer(offer.ranked, goal, budget.tokens, counter, meeting.key.tenant)
                    compactor = Compactor(self.settings, self.models, journal, meeting)
                    return compactor.compact(conversation, size, budget.tokens)
            except CallError:
                continue  # the cascade meets the same failure, and records it
        return conversation

    @property
    def _limits(self) -> Budget:
        return Budget(self.settings.window)

    def _quoted(self, journal: Journal, recollection: Recollection, brief: Brief, offer: Offer) -> Reply:
        try:
            package = prepare(journal, EXTRACTIVE, brief, offer, self._limits, WORDS)
        except CallError as error:
            raise RefusalError(f"{error}. Raise the window setting") from error
        reply, model = recollection.quote(package.selected), recollection.meeting.encoder.id
        journal.add(ModelCompleted(journal.id, EXTRACTIVE, model, "answer", "accepted", confidence=reply.confidence))
        return reply


def _sizer(
    recalled: Sequence[Candidate], goal: int, budget: int, counter: TokenCounter, tenant: str
) -> Callable[[Conversation], int]:
    """What was recalled counts for a third of the budget at most, or a small window would keep no history."""
    cost = cache(partial(cost_of, counter=counter))
    fixed = goal + min(sum(map(cost, recalled)), budget // 3)
    unplaced = partial(replace, order=0.0, freshness=0.0)  # so that each is counted once, wherever it stands
    return lambda conversation: fixed + sum(cost(unplaced(turn)) for turn in conversation.candidates(tenant))
