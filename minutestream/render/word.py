"""Minutes as a Word document."""

import datetime as dt
import io
from collections.abc import Sequence

import docx
from docx.document import Document
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from minutestream.render.page import Line, Page

_COLUMN_WIDTHS = (Cm(8.2), Cm(2.8), Cm(3.2), Cm(2.8))
_QUIET = RGBColor(0x59, 0x63, 0x6E)


def as_docx(page: Page) -> bytes:
    document, labels = _blank(page), page.labels
    document.add_heading(page.title, 0)
    _add_quietly(document.add_paragraph(), " · ".join(page.facts))
    if page.overview:
        document.add_paragraph(page.overview)

    if page.verdicts:
        document.add_heading(labels.service, 1)
    for verdict in page.verdicts:
        document.add_paragraph(verdict, style="List Bullet")

    document.add_heading(labels.decisions, 1)
    _add_list(document, page, page.decisions, "List Number")
    if not page.decisions:
        document.add_paragraph(page.no_decisions)

    document.add_heading(labels.actions, 1)
    if page.actions:
        _add_table(document, page)
    else:
        document.add_paragraph(page.no_actions)

    if page.questions:
        document.add_heading(labels.questions, 1)
        _add_list(document, page, page.questions, "List Bullet")

    document.add_heading(labels.topics, 1)
    for topic in page.topics:
        document.add_heading(topic.heading, 2)
        if topic.summary:
            document.add_paragraph(topic.summary)
        for point in topic.points:
            document.add_paragraph(point, style="List Bullet")

    document.save(file := io.BytesIO())
    return file.getvalue()


def _blank(page: Page) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = page.title, "minutestream", ""
    properties.created = properties.modified = dt.datetime.now(dt.UTC)
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2)
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].paragraph_format.space_after = Pt(4)
    # python-docx's template would show Chinese in a Japanese font.
    for setting in document.settings.element.findall(qn("w:themeFontLang")):
        setting.set(qn("w:eastAsia"), "zh-CN")
    return document


def _add_list(document: Document, page: Page, lines: Sequence[Line], style: str) -> None:
    for line in lines:
        paragraph = document.add_paragraph(style=style)
        paragraph.add_run(line.text).font.strike = line.is_superseded
        _add_quietly(paragraph, page.labels.aside.format("", line.source))


def _add_table(document: Document, page: Page) -> None:
    table = document.add_table(0, len(_COLUMN_WIDTHS), style="Light List Accent 1")
    table.autofit = False
    for column, width in zip(table.columns, _COLUMN_WIDTHS, strict=True):
        column.width = width
    for number, texts in enumerate([page.labels.columns, *(action.cells for action in page.actions)]):
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            cell.paragraphs[0].add_run(text).bold = number == 0


def _add_quietly(paragraph: Paragraph, text: str) -> None:
    font = paragraph.add_run(text).font
    font.size, font.color.rgb = Pt(9), _QUIET
