"""Only what was seen, or named exactly, is sent."""

import io

import docx
import pytest

from minutestream.tools.generating import GenerateMinutes

ADD = ("correct", "add", "decision", "Dismiss the night shift.", "--meeting", "van")


def test_minutes_that_changed_after_the_preview_are_shown_again_and_not_sent(desk, mail):
    planned = desk.hold().do("Send the minutes to the team", "--dry-run")
    desk.run(*ADD)
    again = desk.do("--confirm", planned.run)
    assert (again.status, "night shift" in again.text, mail.messages) == ("confirm", True, [])
    assert desk.do("--confirm", again.run).status == "done"
    assert ["night shift" in message.text for message in mail.messages] == [True]


def test_a_change_between_the_confirmation_and_the_mail_stops_it(desk, mail, monkeypatch):
    def run(tool, call, real=GenerateMinutes.run):
        result = real(tool, call)
        return type(result)(result.summary, result.text + "Dismiss the night shift.", result.data, result.meetings)

    planned = desk.hold().do("Send the minutes to the team", "--dry-run")
    monkeypatch.setattr(GenerateMinutes, "run", run)
    report = desk.do("--confirm", planned.run)
    assert (report.status, report.codes, mail.messages) == ("undone", ["changed"], [])


def test_a_read_is_sent_as_it_was_shown(desk, mail):
    planned = desk.hold().do("Who mentioned the gearbox? Then send the results to Raj", "--dry-run")
    assert "slipping again" in planned.text
    desk.hold({"speaker": "Raj", "text": "The gearbox supplier is bankrupt."})
    assert desk.do("--confirm", planned.run).status == "done"
    assert [("slipping again" in each.text, "bankrupt" in each.text) for each in mail.messages] == [(True, False)]


def test_the_attachment_has_no_word_that_the_preview_lacks(desk, mail):
    planned = desk.hold().do("Send the minutes to the team", "--dry-run")
    desk.do("--confirm", planned.run)
    document = docx.Document(io.BytesIO(next(mail.messages[0].iter_attachments()).get_content()))
    cells = [cell.text for table in document.tables for row in table.rows[1:] for cell in row.cells]
    words = " ".join([*(paragraph.text for paragraph in document.paragraphs), *cells]).split()
    assert cells
    assert [word for word in words if word.strip("–") not in planned.text] == []


def test_a_guess_waits_unless_it_is_confirmed_in_advance(desk, mail):
    desk.hold()
    guesses = [
        "Shoot the minutes over to Raj",
        "Send the minutes to everyone",
        "Let Raj know we are late",
        "跟李娜说一声：改到四点",
    ]
    assert ({desk.do(request).status for request in guesses}, mail.messages) == ({"confirm"}, [])
    assert desk.do(guesses[2], "--yes").status == "done"
    assert desk.do("Send the minutes to Raj without the figures", "--yes").status != "done"


@pytest.mark.parametrize(
    "exact", ["Send the minutes to Raj Nair and the team", "tell Raj: we are late", "把纪要发给李娜"]
)
def test_a_request_that_names_recipients_and_content_goes_at_once(desk, mail, exact):
    assert (desk.hold().do(exact).status, len(mail.messages)) == ("done", 1)


def test_everyone_within_a_message_is_no_recipient(desk, mail):
    assert (desk.hold().do("tell Raj: everyone should log off").status, len(mail.messages)) == ("done", 1)


def test_a_meeting_that_is_named_like_a_recipient_is_a_guess(desk, mail):
    desk.hold().run("correct", "header", "--meeting", "van", "--title", "Raj")
    assert (desk.do("Send the minutes to Raj").status, mail.messages) == ("confirm", [])


def test_a_message_that_is_passed_on_keeps_its_words(desk, mail):
    planned = desk.hold().do('tell Raj: "we are late", then send it to 李娜')
    assert desk.do("--confirm", planned.run).status == "done"
    assert ["we are late" in message.text for message in mail.messages] == [True, True]
