"""Small numbers as they are spoken: enough for a day of the month or a count of days."""

import re

_ONES = """
    one two three four five six seven eight nine ten
    eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen
""".split()
_ORDINALS = """
    first second third fourth fifth sixth seventh eighth ninth tenth
    eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
""".split()
_VALUES = (
    {word: value for words in (_ONES, _ORDINALS) for value, word in enumerate(words, 1)}
    | {"twenty": 20, "twentieth": 20, "thirty": 30, "thirtieth": 30, "forty": 40, "sixty": 60, "ninety": 90}
    | {"a": 1, "an": 1, "the": 1}
)
_HAN_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2, "兩": 2, "": 0}

CARDINAL = rf"(?:\d{{1,3}}|(?:twenty|thirty|forty|sixty|ninety)(?:[ -](?:{'|'.join(_ONES[:9])}))?|{'|'.join(_ONES)})"
ORDINAL = rf"(?:\d{{1,2}}(?:st|nd|rd|th)|twentieth|thirtieth|(?:twenty[ -]|thirty[ -])?(?:{'|'.join(_ORDINALS)}))"
HAN_NUMBER = r"(?:\d{1,3}|[二三四六九]?十[一二三四五六七八九]?|[一二两兩三四五六七八九])"


def value_of(number: str) -> int:
    """The value of text that one of the patterns above matched."""
    if digits := re.match(r"\d+", number):
        return int(digits[0])
    if number.isascii():
        return sum(_VALUES[word] for word in re.split("[ -]", number.lower()))
    tens, has_tens, ones = number.rpartition("十")
    return (_HAN_DIGITS[tens] or 1) * 10 * bool(has_tens) + _HAN_DIGITS[ones]
