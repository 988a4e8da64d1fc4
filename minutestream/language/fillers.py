"""Remove what a minute-taker would not write down: hesitations, stutters and noise marks."""

import re

from minutestream.language.text import HAN, tokens

_NOISE = re.compile(
    r"\{[a-z]+\}|[\[(](?:music|applause|laugh\w*|inaudible|crosstalk|noise|silence|音乐|掌声|笑声?)[\])]", re.IGNORECASE
)
_TIME_STAMP = re.compile(r"[`\[(]\d{1,2}:\d\d(?::\d\d)?[`\])](?: [—–-](?= ))?")
# "mm" after a number is a unit, and "uh-huh" and "mm-hmm" mean yes.
_HESITATION = re.compile(r"(?<![\w'-])(?<!\d )(?:[Uu]+[mh]+|[Ee]rm?|[Mm]m+|[Hh]mm*|[Aa]h|[Ee]h)(?![\w'-]) ?,?")
_HAN_HESITATION = re.compile(rf"呃+[，、]?|(?<![{HAN}])(?:嗯+|啊|哎|唉|那个|这个|就是说?)[，、]")
_SPELLED_OUT = re.compile(r"\b(?:[A-Z]_){2,}")
_STUTTER = re.compile(
    r"\b(?!(?:had|twenty|thirty|fifty|one|two|three|four|five|six|seven|eight|nine|zero|oh)\b)"
    r"([a-z']{1,20}(?: [a-z']{1,20}){0,2})(?:,? \1(?![\w'-]))+",
    re.IGNORECASE,
)
_SHORT_WORDS = frozenset("a i am an as at be by do go he if in is it me my no of oh ok on or so to up us we".split())
_FALSE_START = re.compile(
    r"(?<![\w'’.-])(?<!\d )(?<![Pp]lan )(?<![Oo]ption )([A-Za-z][a-z]?) (?=(?:[a-z]{1,2} )?(?i:\1)[a-z]{2})"
)
_RESTARTED = re.compile(r"\b(i|we|you|it|they|that)(?:'(?:s|re|ll|m|ve))? (?=\1'[a-z])", re.IGNORECASE)
_HAN_STUTTER = re.compile(r"(我们|你们|他们|这个|那个|就是|然后|因为|所以|其实|我|你|他|这)\1+")


def without_noise_marks(text: str) -> str:
    return " ".join(_NOISE.sub(" ", text).split())


def blank_noise_marks(text: str) -> str:
    """Spaces take their place and that of time stamps, so that every word stays where it was."""
    return _TIME_STAMP.sub(_blank, _NOISE.sub(_blank, text))


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def tidy(text: str) -> str:
    """The same words in the same order, less the fillers. A lone "mm" stays, since it may be a yes."""
    spoken = without_noise_marks(text)
    fluent = _HAN_HESITATION.sub("", _HESITATION.sub(" ", spoken))
    text = " ".join((fluent if tokens(fluent) else spoken).split())
    text = _SPELLED_OUT.sub(lambda letters: letters[0].replace("_", ""), text)
    text = re.sub(r" ([,.;:!?])(?!\w)", r"\1", text)
    text = re.sub(r",(?=[,.!?])|(?<=[.!?]),|^[,.，。 ]+(?!\d)", "", text)
    return _HAN_STUTTER.sub(r"\1", _STUTTER.sub(r"\1", text))


def without_false_starts(text: str) -> str:
    """For a line of minutes: "the sh shared folder" loses its "sh", and "plan b" keeps its "b"."""
    shorter = _FALSE_START.sub(lambda found: found[0] if found[1].lower() in _SHORT_WORDS else "", text)
    return _STUTTER.sub(r"\1", _RESTARTED.sub("", shorter))
