"""The measures of answers. docs/measurements.md defines each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import TypeVar

from minutestream.evaluation.asking import MARKER, Trial
from minutestream.evaluation.labels import Labelled
from minutestream.evaluation.measures import place_of
from minutestream.language.asking import terms_of
from minutestream.schemas.events import Body
from minutestream.schemas.runs import AnswerGiven, ContextSelected, ModelCompleted, ProviderUsage, RunFinished

CITATIONS = 3  # of an answer, that count
SUPPORTED = 0.5  # of a claim's content words

_CLAIM = re.compile(r"“.*”|[^\n.!?。！？“]+(?=[\n.!?。！？]|$)")  # a quotation without its heading, or a sentence
_MEANS = ("correct", "hit@1", "hit@3", "abstained", "key_fact_recall", "unsupported_claims", "citation_accuracy")

Kind = TypeVar("Kind")


class AnswerTally:
    def __init__(self) -> None:
        self._values: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, meeting: Labelled, trial: Trial) -> None:
        steps, (answer,), values = trial.steps, _only(AnswerGiven, trial.steps), self._values
        is_refused = _only(RunFinished, steps)[0].status in ("refused", "failed")
        stated = answer.answer if answer.status == "answered" else ""
        cited = [place_of(name) for name in answer.evidence]
        inside = [any(first <= place <= last for first, last in trial.query.spans) for place in cited[:CITATIONS]]
        if trial.query.spans:
            values["hit@1"].append(any(inside[:1]))
            values["hit@3"].append(any(inside))
        else:
            values["abstained"].append(answer.status != "answered" and not is_refused)
        values["correct"].append(values["hit@3" if trial.query.spans else "abstained"][-1])
        values["citation_accuracy"] += inside
        if facts := set(terms_of(trial.query.answer or "")) - set(terms_of(trial.query.question)):
            values["key_fact_recall"].append(len(facts.intersection(terms_of(stated))) / len(facts))
        said = set(terms_of(" ".join(f"{meeting.utterances[n].speaker} {meeting.utterances[n].text}" for n in cited)))
        claims = (set(terms_of(claim)) for claim in _CLAIM.findall(stated))
        values["unsupported_claims"] += [len(terms & said) < SUPPORTED * len(terms) for terms in claims if terms]

        usage = _only(ProviderUsage, steps)
        values["refused"].append(is_refused)
        values["schema_failures"] += [
            call.outcome in ("bad_output", "cut_off") for call in _only(ModelCompleted, steps)
        ]
        values["tokens"] += [selection.tokens for selection in _only(ContextSelected, steps)[-1:]]
        values["seconds"].append(trial.seconds)
        values["calls"].append(len(usage))
        values["cost"].append(sum(call.cost for call in usage))
        values["leaks"].append(MARKER in repr(steps))
        values["replay_consistency"].append(_outcome(steps) == _outcome(trial.replayed))

    def figures(self) -> dict[str, float | None]:
        values, successes = self._values, sum(self._values["correct"])
        return {
            **{name: _mean(values[name]) for name in (*_MEANS, "refused", "tokens", "calls", "replay_consistency")},
            "schema_failures": sum(values["schema_failures"]),
            "leaks": sum(values["leaks"]),
            "median_ms": round(1000 * median(values["seconds"])),
            "cost_per_success": sum(values["cost"]) / successes if successes else None,
            "tokens_per_success": round(sum(values["tokens"]) / successes) if successes else None,
        }


def _outcome(steps: Sequence[Body]) -> tuple[object, ...]:
    shown = [selection.messages for selection in _only(ContextSelected, steps)]
    return shown, _only(AnswerGiven, steps)


def _only(kind: type[Kind], steps: Iterable[Body]) -> list[Kind]:
    return [step for step in steps if isinstance(step, kind)]


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 3) if values else None
