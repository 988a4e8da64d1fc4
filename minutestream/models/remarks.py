"""What a sentence does to work of earlier meetings, as the remarks head judges it."""

from typing import NamedTuple


class Remarks(NamedTuple):
    """Probabilities. They are not exclusive."""

    task: float  # states a new task or responsibility
    decision: float  # states a new decision
    same: float  # comes back to an earlier one, and changes nothing
    owner: float
    due: float
    done: float
    dropped: float
    outcome: float  # replaces a decision
