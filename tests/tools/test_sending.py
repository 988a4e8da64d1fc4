"""Mail and chats, from the command line to real receivers."""

import base64
import hashlib
import hmac
import io
import ssl
from pathlib import Path

import docx
import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from standardwebhooks import Webhook

from tests.builders import CHINESE, ENGLISH, write
from tests.tools.desk import SECRET
from tests.tools.receivers import HANG_UP, Mailbox


def test_minutes_are_mailed_once_and_again_when_corrected(desk, mail):
    first = desk.hold().do("Send the minutes to the team")
    (message,) = mail.messages
    assert (first.status, first.exit, first.states) == ("done", 0, ["SUCCESS", "SUCCESS"])
    assert (message.recipients, message["Subject"]) == (
        ["ola@example.com", "raj@example.com"],
        "Minutes: Van 2026-03-03",
    )
    assert message["Reply-To"] == "Ola Berg <ola@example.com>"
    assert "Owner: Raj · Due: 2026-03-06" in message.text
    (attached,) = message.iter_attachments()
    assert attached.get_filename() == "Van.docx"
    assert docx.Document(io.BytesIO(attached.get_content())).tables[0].cell(1, 1).text == "Raj"

    again = desk.do("please email Raj and Ola the notes", "--yes")
    assert [call["repeats"] for call in again.calls] == [call["call"] for call in first.calls]
    assert len(mail.messages) == 1

    desk.run("correct", "edit", "--meeting", "van", "A1", "--owner", "Ola")
    assert desk.do("Send the minutes to the team").status == "done"
    assert ["Owner: Ola" in message.text for message in mail.messages] == [False, True]


def test_a_dry_run_shows_plan_recipients_and_content_and_can_be_confirmed(desk, mail, hooks):
    shown = desk.hold().run("do", 'Send the minutes to the team and #slack with a note "Please check"', "--dry-run")
    assert shown.returncode == 0
    for part in (
        "2. send_notification (after 1): to Ola Berg, Raj Nair, with Van.docx",
        "Raj Nair <raj@example.com>",
        "Please check",
        "gearbox",
        "to #slack",
    ):
        assert part in shown.stdout
    assert (mail.messages, hooks.requests, list(Path("home").rglob("*.docx"))) == ([], [], [])
    assert desk.sql("SELECT count() FROM execution_traces") == [[0]]

    assert desk.do("--confirm", shown.stdout.split()[-1]).states == ["SUCCESS"] * 3
    assert mail.messages[0].text.startswith("Please check")
    assert "would not be repeated" in desk.do('Send the minutes to #slack with a note "Please check"', "--dry-run").text


def test_questions_back_are_answered_one_after_another(desk, mail):
    unknown = desk.hold().do("Send the minutes to Priya")
    assert (unknown.status, unknown.exit, unknown.calls) == ("clarify", 1, [])
    assert "Who is “Priya”?" in unknown.text
    which = desk.do("Sam", "--continue", unknown.run)
    assert which.text == "Which “Sam” do you mean: Sam Lee, Sam Patel?"
    assert mail.messages == []
    assert desk.do("Sam Patel", "--continue", which.run).status == "done"
    assert mail.messages[0].recipients == ["sam.patel@example.com"]


def test_an_address_outside_the_people_file_needs_confirming_and_stays_out_of_the_traces(desk, mail):
    asked = desk.hold().do("Send the minutes to pat@example.org")
    assert (asked.status, mail.messages) == ("confirm", [])
    assert [row["run"] for row in desk.open_runs()] == [asked.run]
    done = desk.do("--confirm", asked.run)
    assert (mail.messages[0].recipients, desk.open_runs()) == (["pat@example.org"], [])
    seen = [desk.sql(f"SELECT * FROM {view}") for view in ("events", "execution_traces", "execution_runs")]
    seen += [
        desk.run("trace", run, "--format", form).stdout
        for run in (asked.run, done.run)
        for form in ("text", "json", "otlp")
    ]
    assert "pat@" not in str(seen)
    assert base64.b64encode(b'"Send the minutes to pat').decode() not in str(seen)
    assert desk.sql(f"SELECT data_class, personal_data FROM execution_runs WHERE run = '{asked.run}'") == [
        ["L2", ["email"]]
    ]


