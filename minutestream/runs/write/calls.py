"""One tier's calls in a run that writes or checks minutes."""

import math
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from minutestream.context.candidates import Candidate
from minutestream.context.package import Brief, cost_of, measure
from minutestream.language.text import Language
from minutestream.models.counters import TokenCounter
from minutestream.models.llm.chat import ChatModel
from minutestream.runs.cascade import Checked, Offer, Shape, Task, call, check_may_call, limits_of
from minutestream.runs.journal import Journal
from minutestream.runs.write.transcript import Transcript
from minutestream.schemas.drafts import DraftEntry, EntryKind
from minutestream.tiers import Job
from minutestream.transcripts.correction_lines import ITEM_CHARACTERS
from minutestream.transcripts.limits import NAME_CHARACTERS, one_line

MOST_TOKENS = 40_000  # of speech in one call: about three hours, whose minutes still fit in one reply
MOST_CITED = 6
NOT_SHOWN = "it cites a line that it was not shown"


@dataclass
class Calls:
    model: ChatModel
    journal: Journal
    transcript: Transcript
    language: Language  # to write in
    job: Job = "rewrite"

    def __post_init__(self) -> None:
        for language in (self.language, self.transcript.language):
            check_may_call(self.model, self.journal, language)

    def room(self, brief: Brief) -> int:
        """Tokens for the lines."""
        budget, goal = measure(brief, limits_of(self.model, is_long=True), self._counter)
        return min(MOST_TOKENS, int(0.97 * (budget.tokens - goal)))  # the whole can come to more than its parts

    def cost(self, lines: Iterable[Candidate]) -> int:
        return sum(cost_of(line, self._counter) for line in lines)

    def within(self, tokens: int, lines: Iterable[Candidate]) -> list[Candidate]:
        """As many of the first as fit."""
        kept = []
        for line in lines:
            if (tokens := tokens - cost_of(line, self._counter)) < 0:
                break
            kept.append(line)
        return kept

    def ask(self, brief: Brief, lines: Sequence[Candidate], shape: type[Shape], *, is_check: bool = False) -> Shape:
        """Every line is shown, or CallError is raised."""
        offer = Offer("check" if is_check else "transcript", lines, {line.id for line in lines})
        task = Task(
            *(self.job, self.language, brief, offer, shape),
            check=lambda reply, _: Checked(reply, 1.0),
            is_long=True,
            is_check=is_check,
        )
        seconds = self.model.tier.latency_seconds if self.job == "answer" else math.inf  # someone is waiting
        return call(self.model, task, self.journal, time.monotonic() + seconds)

    @cached_property
    def _counter(self) -> TokenCounter:
        return self.model.counter()


def entry_of(
    kind: EntryKind,
    text: str,
    cites: Collection[int],
    shown: Iterable[Candidate],
    owner: str | None = None,
    due: str | None = None,
) -> DraftEntry:
    """From a reply. A line that it cites by number gives its evidence, and an entry gives the first of its own."""
    sources = {line.number: line.sources[:1] for line in shown}
    evidence = tuple(dict.fromkeys(source for number in cites for source in sources.get(number, ())))
    is_task = kind == "task"
    return DraftEntry(
        kind=kind,
        text=one_line(text)[:ITEM_CHARACTERS],
        evidence=evidence[:MOST_CITED],
        owner=(is_task and one_line(owner or "")[:NAME_CHARACTERS]) or None,
        due_text=(is_task and one_line(due or "")[:NAME_CHARACTERS]) or None,
        doubt=None if sources.keys() >= set(cites) else NOT_SHOWN,
    )
