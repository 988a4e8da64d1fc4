"""The parts of a statement that must survive any shortening or rewording: its numbers, and whether it denies."""

import re
from collections.abc import Collection
from typing import NamedTuple

from minutestream.language.fillers import tidy
from minutestream.language.text import tokens

_SMALL = """
    zero one two three four five six seven eight nine ten
    eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen
""".split()
_ORDINALS = """
    zeroth first second third fourth fifth sixth seventh eighth ninth tenth
    eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_DIGITS = (
    {word: value for words in (_SMALL, _ORDINALS, "零一二三四五六七八九") for value, word in enumerate(words)}
    | {word: 10 * value for value, word in enumerate(_TENS, 2)}
    | {"twentieth": 20, "thirtieth": 30, "两": 2, "兩": 2}
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8}

_WORDS = sorted((word for word in (*_DIGITS, *_SCALES) if word.isascii()), key=len, reverse=True)
_HAN = "".join(word for word in (*_DIGITS, *_SCALES) if not word.isascii())
_PART = re.compile(rf"\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?|\b(?:{'|'.join(_WORDS)})\b|[{_HAN}]")
_LONE = ("one", "first", "second", "一")  # alone, these are seldom amounts
_JOINT = re.compile(
    r"(?P<point>,? (?:point|dot),? |\. ?|[点點])|(?P<zero> oh? )|[ ,:-]{0,2}| (?:dash|euros?|dollars?) "
)
_IMPLIED = {r"\b(?:both|couple|twice|double|pair|fortnight)": 2, r"\bhalf\b|半": 50, r"\bdozen|\bnoon": 12}
# In Chinese, the same characters also ask (能不能) and are parts of other words (不错, 特别, 未来).
DENIAL = re.compile(
    r"\b(?:no|(?<!believe it or )not|never|none|nobody|nothing|neither|nor|without|cannot"
    r"|(?:ai|ca|wo|sha|do|does|did|is|are|was|were|has|have|had|could|should|would|must|need)n['’]?t)\b"
    r"|(?<!是(?=不是))(?<!能(?=不能))(?<!可(?=不可))(?<!要(?=不要))(?<![会會](?=不[会會]))(?<![对對](?=不[对對]))"
    r"不(?![过過然错錯少管断斷]|同(?!意)|好意思)"
    r"|(?<!有(?=[没沒]有))[没沒](?![问問错錯关關])|(?<![特分个個区區性类類级級识識])[别別](?![的人])|[无無](?![论論线線])|未(?![来來])",
    re.IGNORECASE,
)


def denies(text: str) -> bool:
    return DENIAL.search(text) is not None


def numbers_in(text: str) -> frozenset[float]:
    """By value, so that "fifty-eight", "58" and 五十八 are the same."""
    runs = (run.parts for run in _runs(text.lower()))
    return frozenset(_value(parts) for parts in runs if len(parts) > 1 or parts[0] not in _LONE)


def numbers_meant(talk: str) -> frozenset[float]:
    """Every number that a writer may fairly take from the talk.

    Speakers give one in pieces ("fifteen fifty-nine", "two dot five"), leave its scale to the context ("four hundred
    K", "three to four million") or say a word for it ("both", "half").
    """
    text, meant, chain, end = tidy(talk).lower().replace(" - ", "-"), set[float](), list[str](), 0
    runs = _runs(text)
    for run in runs:
        value, gap, end = _value(run.parts), text[end : run.start], run.end
        piece = f"{value:.15g}"
        joint = _JOINT.fullmatch(gap)
        chain = [*chain[-5:], ("." if joint["point"] else "0" if joint["zero"] else "") + piece] if joint else [piece]
        chain = [f".{piece}"] if not joint and gap.endswith("point ") else chain
        joined = ("".join(chain[start:]) for start in range(len(chain)))
        meant |= {float(digits) for digits in joined if re.fullmatch(r"\d*\.?\d+", digits)}
        meant |= {value, *(_value([part]) for part in run.parts), *map(float, re.findall(r"\d+", piece))}
        meant |= {value * scale for scale in (10**3, 10**4, 10**6, 10**9)} | {value / 1000}
    return frozenset(meant | {value for words, value in _IMPLIED.items() if re.search(words, text)})


def is_meant(number: float, meant: Collection[float]) -> bool:
    """Speakers and recognisers drop the point of a price or a version, and the century of a year."""
    if number % 1:
        digits = float(f"{number:.15g}".replace(".", ""))
        return any(form in meant for form in (number, digits, 10 * digits))
    return number in meant or (2000 < number < 2100 and number - 2000 in meant)


def says(text: str, words: str) -> bool:
    """Whether the words stand in the text, whatever their case and punctuation."""
    return bool(tokens(words)) and f" {' '.join(tokens(words))} " in f" {' '.join(tokens(text))} "


class _Run(NamedTuple):
    parts: list[str]
    start: int
    end: int


def _runs(text: str) -> list[_Run]:
    """The words and digits of each number."""
    runs: list[_Run] = []
    for part in _PART.finditer(text):
        gap = text[runs[-1].end : part.start()] if runs else ""
        if runs and gap in ("", " ", "-", " and ") and _goes_on(runs[-1].parts[-1], part[0], gap):
            runs[-1] = _Run([*runs[-1].parts, part[0]], runs[-1].start, part.end())
        else:
            runs.append(_Run([part[0]], part.start(), part.end()))
    return runs


def _goes_on(before: str, part: str, gap: str) -> bool:
    if gap == " and ":
        return before in _SCALES
    return before in _SCALES or part in _SCALES or before == "零" or (before in _TENS and _DIGITS.get(part, 10) < 10)


def _value(run: list[str]) -> float:
    terms: list[float] = []
    for part in run:
        if scale := _SCALES.get(part):
            scaled = 0.0
            while terms and terms[-1] < scale:
                scaled += terms.pop()
            terms.append((scaled or 1) * scale)
        else:
            terms.append(_DIGITS[part] if part in _DIGITS else float(part.replace(",", "")))
    return sum(terms)
