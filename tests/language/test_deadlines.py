import datetime as dt

import pytest

from minutestream.language.deadlines import deadline_around, find_deadline, resolve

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
        ("下周周三给你", "下周周三", "2026-03-11"),
        ("二季度末完成", "二季度末", "2026-06-30"),
        ("明年年底完成", "明年年底", "2027-12-31"),
        ("Book it by the first Monday of April.", "by the first Monday of April", "2026-04-06"),
        ("the last Friday in May", "the last Friday in May", "2026-05-29"),
        ("by Thursday of the week after next", "by Thursday of the week after next", "2026-03-19"),
        ("Draft it after Friday.", "after Friday", None),
        ("Call two days before Friday.", "two days before Friday", None),
        ("by the second Monday of next month", "by the second Monday of next month", None),
        ("by Friday in two weeks", "by Friday in two weeks", None),
        ("the following Monday", "the following Monday", None),
        ("by Thursday or Friday", "by Thursday or Friday", None),
        ("the week of March 16", "the week of March 16", None),
        ("early next month", "early next month", None),
        ("not before Monday", "not before Monday", None),
        ("周五以后再发", "周五以后", None),
        ("下个月第一个周一交", "下个月第一个周一", None),
        ("明年三月底上线", "明年三月底", None),
        ("下个月中旬交", "下个月中旬", None),
        ("周五前两天给你", "周五前两天", None),
        ("周三或者周四", "周三或者周四", None),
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


@pytest.mark.parametrize("words", ["Friday afternoon at the latest", "on Friday by 5 pm", "最晚周五下午三点前"])
def test_a_time_of_day_leaves_the_day(words):
    assert resolve(words, TUESDAY) == dt.date(2026, 3, 6)


def test_one_of_a_list_of_dates_is_no_deadline():
    assert deadline_around("", "6月9日", "跟6月6日这两场会议的记录会公开") is None
    assert deadline_around("", "6月9日", "跟供应商签约") == "6月9日"
