import datetime as dt

import pytest

from minutestream.language.deadlines import find_deadline, resolve

TUESDAY = dt.date(2026, 3, 3)


@pytest.mark.parametrize(
    ("said", "words", "day"),
    [
        ("I'll send it by Friday.", "by Friday", "2026-03-06"),
        ("by tuesday at the latest", "by tuesday", "2026-03-10"),
        ("Next Wednesday is fine.", "Next Wednesday", "2026-03-11"),
        ("a week on Friday", "a week on Friday", "2026-03-13"),
        ("Done by Tuesday, March 10.", "by Tuesday, March 10", "2026-03-10"),
        ("before the 2nd of January", "before the 2nd of January", "2027-01-02"),
        ("by the twenty-first, then", "by the twenty-first", "2026-03-21"),
        ("by the second", "by the second", "2026-04-02"),
        ("by end of month", "by end of month", "2026-03-31"),
        ("by the end of next week", "by the end of next week", "2026-03-13"),
        ("by the end of the quarter", "by the end of the quarter", "2026-03-31"),
        ("in ten days", "in ten days", "2026-03-13"),
        ("within five working days", "within five working days", "2026-03-10"),
        ("by end of day tomorrow", "by end of day tomorrow", "2026-03-04"),
        ("by three o'clock", "by three o'clock", "2026-03-03"),
        ("Move it by tomorrow, for the show on Monday.", "by tomorrow", "2026-03-04"),
        ("before the audit", "before the audit", None),
        ("by February 30, 2026", "by February 30, 2026", None),
        ("下周三之前给你", "下周三之前", "2026-03-11"),
        ("我在3月6日周五之前发给你", "3月6日周五之前", "2026-03-06"),
        ("月底前出完", "月底前", "2026-03-31"),
        ("下个月十五号交", "下个月十五号", "2026-04-15"),
        ("二十一号之前", "二十一号之前", "2026-03-21"),
        ("后天下班前", "后天下班前", "2026-03-05"),
        ("两周内", "两周内", "2026-03-17"),
        ("下禮拜一以前", "下禮拜一以前", "2026-03-09"),
        ("我马上周五之前补上", "周五之前", "2026-03-06"),
    ],
)
def test_a_deadline_resolves_against_the_meetings_date(said, words, day):
    assert find_deadline(said).words == words
    assert resolve(words, TUESDAY) == (dt.date.fromisoformat(day) if day else None)


@pytest.mark.parametrize(
    "said",
    [
        "It broke last Friday.",
        "We meet every Monday.",
        "Fix Friday's build.",
        "Take the first floor.",
        "上周五坏的",
        "去三号仓库",
    ],
)
def test_not_every_day_is_a_deadline(said):
    assert find_deadline(said) is None
