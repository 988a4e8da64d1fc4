"""Stand-ins that behave as outside services are documented to."""

import base64
import datetime as dt

from aiosmtpd.smtp import AuthResult

from minutestream.integrations import MetricQuery, WatchedService
from minutestream.runs import saga
from minutestream.settings import Settings
from minutestream.tools import channels, prometheus
from tests.tools.receivers import Mailbox


class TokenMailbox(Mailbox):
    async def auth_XOAUTH2(self, server, arguments):  # noqa: N802
        self.login = base64.b64decode(arguments[1])
        return AuthResult(success=True)


def test_mail_logs_in_with_a_token_from_the_client_credentials_flow(desk, hooks, monkeypatch):
    monkeypatch.setenv("APP_SECRET", "s3cret")
    hooks.replies["token"] = [{"access_token": "t0ken"}]
    oauth = {"token_url": f"{hooks.url}/token", "client_id": "app", "secret_variable": "APP_SECRET"}
    with TokenMailbox(auth_require_tls=False) as mailbox:
        desk.set(smtp={"host": "127.0.0.1", "port": mailbox.port, "sender": "minutes@example.com", "oauth": oauth})
        assert desk.do("tell Raj: we are late").status == "done"
    assert mailbox.login == b"user=minutes@example.com\x01auth=Bearer t0ken\x01\x01"
    asked = hooks.requests[0].json
    assert (asked["grant_type"], asked["client_secret"]) == ("client_credentials", "s3cret")


def test_a_refused_password_names_the_way_out(desk, mail):
    mail.replies = ["550 5.7.30 Basic authentication is not supported for Client Submission."]
    assert "[smtp.oauth]" in desk.do("tell Raj: we are late").calls[0]["error"]


def test_the_waits_after_a_chats_rate_limit_outlast_its_minute():
    assert 60 < (saga.ATTEMPTS - 1) * channels.TOO_FAST_SECONDS < Settings().run_seconds


def test_a_range_that_is_rounded_down_to_the_step_is_not_taken_for_silence(hooks):
    at = dt.datetime(2026, 3, 2, 10, 0, 14, tzinfo=dt.UTC)
    values = [[at.timestamp() - 14 - 15 * back, "0.001"] for back in range(20, -1, -1)]
    hooks.replies["api/v1/query_range"] = [{"data": {"result": [{"metric": {}, "values": v}]}} for v in (values, [])]
    metric = MetricQuery(query="errors", max=0.01)
    service = WatchedService(name="payments", prometheus=hooks.url, metrics={"errors": metric})
    assert len(prometheus.Prometheus(service, at, dt.timedelta(minutes=5), 30).signals("errors", metric)) == 21