def test_only_the_topics_asked_for_are_written(desk):
    minutes = desk.json("minutes", ENGLISH, "--meeting", "sync")
    made = desk.do(f"Export topic {len(minutes.topics)} of the minutes as Markdown")
    text = Path(made.calls[0]["summary"]).read_text("utf-8")
    assert "offer letter" in text
    assert "retry queue" not in text
    assert desk.do("generate_minutes topics=T99").codes == ["no_topic"]
    Path(made.calls[0]["summary"]).unlink()
    assert desk.do(f"Export topic {len(minutes.topics)} of the minutes as Markdown").calls[0]["repeats"] is None


def test_a_written_overview_does_not_give_the_other_topics_away(desk):
    topics = desk.json("minutes", ENGLISH, "--meeting", "sync")["topics"]
    desk.run("correct", "import", write("m.json", '{"overview": "Refunds time out."}'), "--meeting", "sync")
    whole, part = (desk.do(f"Export {what} minutes as Markdown") for what in ("the", f"topic {len(topics)} of the"))
    texts = (Path(made.calls[0]["summary"]).read_text("utf-8") for made in (whole, part))
    assert ["Refunds time out." in text for text in texts] == [True, False]


def test_chinese_minutes_go_out_and_are_retracted_in_chinese(desk, mail, hooks):
    desk.run("minutes", CHINESE, "--meeting", "产品周会")
    hooks.replies["wecom"] = [{"errcode": 93000, "errmsg": "invalid webhook url"}]
    report = desk.do("把会议纪要发给李娜，然后发到 wecom")
    assert report.text.startswith("未完成，已执行的部分均已撤销")
    assert mail.subjects == ["会议纪要：产品周会", "撤回：会议纪要：产品周会"]
    assert next(mail.messages[0].iter_attachments()).get_filename() == "产品周会.docx"
    assert mail.messages[1]["In-Reply-To"] == mail.messages[0]["Message-ID"]
    assert len(hooks.requests[0].json["text"]["content"].encode()) <= 2048


def test_each_chat_gets_its_own_format_signature_and_escaping(desk, hooks):
    words = '<!channel> <at user_id="all"></at> <@all> a & b'
    assert desk.do(f"tell webhook, slack, feishu, dingtalk and wecom: {words}").states == ["SUCCESS"] * 5
    (hook,), (slack,), (feishu,), (ding,), (wecom,) = map(
        hooks.taken, ("webhook", "slack", "feishu", "dingtalk", "wecom")
    )
    assert Webhook(SECRET).verify(hook.body, hook.headers)["data"]["text"] == words
    assert slack.json["text"] == '&lt;!channel&gt; &lt;at user_id="all"&gt;&lt;/at&gt; &lt;@all&gt; a &amp; b'

    def signature(key, message):
        return base64.b64encode(hmac.new(key.encode(), message.encode(), hashlib.sha256).digest()).decode()

    tame = '<!channel> ＜at user_id="all">＜/at> ＜@all> a & b'
    assert (feishu.json["msg_type"], feishu.json["content"], len(feishu.json["timestamp"])) == (
        "text",
        {"text": tame},
        10,
    )
    assert feishu.json["sign"] == signature(f"{feishu.json['timestamp']}\n{SECRET}", "")
    assert (ding.query["key"], len(ding.query["timestamp"])) == ("k", 13)
    assert ding.query["sign"] == signature(SECRET, f"{ding.query['timestamp']}\n{SECRET}")
    assert ding.json == wecom.json == {"msgtype": "text", "text": {"content": tame}}


def test_a_long_message_is_cut_to_the_chats_limit_and_says_so(desk, hooks):
    desk.do("告诉 wecom：" + "很长的通知" * 400)
    text = hooks.requests[0].json["text"]["content"]
    assert 1900 < len(text.encode()) <= 2048
    assert text.endswith("［后文已截断］")


