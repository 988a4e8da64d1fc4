import pytest

from minutestream.language.asking import read_question
from minutestream.language.claims import denies, numbers_in

SPEAKERS = {"Ines Costa": "Ines Costa", "Ines Berg": "Ines Berg", "陈默": "陈默"}


@pytest.mark.parametrize(
    ("question", "listing"),
    [
        ("What was decided?", "decisions"),
        ("what are the ACTION ITEMS", "tasks"),
        ("What does Ines Costa have to do?", "tasks"),
        ("Summarize the whole meeting.", "overview"),
        ("Who attended?", "speakers"),
        ("Any open questions?", "questions"),
        ("会议决定了什么？", "decisions"),
        ("陈默有哪些待办？", "tasks"),
        ("总结一下这次会议", "overview"),
        ("What was decided about the roof?", None),
        ("Summarize the discussion on hiring.", None),
        ("谁负责仓库盘点？", None),
    ],
)
def test_a_part_of_the_minutes_is_listed_only_where_no_subject_is_named(question, listing):
    assert read_question(question, SPEAKERS).listing == listing


def test_speakers_are_taken_out_of_the_subject():
    asked = read_question("What did Ines Berg say about Ines Berg's lockers?", SPEAKERS)
    assert (asked.people, asked.words) == (("Ines Berg",), ("lockers",))
    assert len(read_question("What did Ines say?", SPEAKERS).people) == 2


@pytest.mark.parametrize(
    ("question", "leans"),
    [("And who owns it?", True), ("Why?", True), ("它什么时候完成？", True), ("What about the roof?", False)],
)
def test_a_follow_up_leans_on_the_question_before(question, leans):
    assert read_question(question, SPEAKERS).leans_on_earlier == leans


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("from ninety to fifty-eight", {90, 58}),
        ("two hundred and five thousand, or 4,200.50", {205_000, 4200.5}),
        ("the 17th, not the twenty-first", {17, 21}),
        ("between two and five, this one too", {2, 5}),
        ("花了四十万，只卖了26万，一起看一下", {400_000, 260_000}),
        ("一百零五箱，三月十七日", {105, 3, 17}),
    ],
)
def test_numbers_are_read_by_value(text, values):
    assert numbers_in(text) == values


def test_denials():
    assert all(map(denies, ["we can’t", "we dont", "Never.", "预算没批", "不修了"]))
    assert not any(map(denies, ["a notable note", "不过没问题", "挺不错"]))
