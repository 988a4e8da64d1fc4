"""E-mail addresses, written or read out."""

import re
from collections.abc import Iterator

from email_validator import EmailNotValidError, validate_email

from minutestream.privacy.findings import Finding

_WRITTEN = re.compile(
    r"[A-Za-z0-9À-ɏ][\w.%+'À-ɏ-]{0,63} ?[@＠] ?[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,8}", re.ASCII
)
_DOT, _NAME = r"(?: dot | ?[点點] ?|\.)", "[a-z0-9_-]{1,40}"
_SPOKEN = re.compile(
    rf"(?<![a-z0-9])(?P<local>{_NAME}(?:(?:{_DOT}| underscore | ?下划线 ?){_NAME}){{0,3}})(?: at | ?艾特 ?)"
    rf"{_NAME}(?:{_DOT}{_NAME}){{0,3}}{_DOT}(?:com|org|net|edu|gov|io|cn|uk|de|fr|ca|au|co)(?![a-z])",
    re.IGNORECASE,
)
# "Have a look at example.com" names a site.
_BEFORE_A_SITE = frozenset(
    "look looked looking it is are was were up live us me them hosted available site page".split()
)


def addresses_in(text: str) -> Iterator[Finding]:
    for found in _WRITTEN.finditer(text) if "@" in text or "＠" in text else ():
        if _is_valid(found[0].replace(" ", "").replace("＠", "@")):
            yield Finding(*found.span(), "email")
    for found in _SPOKEN.finditer(text) if " at " in text.lower() or "艾特" in text else ():
        if found["local"].lower() not in _BEFORE_A_SITE:
            yield Finding(*found.span(), "email")


def _is_valid(address: str) -> bool:
    try:
        validate_email(address, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return False
    return True
