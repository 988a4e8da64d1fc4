"""Phone, card, bank and national id numbers, in digits or read out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import phonenumbers
from stdnum import iban, luhn
from stdnum.cn import ric
from stdnum.us import ssn

from minutestream.privacy.findings import Finding, Kind

FEWEST_DIGITS, MOST_DIGITS = 7, 19
REGIONS = ("US", "GB", "CN")  # for a phone number that is said without its country
LEAD = 40  # characters before a number, in which it may be announced

_WORDS = "zero one two three four five six seven eight nine".split()
_SPOKEN = {word: str(value) for words in (_WORDS, "零一二三四五六七八九") for value, word in enumerate(words)}
_SPOKEN |= {"oh": "0", "幺": "1", "〇": "0"}
_TIMES = {"double": 2, "triple": 3}

_PART = re.compile(
    rf"\d+(?:x(?![a-z]))?|\b(?:(double|triple) )?({'|'.join(_WORDS)}|oh)\b|([零〇幺一二三四五六七八九])", re.IGNORECASE
)
_GAP = re.compile(r"[ \-–.()（）]{0,3}")
_PAUSE = re.compile(r"[,，、] ?")
_DATE = re.compile(r"(?:19|20)\d\d[-.]\d\d?[-.]\d\d?(?!\d)|\d\d?[-.]\d\d?[-.](?:19|20)\d\d(?!\d)")
_UNIT = re.compile(r" ?(?:%|[元万亿]|(?:dollars|euros|pounds|bytes|rows|ms|percent)\b)", re.IGNORECASE)
_IBAN = re.compile(r"(?<![A-Za-z\d])[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?(?![A-Za-z\d])")
_LETTERED_ID = re.compile(
    r"(?<![A-Za-z\d])[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D](?![A-Za-z\d])"  # British national insurance
    r"|(?:(?i:passport)|护照|護照)\D{0,20}?(?P<number>[A-Z]{1,2}\d{6,9})"
)
# A recogniser that mishears one digit spoils the checksum, so a number that is announced needs none.
_ANNOUNCED: dict[Kind, re.Pattern[str]] = {
    "id number": re.compile(
        r"\b(?:social security|ssn|nhs|passport|national id|id number)\b|身份[证證]|护照|社保", re.I
    ),
    "card": re.compile(
        r"\b(?:card|visa|mastercard|amex|bank account)\b|卡[号號]|[银銀]行卡|信用卡|[银銀]行[账帐]", re.I
    ),
    "phone": re.compile(r"\b(?:phone|mobile|cell|fax|call|ring|text|whatsapp)\b|[电電][话話]|手[机機]|座机", re.I),
}


def numbers_in(text: str) -> Iterator[Finding]:
    yield from (Finding(*found.span(), "card") for found in _IBAN.finditer(text) if iban.is_valid(found[0]))
    yield from (Finding(*found.span(found.lastgroup or 0), "id number") for found in _LETTERED_ID.finditer(text))
    for run in _runs(text):
        yield from _in_run(text, run)


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """A comma is a pause between digits that are read out. Between written ones it makes a list or an amount."""
    run: list[re.Match[str]] = []
    dates = {place for date in _DATE.finditer(text) for place in range(*date.span())}
    for part in (part for part in _PART.finditer(text) if part.start() not in dates):
        gap = text[run[-1].end() : part.start()] if run else ""
        if not (_GAP.fullmatch(gap) or (part.lastindex and _PAUSE.fullmatch(gap))):
            yield run
            run = []
        run.append(part)
    yield run


def _in_run(text: str, run: Sequence[re.Match[str]]) -> Iterator[Finding]:
    """The whole run, or either end of it: a card's number may run straight on into its expiry date."""
    sizes = range(min(len(run), MOST_DIGITS), 0, -1)
    for stretches in ((run[:size] for size in sizes), (run[-size:] for size in sizes)):
        for parts in stretches:
            digits, start, end = "".join(map(_digits, parts)), parts[0].start(), parts[-1].end()
            is_whole = len(parts) == len(run)
            if FEWEST_DIGITS <= len(digits) <= MOST_DIGITS and (kind := _kind(text, start, end, digits, is_whole)):
                yield Finding(start - text.endswith(("+", "("), 0, start), end, kind)
                break


def _digits(part: re.Match[str]) -> str:
    if word := part[2] or part[3]:
        return _SPOKEN[word.lower()] * _TIMES.get((part[1] or "").lower(), 1)
    return "".join(str(unicodedata.digit(character, "X")) for character in part[0])


def _kind(text: str, start: int, end: int, digits: str, is_whole: bool) -> Kind | None:
    lead, written = text[max(0, start - LEAD) : start], text[start:end]
    if lead.endswith(tuple("$£€¥")) or _UNIT.match(text, end) or re.fullmatch(r"\d+\.\d+|\d+(?:\.\d{1,3}){3}", written):
        return None
    if ric.is_valid(digits) or (re.fullmatch(r"\d{3}-\d\d-\d{4}", written) and ssn.is_valid(digits)):
        return "id number"
    if len(digits) >= 14 and digits[0] in "23456" and luhn.is_valid(digits):
        return "card"
    cues = {cue.end(): kind for kind, pattern in _ANNOUNCED.items() for cue in pattern.finditer(lead)}
    if is_whole and cues:
        return cues[max(cues)]
    has_country = re.search(r"(?:\+|\bplus )$", lead) is not None
    return "phone" if len(digits) >= 10 and _is_phone("+" * has_country + digits) else None


def _is_phone(digits: str) -> bool:
    """In Britain, and for a Chinese landline, the leading 0 is said. Without that, most ten digits would pass."""
    for region in REGIONS:
        try:
            number = phonenumbers.parse(digits, region)
        except phonenumbers.NumberParseException:
            continue
        national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
        if phonenumbers.is_valid_number(number) and len(digits) >= sum(map(str.isdigit, national)):
            return True
    return False
