"""The names, products and amounts that a stretch of talk mentions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise

from minutestream.language.deadlines_en import MONTHS, WEEKDAYS
from minutestream.language.people import named_speaker
from minutestream.language.text import language_of
from minutestream.language.vocabulary import FUNCTION_WORDS, Word, words_of

MOST = 6

_NOT_NAMES = FUNCTION_WORDS | {
    *WEEKDAYS,
    *(f"{day}s" for day in WEEKDAYS),
    *MONTHS,
    *"mr mrs ms dr mm-hmm uh-huh god kay".split(),
}
_AMOUNT = re.compile(r"[$£€¥] ?\d[\d,.]*\d?(?:k|m| million| billion)?\b|\d[\d.]* ?(?:%|percent\b|[万亿]元?|元)")
_HAN_NAMES = ("ns", "nt")  # places and bodies


def entities_in(sentences: Iterable[str], speakers: Mapping[str, str]) -> list[str]:
    """The most often mentioned first. The speakers are left out: they are listed anyway."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        counts.update(_AMOUNT.findall(sentence))
        counts.update(_han_names(sentence) if language_of(sentence) == "zh" else _capitalised(sentence))
    names = (name for name, _ in counts.most_common() if name.lower() not in _NOT_NAMES)
    return list(islice((name for name in names if not named_speaker(name, speakers)), MOST))


def _han_names(sentence: str) -> Iterator[str]:
    """The dictionary takes many common words for names, so a Chinese one must look like one, or be gone to."""
    for before, word in pairwise((Word(".", "x"), *words_of(sentence))):
        is_latin_name = word.tag == "eng" and not word.text.islower() and not word.text[0].isdigit()
        is_place = word.tag == "ns" and before.text.endswith(tuple("在到去从從往自"))
        is_body = (
            word.tag in _HAN_NAMES
            and len(word.text) > 2
            and word.text.endswith(tuple("市省区县镇村路街港院局部学行团"))
        )
        if word.is_content and len(word.text) > 1 and (is_latin_name or is_place or is_body):
            yield word.text


def _capitalised(sentence: str) -> Iterator[str]:
    run: list[str] = []
    opens_sentence = True
    for word in (*words_of(sentence), Word(".", "x")):
        has_inner_capital = word.text[1:] != word.text[1:].lower()
        is_name = has_inner_capital or (word.text[0].isupper() and not opens_sentence)
        if is_name and word.key not in _NOT_NAMES and len(word.text) > 1:
            run.append(re.sub("['’](?:s|ll|d)$", "", word.text))
        elif run:
            yield " ".join(run)
            run = []
        opens_sentence = word.text in '.?!:"“'
