"""Words that stand for something which was named earlier."""

import re

_POINTING = re.compile(
    r"\b(?:it|them|that|those|these|this|one|ones)\b|它|[这那這][个個些事块塊]|[这那這]件事", re.IGNORECASE
)
# An object straight after the verb that opens an item: in "Send it to Ana", but not in "Send that quote".
_OBJECT = re.compile(
    r"^(?P<verb>(?!(?:If|Then|And|But|So|Is|Does|Was|Make|Call)\b)[A-Z][a-z-]+"
    r"(?: (?:at|into|on|with|through|over|for))? )(?P<pronoun>it|them|that|those|these|this)"
    r"(?=[.,]| (?:to|by|for|in|on|off|up|out|back|over|round|with|from|at|before|after|and|as|again|down|through)\b)"
)
_HAN_OBJECT = re.compile(r"^(?P<verb>[把将將]?)(?:[这那這](?:[个個]?事[儿情]?|件事)|(?<=[把将將])它(?![们們]))")


def points_back(text: str) -> bool:
    return _POINTING.search(text) is not None


def with_object(text: str, thing: str) -> str | None:
    """The item with the thing in its pronoun's place. None where there is no such place, or the number differs."""
    if found := _HAN_OBJECT.match(text):
        return found["verb"] + thing + text[found.end() :]
    if not (found := _OBJECT.match(text)):
        return None
    is_plural = re.search(r"[^su]s$", thing.partition(" of ")[0]) is not None
    if found["pronoun"] != "that" and is_plural != (found["pronoun"] in ("them", "those", "these")):
        return None
    return found["verb"] + thing + text[found.end() :]
