"""Token counters. Each names its version, so that a stored count can be told from one made otherwise."""

import hashlib
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from minutestream.errors import ModelError
from minutestream.language.text import count_words

MESSAGE_TOKENS = 8  # for a message's role and the marks around it

# Up to eight letters, up to three marks, or any other character. On real meetings in English, that is within a tenth
# of what a small tokenizer makes.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[!-/:-@\[-`{-~]{1,3}|[^ ]")
MARGIN = 1.1


class TokenCounter(NamedTuple):
    version: str
    is_exact: bool
    count: Callable[[str], int]


WORDS = TokenCounter("words/1", True, count_words)  # the extractive tier reads words, and has no tokenizer
ESTIMATE = TokenCounter("estimate/1", False, lambda text: math.ceil(MARGIN * len(_TOKEN.findall(text))))


def count_message(counter: TokenCounter, content: str) -> int:
    return counter.count(content) + MESSAGE_TOKENS


def load_counter(source: str) -> TokenCounter:
    """From a tokenizer.json, or from the model of that name on the hub."""
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(source) if Path(source).suffix == ".json" else Tokenizer.from_pretrained(source)
    except Exception as error:  # the library raises nothing narrower
        raise ModelError(f"the tokenizer {source} could not be loaded ({str(error)[:200]})") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    version = f"{Path(source).name}@{hashlib.sha256(tokenizer.to_str().encode()).hexdigest()[:12]}"
    return TokenCounter(version, True, lambda text: len(tokenizer.encode(text, add_special_tokens=False)))
