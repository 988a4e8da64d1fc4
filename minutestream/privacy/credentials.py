"""Keys and tokens that have a known shape, and passwords that are announced as such."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from minutestream.privacy.findings import Finding

SEARCHED = 400  # characters of one word; some of the library's patterns take quadratic time

_PLUGINS = """
    aws azure_storage_key basic_auth discord github_token gitlab_token jwt mailchimp npm openai pypi_token sendgrid
    slack square_oauth stripe telegram_token twilio
""".split()
_LONG_WORD = re.compile(r"[!-~]{16,}(?<![.,;!?)\"'])")
_BEARER = re.compile(r"\bsk-[\w-]{20}|\bgithub_pat_\w{20}|\bAIza[\w-]{35}|\b[rs]k_test_\w{16}", re.ASCII)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]{0,40}-----|$)", re.DOTALL)
_ANNOUNCED = re.compile(
    r"(?:(?<![a-z])(?:pass(?:word|code|phrase)|pwd|pin(?: code| number)?|(?:api|access|secret)[ _]?key|token|secret|"
    r"(?:verification|security|door|alarm|access) code|cvv)(?: (?:for|to|on) [\w' -]{1,40}?)?"
    r"(?:(?: is| was|'s)(?: now| still| just)?[:,]? | (?:changed |set |reset )?to |[\"']? ?[:=] ?)"
    r"|\bbearer |(?:密[码碼钥鑰]|口令|[验驗][证證][码碼])"
    r"(?:就?是|还是|[为為]|改[成为為了]+|[设設]置?[成为為])?[:：]? ?)"
    r"(?P<value>[\"“'][^\"”']{3,60}[\"”']|\d(?:[ -]\d){3,}|[!-~]{3,}(?<![.,;?)\"'])|[零幺一二三四五六七八九]{4,})",
    re.IGNORECASE,
)
_READ_OUT = re.compile(r"(?:(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b[ ,-]{0,2}){4,}(?<![ ,-])", re.I)
_PLAIN_WORD = re.compile(r"[A-Za-z]?[a-z]+(?:[-'][a-z]+)*!?|[A-Z]+|\[.*")


def credentials_in(text: str) -> Iterator[Finding]:
    yield from (Finding(*found.span(), "credential") for found in _PRIVATE_KEY.finditer(text))
    for word in _LONG_WORD.finditer(text):
        if not word[0].isalpha() or word[0].isupper():
            yield from [Finding(*word.span(), "credential")] * any(p.search(word[0][:SEARCHED]) for p in _shapes())
    for found in _ANNOUNCED.finditer(text):
        if digits := _READ_OUT.match(text, found.start("value")):
            yield Finding(*digits.span(), "credential")
        elif not _PLAIN_WORD.fullmatch(found["value"]):  # as in "the password is expired"
            yield Finding(*found.span("value"), "credential")


@cache
def _shapes() -> list[re.Pattern[str]]:
    """Only the patterns of detect-secrets are used. Its scanner would send what it finds out to be verified."""
    modules = (import_module(f"detect_secrets.plugins.{name}") for name in _PLUGINS)
    plugins = (plugin for module in modules for name, plugin in vars(module).items() if name.endswith("Detector"))
    return [_BEARER, *(shape for plugin in plugins if not plugin.__abstractmethods__ for shape in plugin.denylist)]
