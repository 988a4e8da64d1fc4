"""The measures: Pk and boundary F1 for topics; F1, owners and deadlines for items."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mean

import numpy as np
from scipy.optimize import linear_sum_assignment

from minutestream.evaluation.labels import Label
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded

BOUNDARY_SLACK = 0.02  # of the meeting's utterances
LONG_MEETING, ITEM_SLACK = 200, 2  # utterances; long corpora come cut into very short ones

Figures = dict[str, float]


def place_of(evidence_id: str) -> int:
    return int(evidence_id.rpartition("/")[2])


def pk(labelled: Sequence[int], found: Sequence[int], size: int) -> float:
    """How often the two disagree on whether utterances half a topic apart are in the same topic."""
    window = max(2, round(size / (len(labelled) + 1) / 2))
    topics = (np.searchsorted(sorted(starts), np.arange(size), side="right") for starts in (labelled, found))
    theirs, ours = (numbers[window:] != numbers[:-window] for numbers in topics)
    return float(np.mean(theirs != ours)) if size > window else 0.0


@dataclass
class Tally:
    """Summed over meetings. A label can be found once, and a finding can be right once."""

    hits: int = 0
    found: int = 0
    labelled: int = 0
    means: dict[str, list[float]] = field(default_factory=dict)

    def add_topics(self, found: Sequence[int], labelled: Sequence[int], size: int) -> None:
        labelled = sorted(set(labelled) - {0})
        self._match(found, [[start] for start in labelled], max(1, round(size * BOUNDARY_SLACK)))
        self.means.setdefault("pk", []).append(pk(labelled, found, size))

    def add_items(self, found: Sequence[DecisionRecorded | ActionRecorded], labels: Sequence[Label], size: int) -> None:
        """Only an item's first citation counts."""
        found, labels = [item for item in found if item.status != "superseded"], [x for x in labels if x.utterances]
        cited = [place_of(item.evidence[0]) for item in found]
        for ours, theirs in self._match(cited, [x.utterances for x in labels], ITEM_SLACK * (size > LONG_MEETING)):
            for name in labels[theirs].model_fields_set & {"owner", "due"}:
                is_right = getattr(found[ours], name, None) == getattr(labels[theirs], name)
                self.means.setdefault(name, []).append(is_right)

    def figures(self) -> Figures:
        shares = {
            "f1": 2 * self.hits / max(1, self.found + self.labelled),
            "precision": self.hits / max(1, self.found),
            "recall": self.hits / max(1, self.labelled),
        }
        shares |= {name: mean(map(float, values)) for name, values in sorted(self.means.items())}
        return {name: round(share, 3) for name, share in shares.items()} | {
            "found": self.found,
            "labelled": self.labelled,
        }

    def _match(self, found: Sequence[int], labelled: Sequence[Sequence[int]], slack: int) -> list[tuple[int, int]]:
        fits = np.zeros((len(found), len(labelled)), bool)
        for column, places in enumerate(labelled):
            fits[:, column] = [any(abs(ours - theirs) <= slack for theirs in places) for ours in found]
        pairs = [pair for pair in zip(*linear_sum_assignment(fits, maximize=True), strict=True) if fits[pair]]
        self.hits, self.found, self.labelled = (
            self.hits + len(pairs),
            self.found + len(found),
            self.labelled + len(labelled),
        )
        return pairs