def test_what_each_reply_is_taken_for(desk, hooks):
    cases = [
        ("feishu", [{"code": 19021, "msg": "sign match fail"}], "FAILED_NON_RETRYABLE", "feishu_19021", 1),
        ("feishu", [{"code": 11232}], "SUCCESS", None, 2),
        ("feishu", [{"StatusCode": 0}], "SUCCESS", None, 1),
        ("dingtalk", [{"errcode": 310000}], "FAILED_NON_RETRYABLE", "dingtalk_310000", 1),
        ("dingtalk", [{"errcode": 410100}] * 4, "FAILED_NON_RETRYABLE", "dingtalk_410100", 4),
        ("dingtalk", [{"errcode": 660026}], "SUCCESS", None, 2),
        ("feishu", [(400, {"code": 9499, "msg": "too many request"}, {})], "SUCCESS", None, 2),
        ("feishu", [(400, {"code": 9499, "msg": "Bad Request"}, {})], "FAILED_NON_RETRYABLE", "feishu_9499", 1),
        ("wecom", [{"errcode": 45009}, 503], "SUCCESS", None, 3),
        ("wecom", ["<html>Sign in</html>"], "UNKNOWN", "bad_reply", 1),
        ("slack", [{"ok": False, "error": "channel_not_found"}], "FAILED_NON_RETRYABLE", "slack_channel_not_found", 1),
        ("slack", [(404, "no_service", {})], "FAILED_NON_RETRYABLE", "http_404", 1),
        ("slack", [(429, "", {"Retry-After": "600"})], "FAILED_NON_RETRYABLE", "http_429", 1),
        ("webhook", [(307, "", {"Location": f"{hooks.url}/elsewhere"})], "FAILED_NON_RETRYABLE", "redirect", 1),
        ("webhook", [504], "UNKNOWN", "http_504", 1),
        ("webhook", [HANG_UP], "UNKNOWN", "no_reply", 1),
        ("webhook", [500, 502], "SUCCESS", None, 3),
    ]
    for number, (channel, replies, status, code, attempts) in enumerate(cases):
        hooks.replies[channel], hooks.requests[:] = list(replies), []
        (call,) = desk.do(f"tell {channel}: case {number}").calls
        assert (call["status"], call["error_code"], call["attempts"], len(hooks.requests)) == (
            status,
            code,
            attempts,
            attempts,
        ), number
    assert {request.headers["webhook-id"] for request in hooks.requests} == {call["call"]}
    assert "key=k" not in str(desk.sql("SELECT data FROM events"))


def test_a_mail_goes_to_all_or_to_none(desk, mail):
    mail.unknown_users = {"raj@example.com"}
    assert (desk.do("tell the team: one").codes, mail.messages) == (["smtp_550"], [])
    mail.unknown_users, mail.replies = set(), ["451 Try later"]
    assert (desk.do("tell the team: two").calls[0]["attempts"], mail.subjects) == (2, ["two"])
    mail.replies = [HANG_UP]
    assert (desk.do("tell the team: three").states, mail.subjects) == (["UNKNOWN"], ["two", "three"])


def test_a_server_that_says_ok_before_it_has_the_message_has_not_taken_it(desk, mail, monkeypatch):
    async def out_of_turn(server, _):
        await server.push("250 OK")

    monkeypatch.setattr("aiosmtpd.smtp.SMTP.smtp_DATA", out_of_turn)
    assert (desk.do("tell Raj: hello").codes, mail.messages) == (["smtp_protocol"], [])


def test_a_title_adds_no_header(desk, mail):
    desk.hold().push({"meeting": "van", "title": "Van =?utf-8?q?=0D=0ABcc:_x@example.org?=\r\nBcc: y@example.org"})
    desk.do("Send the minutes to Raj")
    assert (mail.messages[0].recipients, mail.messages[0]["Bcc"]) == (["raj@example.com"], None)
    assert "\n" not in mail.subjects[0]


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_over_tls_with_a_login(desk, monkeypatch, security):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    options = (
        {"tls_context": context} if security == "starttls" else {"ssl_context": context, "auth_require_tls": False}
    )
    with Mailbox(
        **options,
        auth_required=True,
        authenticator=lambda *seen: AuthResult(success=seen[-1].password == b"pw", handled=False),
    ) as mailbox:
        server = {"host": "127.0.0.1", "port": mailbox.port, "sender": "m@example.com", "security": security}
        server |= {"user": "m", "password_variable": "MAIL_PASSWORD"}
        monkeypatch.setenv("MAIL_PASSWORD", "wrong")
        desk.set(smtp=server)
        assert desk.do("tell Raj: hello").codes == ["smtp_security"]
        desk.set(smtp=server | {"ca_file": "ca.pem"})
        assert desk.do("tell Raj: hello").codes == ["smtp_535"]
        monkeypatch.setenv("MAIL_PASSWORD", "pw")
        assert (desk.do("tell Raj: hello").status, mailbox.subjects) == ("done", ["hello"])
