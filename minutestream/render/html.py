"""Minutes as one HTML file, with no script and nothing to fetch."""

import jinja2

from minutestream.render.page import Page


def as_html(page: Page) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("minutestream.render", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("minutes.html").render(page=page, labels=page.labels)
