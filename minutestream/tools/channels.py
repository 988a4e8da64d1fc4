"""One message to a webhook or a chat, each by its own rules for signing, size, markup and errors."""

import base64
import datetime as dt
import hmac
import html
import re
from contextlib import suppress
from typing import NamedTuple

import httpx
import orjson
from standardwebhooks import Webhook
from standardwebhooks.webhooks import EmptyWebhookSecretError

from minutestream.integrations import Channel, ChannelKind
from minutestream.language.phrases import Phrase
from minutestream.language.text import language_of
from minutestream.tools.manifest import Json
from minutestream.tools.network import RefusedError, post, secret
from minutestream.tools.notice import Notice
from minutestream.tools.tool import RetryableError, ToolError, UnknownOutcomeError


class Rules(NamedTuple):
    most_bytes: int  # of the text as it is sent
    code_field: str = ""  # in a reply of 200, where anything but 0 is a failure
    too_fast: tuple[int, ...] = ()


RULES: dict[ChannelKind, Rules] = {
    "webhook": Rules(1_000_000),
    "slack": Rules(39_000),
    "feishu": Rules(18_000, "code", (11232,)),
    "dingtalk": Rules(18_000, "errcode", (130101, 410100, 660026)),
    "wecom": Rules(2048, "errcode", (45009,)),
}

BUSY = -1  # DingTalk's and WeCom's code
TOO_FAST_SECONDS = 21  # their limits are by the minute, which three such waits outlast

_CUT = Phrase("\n[cut short here]", "\n［后文已截断］")
_TAG = re.compile(r"<(?=\s*/?\s*[A-Za-z@])")


def check_channel(channel: Channel) -> None:
    _request(channel, Notice("", "", ""), dt.datetime.now(dt.UTC))


def as_sent(channel: Channel, text: str) -> str:
    """Cut to the channel's limit, as a second message could fail alone."""
    most, cut = RULES[channel.kind].most_bytes, _CUT(language_of(text))
    if _size(channel, text) <= most:
        return text
    while (size := _size(channel, text + cut)) > most:
        text = text[: len(text) * most // size - 1]
    return (text.rpartition("\n")[0] if "\n" in text[len(text) // 2 :] else text) + cut


def post_notice(channel: Channel, notice: Notice, seconds: float) -> None:
    url, body, headers = _request(channel, notice, dt.datetime.now(dt.UTC))
    headers |= {"Content-Type": "application/json; charset=utf-8"}
    try:
        reply = post(url, body, headers, seconds)
    except RefusedError as error:
        with suppress(ValueError, TypeError, KeyError):  # Feishu says with a 400 that it came too fast
            _check_code(channel, fields := dict(orjson.loads(error.body)), _code(channel, fields))
        raise
    if channel.kind == "webhook" or (channel.kind == "slack" and reply.strip() == b"ok"):
        return
    try:
        fields = dict(orjson.loads(reply))
        code = 0 if fields.get("ok") is True else fields["error"] if channel.kind == "slack" else _code(channel, fields)
    except (ValueError, TypeError, KeyError) as error:
        if channel.kind == "slack" and re.fullmatch(rb"[a-z_]{3,60}", reply.strip()):
            raise ToolError(f"slack_{reply.strip().decode()}", f"#{channel.name} refused it") from error
        raise UnknownOutcomeError("bad_reply", f"the reply for #{channel.name} is not {channel.kind}'s") from error
    _check_code(channel, fields, code)


def _check_code(channel: Channel, fields: Json, code: object) -> None:
    if code:
        said = str(fields.get("errmsg") or fields.get("msg") or code)[:200]
        name, message = f"{channel.kind}_{code}"[:60], f"#{channel.name} refused it: {said}"
        # Feishu's 9499 is any bad request, so only its words tell.
        if code in RULES[channel.kind].too_fast or "too many request" in said.lower():
            raise RetryableError(name, message, TOO_FAST_SECONDS)
        raise RetryableError(name, message) if code == BUSY else ToolError(name, message)


def _code(channel: Channel, fields: Json) -> int:
    return int(
        fields[RULES[channel.kind].code_field if "StatusCode" not in fields or "code" in fields else "StatusCode"]
    )


def _request(channel: Channel, notice: Notice, now: dt.datetime) -> tuple[httpx.URL, bytes, dict[str, str]]:
    url, text = _url(channel), _escaped(channel, as_sent(channel, notice.text))
    key, seconds = secret(channel.secret_variable) if channel.secret_variable else "", str(int(now.timestamp()))
    match channel.kind:
        case "webhook":
            return url, *_standard(notice, text, key, now)
        case "slack":
            body: Json = {"text": text, "mrkdwn": False, "unfurl_links": False}
        case "feishu":  # the time and the secret together are the key, and the message is empty
            body = {"msg_type": "text", "content": {"text": text}}
            body |= {"timestamp": seconds, "sign": _signed(f"{seconds}\n{key}", "")} if key else {}
        case "dingtalk" | "wecom":
            body = {"msgtype": "text", "text": {"content": text}}
    if channel.kind == "dingtalk" and key:
        url = url.copy_merge_params({"timestamp": f"{seconds}000", "sign": _signed(key, f"{seconds}000\n{key}")})
    return url, orjson.dumps(body), {}


def _standard(notice: Notice, text: str, key: str, now: dt.datetime) -> tuple[bytes, dict[str, str]]:
    data = {"subject": notice.subject, "text": text, "meeting": notice.meeting, "retracts": notice.retracts}
    kind = "notification.retracted" if notice.retracts else "notification.sent"
    body = orjson.dumps({"type": kind, "timestamp": now, "data": data})
    try:
        signature = Webhook(key).sign(notice.id, now, body)
    except (ValueError, EmptyWebhookSecretError) as error:
        raise ToolError("not_configured", "a webhook's secret must be base64, after an optional whsec_") from error
    stamp = str(int(now.timestamp()))
    return body, {"webhook-id": notice.id, "webhook-timestamp": stamp, "webhook-signature": signature}


def _url(channel: Channel) -> httpx.URL:
    written = secret(channel.url_variable) if channel.url_variable else str(channel.url)
    if not re.fullmatch(r"https?://[^\s/?#]+\S*", written):
        raise ToolError("not_configured", f"the variable {channel.url_variable} holds no address")
    return httpx.URL(written)


def _escaped(channel: Channel, text: str) -> str:
    """So that nobody's words can mention everyone, or hide a link."""
    if channel.kind == "slack":
        return html.escape(text, quote=False)
    return text if channel.kind == "webhook" else _TAG.sub("＜", text)


def _size(channel: Channel, text: str) -> int:
    return len(orjson.dumps(_escaped(channel, text)))


def _signed(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()
