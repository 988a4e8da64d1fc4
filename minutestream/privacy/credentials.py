"""Keys and tokens that have a known shape, and whatever is announced as a password or the like."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import takewhile

from minutestream.language.vocabulary import FUNCTION_WORDS
from minutestream.privacy.findings import Finding

SEARCHED = 400  # characters of one word; some of the library's patterns take quadratic time
PASSPHRASE_WORDS = 4

_PLUGINS = """
    aws azure_storage_key basic_auth discord github_token gitlab_token jwt mailchimp npm openai pypi_token sendgrid
    slack square_oauth stripe telegram_token twilio
""".split()
_LONG_WORD = re.compile(r"[!-~]{16,}(?<![.,;!?)\"'])")
_BEARER = re.compile(r"\bsk-[\w-]{20}|\bgithub_pat_\w{20}|\bAIza[\w-]{35}|\b[rs]k_test_\w{16}", re.ASCII)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]{0,40}-----|$)", re.DOTALL)
_NAMED = (
    r"pass(?:word|code|phrase)|passwd|pwd|pin(?: code| number)?|cvv|(?:api|access|secret|license|recovery)[ _]?key"
    r"|(?:verification|security|door|alarm|access|gate|safe|unlock|recovery|one-time) code"
    r"|(?:api|access|auth|bot|client|refresh|session|shared|signing|webhook)[ _](?:token|secret)"
)
_FILLERS = r"(?:(?:now|still|just|simply|actually|currently|literally|like|u[hm]+|erm?|it'?s|it is|the word)[:,]? )*"
_ANNOUNCED = re.compile(
    rf"(?<![a-z])(?:{_NAMED}|(?P<vague>token|secret))(?: (?:for|to|on|of|that|which|we|i|you|they) [\w' -]{{1,40}}?)?"
    r"(?:(?:(?:,? (?:is|was|will be|would be|should be|stays|remains)|'s)[:,]? |\? (?=it'?s |it is ))"
    r"(?:(?:changed|set|reset) to )?| (?:has been )?(?:changed|set|reset) to |(?P<to> to )|(?P<sign>[\"']? ?[:=] ?))"
    rf"{_FILLERS}|\b(?P<bearer>bearer) "
    r"|(?:密[码碼钥鑰]|口令|[验驗][证證][码碼])"
    r"(?P<is>(?:[就还還]|[现現]在)?[是为為]|(?:改|[换換]|[设設]置?)[成为為了]+)?(?P<colon>[:：])?[，,]? ?",
    re.IGNORECASE,
)
_ANNOUNCED_AFTER = re.compile(
    rf"(?<![!-~])(?P<value>[!-~]{{3,60}}) is (?:the|my|our|your) (?:[\w-]+ ){{0,2}}(?:{_NAMED})\b"
    r"(?! (?:field|policy|manager))",
    re.IGNORECASE,
)
_CHANGES = re.compile(r"\b(?:chang|(?:re)?set|updat|switch)\w* (?:[\w'-]+ ){0,4}$", re.IGNORECASE)
_VALUE = re.compile(
    r"[\"“'「][^\"”'」]{3,60}[\"”'」]|\d(?:[ -]\d){3,}|[!-~]{3,}(?<![.,;?)\"'])|[零幺一二三四五六七八九]{4,}"
)
_WORDS = re.compile(r"[^\s.,;?!，。；？！]+(?: [^\s.,;?!，。；？！]+){0,7}")
# These say something about a secret, and are not it.
_ABOUT_IT = frozenset(
    """
    expired expiring wrong incorrect invalid valid correct required needed missing lost forgotten unknown changed
    changing reset resetting rotated revoked stored saved kept written sent shared leaked compromised hashed encrypted
    weak strong long short same different new old empty blank case-sensitive optional secret confidential private fine
    working broken locked protected set generated used somewhere already always never too going getting being
    """.split()
)
_ABOUT_IT_HAN = re.compile(
    r"什[么麼]|啥|多少|哪|[谁誰]|不|[没沒]|[对對错錯]|否|[过過]期|一[样樣]|[这這那]|[我你他她].*[的吗嗎]$|[在由用给給]|了|的"
)
_READ_OUT = re.compile(
    r"(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|[a-z]|\d+)\b[ ,-]{0,2}){4,}(?<![ ,-])", re.IGNORECASE
)
_NEXT_CLAUSE = frozenset("and but so or on for if then when which that because until unless now by with".split())
_PLAIN_WORD = re.compile(r"[A-Za-z]?[a-z]+(?:[-'][a-z]+)*!?|[A-Z]+|\[.*")


def credentials_in(text: str) -> Iterator[Finding]:
    yield from (Finding(*found.span(), "credential") for found in _PRIVATE_KEY.finditer(text))
    for word in _LONG_WORD.finditer(text):
        if not word[0].isalpha() or word[0].isupper():
            yield from [Finding(*word.span(), "credential")] * any(p.search(word[0][:SEARCHED]) for p in _shapes())
    for found in _ANNOUNCED.finditer(text):
        if end := _end_of_secret(text, found):
            yield Finding(found.end(), end, "credential")
    for found in _ANNOUNCED_AFTER.finditer(text):
        if _may_be_secret(found["value"]):
            yield Finding(*found.span("value"), "credential")


def _end_of_secret(text: str, announced: re.Match[str]) -> int | None:
    """Plain words count where the announcement is plain too. "The secret is patience" announces none."""
    start = announced.end()
    if digits := _READ_OUT.match(text, start):
        return digits.end()
    if (value := _VALUE.match(text, start)) and not _PLAIN_WORD.fullmatch(value[0]):
        return value.end()
    if announced[0][0].isascii():
        is_changed = _CHANGES.search(text[max(0, announced.start() - 80) : announced.start()]) is not None
        is_plain = not (announced["bearer"] or (announced["vague"] and not announced["sign"]))
        is_plain &= is_changed or not announced["to"]  # "the password to get in"
    else:
        is_plain = bool(announced["is"] or announced["colon"])
    if not (is_plain and (words := _WORDS.match(text, start))):
        return None
    said = words[0].split(" ")
    # "Correct horse battery staple" is a passphrase, though its first word alone would not be one.
    phrase = list(takewhile(lambda word: word.lower() not in FUNCTION_WORDS, said))
    is_secret = bool(phrase) and (_may_be_secret(phrase[0]) or len(phrase) >= PASSPHRASE_WORDS)
    clause = takewhile(lambda word: word.lower() not in _NEXT_CLAUSE, said[1:])  # "welcome to Paris" is one too
    return start + len(" ".join([said[0], *clause])) if is_secret and not phrase[0].startswith("[") else None


def _may_be_secret(word: str) -> bool:
    word = word.lower()
    return not (word in FUNCTION_WORDS or word in _ABOUT_IT or word.startswith("[") or _ABOUT_IT_HAN.match(word))


@cache
def _shapes() -> list[re.Pattern[str]]:
    """Only the patterns of detect-secrets are used. Its scanner would send what it finds out to be verified."""
    modules = (import_module(f"detect_secrets.plugins.{name}") for name in _PLUGINS)
    plugins = (plugin for module in modules for name, plugin in vars(module).items() if name.endswith("Detector"))
    return [_BEARER, *(shape for plugin in plugins if not plugin.__abstractmethods__ for shape in plugin.denylist)]
