"""The parts of a statement that must survive any shortening or rewording: its numbers, and whether it denies."""

import re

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
    text, end = text.lower(), 0
    runs: list[list[str]] = []
    for part in _PART.finditer(text):
        gap, end = text[end : part.start()], part.end()
        if runs and gap in ("", " ", "-", " and ") and _goes_on(runs[-1][-1], part[0], gap):
            runs[-1].append(part[0])
        else:
            runs.append([part[0]])
    return frozenset(_value(run) for run in runs if len(run) > 1 or run[0] not in _LONE)


def says(text: str, words: str) -> bool:
    """Whether the words stand in the text, whatever their case and punctuation."""
    return bool(tokens(words)) and f" {' '.join(tokens(words))} " in f" {' '.join(tokens(text))} "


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
