"""Words that stand for something which was named earlier."""

import re

_POINTING = re.compile(
    r"\b(?:it|them|that|those|these|this|one|ones)\b|它|[这那這][个個些事块塊]|[这那這]件事", re.IGNORECASE
)


def points_back(text: str) -> bool:
    return _POINTING.search(text) is not None
