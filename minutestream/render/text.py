"""Minutes as plain text, for a mail or a chat."""

from collections.abc import Iterator

from minutestream.render.page import NOT_SAID, Page


def as_text(page: Page) -> str:
    return "\n\n".join("\n".join(filter(None, block)) for block in _blocks(page)) + "\n"


def _blocks(page: Page) -> Iterator[list[str]]:
    labels = page.labels
    yield [page.title, *page.facts]
    if page.overview:
        yield [page.overview]
    if page.verdicts:
        yield [labels.service, *(f"- {verdict}" for verdict in page.verdicts)]
    decisions = [f"{n}. {labels.aside.format(d.text, d.source)}" for n, d in enumerate(page.decisions, 1)]
    yield [labels.decisions, *(decisions or [page.no_decisions])]
    actions = []
    for text, *facts in (action.cells for action in page.actions):
        said = (
            f"{name}{labels.colon}{fact}"
            for name, fact in zip(labels.columns[1:], facts, strict=True)
            if fact != NOT_SAID
        )
        actions.append(" · ".join([f"- {text}", *said]))
    yield [labels.actions, *(actions or [page.no_actions])]
    if page.questions:
        yield [labels.questions, *(f"- {labels.aside.format(q.text, q.source)}" for q in page.questions)]
    topics = ([topic.heading, topic.summary, *(f"- {point}" for point in topic.points)] for topic in page.topics)
    yield [labels.topics, *(line for lines in topics for line in lines)]
