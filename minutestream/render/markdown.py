"""Minutes as Markdown that also reads well unrendered: only what could become markup is escaped."""

import re
from collections.abc import Iterable, Iterator

from minutestream.render.page import Page

_INLINE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|#(?=#*$)")
_BLOCK_START = re.compile(r"^(\d+)(?=[.)](?: |$))|^(?=[-+>#=])")


def as_markdown(page: Page) -> str:
    return "\n\n".join(_blocks(page)) + "\n"


def escaped(text: str) -> str:
    # Entities, because not every Markdown dialect honours a backslash before "<" or "&".
    text = re.sub(r"<(?![\s\d=])|<(?=\S*@)", "&lt;", re.sub(r"&(?=#?\w+;)", "&amp;", " ".join(text.split())))
    return _INLINE.sub(r"\\\g<0>", text)


def _paragraph(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\", escaped(text))


def _blocks(page: Page) -> Iterator[str]:
    labels = page.labels
    yield f"# {escaped(page.title)}"
    if page.facts:
        yield "\n".join(f"- {escaped(fact)}" for fact in page.facts)
    if page.overview:
        yield _paragraph(page.overview)

    if page.verdicts:
        yield f"## {labels.service}"
        yield "\n".join(f"- {escaped(verdict)}" for verdict in page.verdicts)

    yield f"## {labels.decisions}"
    lines = [
        labels.aside.format(f"~~{escaped(d.text)}~~" if d.is_superseded else _paragraph(d.text), escaped(d.source))
        for d in page.decisions
    ]
    yield "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1)) or page.no_decisions

    yield f"## {labels.actions}"
    rows = [_row(map(escaped, action.cells)) for action in page.actions]
    yield "\n".join([_row(labels.columns), _row(["---"] * 4), *rows]) if rows else page.no_actions

    if page.questions:
        yield f"## {labels.questions}"
        yield "\n".join(f"- {labels.aside.format(_paragraph(q.text), escaped(q.source))}" for q in page.questions)

    yield f"## {labels.topics}"
    for topic in page.topics:
        yield f"### {escaped(topic.heading)}"
        if topic.summary:
            yield _paragraph(topic.summary)
        if topic.points:
            yield "\n".join(f"- {_paragraph(point)}" for point in topic.points)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
