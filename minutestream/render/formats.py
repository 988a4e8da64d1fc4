"""One way in to every format."""

from typing import Literal

import orjson

from minutestream.language.text import Language
from minutestream.render.html import as_html
from minutestream.render.json import as_json
from minutestream.render.markdown import as_markdown
from minutestream.render.minutes import Minutes
from minutestream.render.page import page_of

Format = Literal["md", "json", "docx", "html"]


def render(minutes: Minutes, output_format: Format, language: Language | None = None) -> bytes:
    """`language` is that of the headings. What people said is never translated."""
    match output_format:
        case "json":
            return orjson.dumps(as_json(minutes), option=orjson.OPT_APPEND_NEWLINE)
        case "md":
            return as_markdown(page_of(minutes, language)).encode()
        case "html":
            return as_html(page_of(minutes, language)).encode()
        case "docx":
            from minutestream.render.word import as_docx  # slow to import

            return as_docx(page_of(minutes, language))
