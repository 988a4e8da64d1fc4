import datetime as dt
import html
import io
import json
import re
from dataclasses import replace

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from minutestream.render.formats import render
from minutestream.render.minutes import Minutes
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    QuestionRecorded,
    TopicSummarised,
    UtteranceRecorded,
)

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LINE = "utterance:m/7"
HOSTILE = '<script>alert(1)</script> | **x** [a](http://b) ![c](d) `e` &amp; {{ 7*7 }} \\ <a@b.c> "q" ~~s~~ #'


def minutes_with(text, *, start=62.0, status="standing"):
    return Minutes(
        meeting="m",
        title=text,
        date=dt.date(2026, 3, 3),
        language="en",
        is_live=False,
        seconds=start,
        speakers=(text,),
        topics=(
            TopicSummarised(
                "T1", 1, "closed", text, text, LINE, LINE, start, start, (text,), (text,), "neutral", (LINE,)
            ),
        ),
        open_topic=None,
        decisions=(DecisionRecorded("D1", 1, text, status, text, start, (LINE,)),),
        actions=(ActionRecorded("A1", 1, text, text, dt.date(2026, 3, 6), text, text, start, (LINE,)),),
        questions=(QuestionRecorded("Q1", 1, text, text, start, (LINE,)),),
        utterances={LINE: UtteranceRecorded("7", 0, text, text, start, None, ("7",), False)},
    )


def tags_and_text(markup):
    return re.findall(r"<(/?\w+)", markup), html.unescape(re.sub(r"<[^>]*>", "", markup))


def as_shown(text, output_format):
    written = render(minutes_with(text), output_format).decode()
    return tags_and_text(MARKDOWN.render(written) if output_format == "md" else written)


@pytest.mark.parametrize("output_format", ["md", "html"])
@given(
    st.just(HOSTILE) | st.lists(st.sampled_from([*"<>&*_`[]()!#|\\~-+=.1a ", "amp;", "b@c.d"]), min_size=1).map("".join)
)
def test_speech_never_becomes_markup(output_format, text):
    text = " ".join(text.split()) or "x"
    tags, shown = as_shown("SPEECH", output_format)
    assert as_shown(text, output_format) == (tags, shown.replace("SPEECH", text))


def test_markdown_has_decisions_and_tasks_first_each_with_who_and_when():
    written = render(minutes_with("Ana"), "md").decode()
    assert re.findall("^## (.*)", written, re.MULTILINE) == ["Decisions", "Action items", "Open questions", "Topics"]
    assert "1. Ana (Ana, 1:02)" in written
    assert "| Ana | Ana | 2026-03-06 (Ana) | Ana, 1:02 |" in written


def test_without_times_an_item_names_its_line():
    assert "(Ana, line 7)" in render(minutes_with("Ana", start=None), "md").decode()


def test_a_reversed_decision_is_struck_out():
    assert "~~Ana~~ (Ana, 1:02; reversed later)" in render(minutes_with("Ana", status="superseded"), "md").decode()


def test_a_replaced_decision_names_its_successor_by_its_number_on_the_page():
    minutes = minutes_with("Ana", status="superseded")
    (first,) = minutes.decisions
    decisions = (replace(first, replaced_by="D7"), replace(first, id="D7", status="standing"))
    assert "1:02; replaced by decision 2)" in render(replace(minutes, decisions=decisions), "md").decode()


def test_headings_follow_the_language_asked_for():
    assert re.findall("^## (.*)", render(minutes_with("Ana"), "md", "zh").decode(), re.MULTILINE) == [
        "决定",
        "待办事项",
        "待解决的问题",
        "议题",
    ]


def test_docx_holds_the_same_text():
    document = docx.Document(io.BytesIO(render(minutes_with(HOSTILE), "docx")))
    assert [p.text for p in document.paragraphs if p.style.name == "Heading 1"] == [
        "Decisions",
        "Action items",
        "Open questions",
        "Topics",
    ]
    assert document.paragraphs[0].text == HOSTILE
    assert [cell.text for cell in document.tables[0].rows[1].cells][:2] == [HOSTILE, HOSTILE]


def test_json_cites_utterances_and_quotes_them():
    written = json.loads(render(minutes_with("Ana"), "json"))
    assert written["actions"][0]["due"] == "2026-03-06"
    assert written["topics"][0]["first"] == written["decisions"][0]["evidence"][0] == "utterance:m/7"
    assert written["quotes"] == {"utterance:m/7": {"speaker": "Ana", "start": 62.0, "text": "Ana"}}
