"""Whether some words make a whole noun phrase, as far as can be told without a parser."""

import re
from collections.abc import Sequence
from itertools import pairwise

from minutestream.language.numbers import CARDINAL
from minutestream.language.text import has_han
from minutestream.language.vocabulary import Word

ARTICLES = frozenset("the a an our this that these those your my their his her some".split())

_PREPOSITIONS = frozenset("about on for with of".split())
_NOUN_TAGS = ("n", "vn", "eng", "j")
_NOT_A_NOUN = re.compile(rf"{CARDINAL}|[\d.,]+|\w+ly|\w{{3,}}[^e]ed|first|second|third|last|new|old|other|big|little")


def ends_in_noun(words: Sequence[Word]) -> bool:
    """Nor may it stumble, as "eva evaluation" does."""
    last, has_stumble = words[-1], any(other.key.startswith(one.key) for one, other in pairwise(words))
    if has_han(last.text):
        is_whole = len(words) > 1 or len(last.text) > 1
        return is_whole and not has_stumble and last.tag.startswith(_NOUN_TAGS) and words[0].tag not in ("t", "m", "l")
    return not has_stumble and (last.key.endswith(("pply", "mily", "embly")) or not _NOT_A_NOUN.fullmatch(last.key))


def is_introduced(before: Word) -> bool:
    return before.key in ARTICLES or before.key in _PREPOSITIONS


def is_thing(before: Word, words: Sequence[Word], after: Word) -> bool:
    """Nouns alone, and all of them."""
    if not ends_in_noun(words):
        return False
    if any(has_han(word.text) for word in (before, *words, after)):
        is_whole = not any(word.tag.startswith(_NOUN_TAGS) and word.is_content for word in (before, after))
        return is_whole and all(word.tag.startswith((*_NOUN_TAGS, "b", "a")) for word in words)
    return is_introduced(before) and not after.is_content and "and" not in (word.key for word in words)
