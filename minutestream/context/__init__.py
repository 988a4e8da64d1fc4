"""What a model is shown, and why: pure functions from candidates to a budgeted package. See docs/context.md."""

from minutestream.context.budget import Budget
from minutestream.context.candidates import Candidate, Reader, permitted
from minutestream.context.compaction import Thresholds, compact
from minutestream.context.conversation import Conversation, Exchange, ToolUse
from minutestream.context.package import Brief, Package, pack
from minutestream.context.scoring import Weights, scored, without_duplicates
from minutestream.models.counters import WORDS, TokenCounter, load_counter

__all__ = [
    "WORDS",
    "Brief",
    "Budget",
    "Candidate",
    "Conversation",
    "Exchange",
    "Package",
    "Reader",
    "Thresholds",
    "TokenCounter",
    "ToolUse",
    "Weights",
    "compact",
    "load_counter",
    "pack",
    "permitted",
    "scored",
    "without_duplicates",
]
