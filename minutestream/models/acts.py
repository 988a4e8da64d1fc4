"""What a sentence does in the exchange, as the acts head judges it."""

from typing import NamedTuple


class Acts(NamedTuple):
    """Probabilities. They are not exclusive: one sentence can settle a decision and promise a task."""

    decision: float  # says what is decided
    task: float  # says what is to be done
    agrees: float  # assents to a decision, without its content
    accepts: float  # takes a task on, or confirms it
    hands_over: float  # moves a task to someone else
    owns: float  # given that it is about a task: its speaker is the owner
    restates: float  # given that it states an item: that item was stated before
    reverses: float  # given that it states a decision: it undoes an earlier one
    dropped: float  # proposes or asks for something that comes to nothing
    refuses: float
    question: float  # raises a question that matters and is left open
