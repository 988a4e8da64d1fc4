"""Take the Markdown off a transcript that was downloaded or pasted as `.md`."""

import re

_SIGNS = re.compile(r"^(?:#{1,6} |\*\*[^*\n]+\*\*)", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} +|^[-*] (?=\*\*)", re.MULTILINE)
_ANCHOR = re.compile(r" ?\{#[\w:.-]{1,80}\}$", re.MULTILINE)
_LEADING_BOLD = re.compile(r"^\*\*([^*\n]+)\*\*|^\*([^*\n]+)\* *$", re.MULTILINE)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def without_markdown(text: str) -> str:
    """Only headings, bold names and escapes go. A file with no sign of Markdown keeps its stars and backslashes."""
    if not _SIGNS.search(text):
        return text
    text = _ANCHOR.sub("", _HEADING.sub("", text))
    return _ESCAPE.sub(r"\1", _LEADING_BOLD.sub(lambda found: found[1] or found[2], text))
