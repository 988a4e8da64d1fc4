import datetime as dt

import pytest

from minutestream.schemas.inputs import MeetingDescribed
from tests.transcripts.reading import SAMPLES, header, notes, said, timed

CHATS = [
    "10:02:11 From Lena Voss to Everyone:\n\tCan anyone hear me?\n"
    "10:02:40 From Tom to Everyone:\n\tYes: loud and clear.\n\n",
    "[10:02 AM] Lena Voss\nHere is the link to the deck for today.\n[10:03 AM] Tom\nthanks\n\n",
]


@pytest.mark.parametrize("top", [*CHATS, "Weekly sync\n\n", "Weekly sync\nDate: 3 March 2026\nAttendees: A, B\n\n"])
@pytest.mark.parametrize(
    "name", ["en_otter.txt", "en_teams_old_pasted.txt", "en_zoom_saved_captions.txt", "en_plain.txt", "zh_tencent.txt"]
)
def test_chat_or_a_title_on_top_is_not_speech(top, name):
    text = (SAMPLES / name).read_text("utf-8-sig")
    assert timed(top + text) == timed(text)
    assert bool(notes(top + text)) == (top in CHATS)


@pytest.mark.parametrize("date", ["2026-03-13", "13/03/2026", "3/13/26", "Friday, March 13th, 2026", "2026年3月13日"])
def test_the_title_and_date_are_taken_from_the_top(date):
    assert header(f"Budget review\n{date}\n\nAna: Hello.\nBo: Hi.") == MeetingDescribed(
        "Budget review", dt.date(2026, 3, 13)
    )


def test_an_ambiguous_date_is_reported_and_not_guessed():
    text = "Date: 03/04/2026\nAna: Hello.\nBo: Hi."
    assert header(text) is None
    assert "2026-03-04 or 2026-04-03" in notes(text)[0]


def test_prose_before_a_colon_is_not_a_speaker():
    text = (
        "Ana: Two points.\nNote: it is late.\nThe thing is this: we wait until\n6:30 on Monday.\n"
        "Bo: See https://a.example\nAna: Ok."
    )
    assert said(text) == [
        ("Ana", "Two points. Note: it is late. The thing is this: we wait until 6:30 on Monday."),
        ("Bo", "See https://a.example"),
        ("Ana", "Ok."),
    ]


def test_names_are_free_text():
    names = ["ana m", "Room 2 (HQ)", "O'Neill, Tariq [he/him]", "jsmith", "Ana's iPad", "王芳-发言人1", "Head of Sales"]
    assert said("\n".join(f"{name}: Hello." for name in names)) == [(name, "Hello.") for name in names]


def test_an_opening_turn_without_a_name_is_kept():
    assert said("so that is where we stand on the budget.\nAna: Thanks.\nBo: Yes.")[0] == (
        None,
        "so that is where we stand on the budget.",
    )


@pytest.mark.parametrize(
    "layout",
    [
        "[{t}] {n}: {s}",
        "{t} {n}: {s}",
        "{n} ({t}): {s}",
        "{n}（{t}）：\n{s}",
        "{n}  {t}\n{s}\n",
        "**{n}** {t}\n\n{s}\n",
    ],
)
def test_a_time_may_stand_before_or_after_the_name(layout):
    turns = [("Ana", "Hello.", "00:00:03"), ("Bo Li", "We close at 6:30", "01:02:03"), ("Ana", "Good.", "01:02:09")]
    text = "\n".join(layout.format(n=name, s=speech, t=time) for name, speech, time in turns)
    assert timed(text) == [("Ana", "Hello.", 3), ("Bo Li", "We close at 6:30", 3723), ("Ana", "Good.", 3729)]


def test_otter_with_a_keyword_list_and_a_bare_time():
    text = (
        "Sync\nSUMMARY KEYWORDS\nroof, fair\nSPEAKERS\nAna, Bo\n\nAna  0:03\nHello.\n\n0:09\nWho?\n\nBo  1:00:01\nMe.\n"
    )
    assert timed(text) == [("Ana", "Hello.", 3), (None, "Who?", 9), ("Bo", "Me.", 3601)]
    assert notes(text) == []


def test_the_teams_pane_with_its_stray_lines():
    text = (
        "AL\n\nAna Lind\n0 minutes 3 seconds0:03\nAna Lind 0 minutes 3 seconds\nHello.\nAna Lind 1 minute\nIt takes\n"
        "1:11\n1 minute 11 seconds\nOK.\nBO\n\nBo Ode\n1 hour 1 second1:00:01\n"
        "Bo Ode 1 hour 1 second\nI need 5 minutes\n"
    )
    assert timed(text) == [
        ("Ana Lind", "Hello.", 3),
        ("Ana Lind", "It takes", 60),
        (None, "OK.", 71),
        ("Bo Ode", "I need 5 minutes", 3601),
    ]


def test_zooms_time_of_day_runs_past_midnight():
    assert timed("[Ana] 23:59:58\nLate.\n\n[Bo] 00:00:03\nEarly.") == [("Ana", "Late.", 0), ("Bo", "Early.", 5)]


def test_times_without_names():
    assert timed("14:00:01 Hello.\n14:00:05 Welcome.") == [(None, "Hello.", 0), (None, "Welcome.", 4)]


def test_a_closing_ai_notice_is_not_speech():
    assert said("王芳(00:03): 开始吧。\n李雷(00:09): 好。\n（注：以上内容由 AI 生成，仅供参考）")[-1] == (
        "李雷",
        "好。",
    )
