"""One message over SMTP, to all of its recipients or to none."""

import datetime as dt
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from urllib.parse import urlencode

import httpx
import orjson

from minutestream.integrations import OAuth, Smtp
from minutestream.tools.directory import address_of, name_of
from minutestream.tools.network import post, secret
from minutestream.tools.notice import Notice
from minutestream.tools.tool import RetryableError, ToolError, UnknownOutcomeError
from minutestream.transcripts.limits import one_line

IMPLICIT_TLS_PORT = 465
DOCX = ("application", "vnd.openxmlformats-officedocument.wordprocessingml.document")

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def send_mail(server: Smtp, notice: Notice, to: Sequence[str], reply_to: str | None, seconds: float) -> None:
    message, is_handed_over = _message(server, notice, to, reply_to).as_bytes(), False
    token = _access_token(server.oauth, seconds) if server.oauth else None
    try:
        with closing(_connect(server, token, seconds)) as smtp:
            _expect(smtp.mail(server.sender), "the sender")
            for recipient in to:  # a refusal leaves before the message is sent, so that nobody gets it
                _expect(smtp.rcpt(address_of(recipient)), name_of(recipient))
            is_handed_over = True
            _expect(smtp.data(message), "the message")
            with suppress(OSError):
                smtp.quit()
    except smtplib.SMTPResponseException as error:
        _expect((error.smtp_code, error.smtp_error), "the connection or the message")
        raise ToolError("smtp_protocol", f"{server.host} answered out of turn, with {error.smtp_code}") from error
    except (ssl.SSLCertVerificationError, smtplib.SMTPNotSupportedError) as error:
        raise ToolError("smtp_security", f"{server.host}: {error}") from error
    except OSError as error:
        if is_handed_over:
            raise UnknownOutcomeError("no_reply", f"{server.host} did not say whether it took the message") from error
        raise RetryableError("unreachable", f"{server.host}:{server.port} cannot be reached ({error})") from error


def _access_token(oauth: OAuth, seconds: float) -> str:
    form = {"grant_type": "client_credentials", "client_id": oauth.client_id, "scope": oauth.scope}
    body, url = urlencode(form | {"client_secret": secret(oauth.secret_variable)}), httpx.URL(str(oauth.token_url))
    try:
        reply = post(url, body.encode(), {"Content-Type": "application/x-www-form-urlencoded"}, seconds)
        return str(orjson.loads(reply)["access_token"])
    except UnknownOutcomeError as error:  # no mail has left
        raise RetryableError(error.code, str(error)) from error
    except (ValueError, TypeError, KeyError) as error:
        raise ToolError("bad_reply", f"the reply of {url.host} holds no access token") from error


def _connect(server: Smtp, token: str | None, seconds: float) -> smtplib.SMTP:
    usual = "tls" if server.port == IMPLICIT_TLS_PORT else "none" if server.host in _LOOPBACK else "starttls"
    security, name = server.security or usual, server.sender.rpartition("@")[2]
    if security == "none":
        smtp = smtplib.SMTP(server.host, server.port, name, seconds)
    elif security == "tls":
        context = ssl.create_default_context(cafile=server.ca_file)
        smtp = smtplib.SMTP_SSL(server.host, server.port, name, timeout=seconds, context=context)
    else:
        smtp = smtplib.SMTP(server.host, server.port, name, seconds)
        smtp.starttls(context=ssl.create_default_context(cafile=server.ca_file))
    smtp.ehlo_or_helo_if_needed()
    if token:
        # A refusal comes as a challenge, which wants an empty answer.
        first = f"user={server.user or server.sender}\x01auth=Bearer {token}\x01\x01"
        smtp.auth("XOAUTH2", lambda challenge=None: "" if challenge else first)
    elif server.user:
        smtp.login(server.user, secret(server.password_variable) if server.password_variable else "")
    return smtp


def _expect(reply: tuple[int, bytes | str], what: str) -> None:
    code, said = reply[0], reply[1] if isinstance(reply[1], str) else reply[1].decode(errors="replace")
    message = f"the mail server refused {what}: {code} {one_line(said)[:200]}"
    if "5.7.30" in said or "5.7.139" in said:  # Microsoft 365
        message += ". It takes no passwords: set [smtp.oauth], or use a relay"
    if 400 <= code < 500:
        raise RetryableError(f"smtp_{code}", message)
    if code >= 500:
        raise ToolError(f"smtp_{code}", message)
    if not 200 <= code < 300:
        raise UnknownOutcomeError("no_reply", f"the mail server's reply to {what} makes no sense")


def _message(server: Smtp, notice: Notice, to: Sequence[str], reply_to: str | None) -> EmailMessage:
    message, domain = EmailMessage(SMTP.clone(cte_type="7bit")), server.sender.rpartition("@")[2]
    message["From"], message["To"] = server.sender, [_mailbox(recipient) for recipient in to]
    # A mail reader would decode "=?...?=" in someone's title.
    message["Subject"], message["Date"] = one_line(notice.subject).replace("=?", "= ?"), dt.datetime.now(dt.UTC)
    message["Message-ID"], message["Auto-Submitted"] = f"<{notice.id}@{domain}>", "auto-generated"
    if reply_to:
        message["Reply-To"] = _mailbox(reply_to)
    if notice.retracts:
        message["In-Reply-To"] = message["References"] = f"<{notice.retracts}@{domain}>"
    message.set_content(notice.text)
    if notice.document:
        name, content = notice.document
        message.add_attachment(content, *DOCX, filename=name)
    return message


def _mailbox(recipient: str) -> Address:
    name = name_of(recipient) if "<" in recipient else ""
    return Address(name.replace("=?", "= ?"), addr_spec=address_of(recipient))
