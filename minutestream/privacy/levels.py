"""How sensitive a run is, by what it is shown."""

from collections.abc import Iterable

from minutestream.privacy.masking import masked_kinds
from minutestream.schemas.runs import RunClassified

RESTRICTED, BY_A_NOTE = "restricted meeting", "a note forbids external tiers"

_CONTACT = {"email", "phone"}


def classify(run: str, masked_texts: Iterable[str], barred: Iterable[str] = ()) -> RunClassified:
    """`barred` gives other reasons to keep the run from external tiers."""
    reasons = {kind for text in masked_texts for kind in masked_kinds(text)} | set(barred)
    return RunClassified(run, "L3" if reasons - _CONTACT else "L2" if reasons else "L1", tuple(sorted(reasons)))
