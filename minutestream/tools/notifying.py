"""send_notification: one mail to people, or one message to a channel."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from minutestream.integrations import Smtp
from minutestream.language.phrases import Phrase, listed
from minutestream.language.text import language_of
from minutestream.tools.channels import as_sent, check_channel, post_notice
from minutestream.tools.directory import Directory, address_of, name_of
from minutestream.tools.generating import GenerateMinutes
from minutestream.tools.mail import send_mail
from minutestream.tools.manifest import Cost, Manifest, parameters
from minutestream.tools.notice import Notice
from minutestream.tools.people import address_in
from minutestream.tools.tool import Call, Result, Tool, ToolError

MOST_RECIPIENTS = 100  # of one message, that every mail server must take
SUBJECT_CHARACTERS = 70
REPLY_SECONDS = 30

_TO = Phrase("to {}", "发给 {}")
_WITH = Phrase("{}, with {}", "{}，附件 {}")
_HEAD = Phrase("To: {}\nSubject: {}\n\n", "收件人：{}\n主题：{}\n\n")
_RETRACTED = Phrase("Retracted: {}", "撤回：{}")
_DISREGARD = Phrase(
    "Please disregard the earlier message “{}”. It has been retracted.", "请忽略此前的消息“{}”，该消息已撤回。"
)


class SendNotification(Tool):
    manifest = Manifest(
        "send_notification",
        "Send a message, or another step's result, by e-mail to people and groups, or to one chat channel or webhook.",
        parameters(
            {"to": {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": MOST_RECIPIENTS}},
            {
                "text": {"type": "string", "minLength": 1, "maxLength": 4000, "description": "goes above the content"},
                "subject": {"type": "string", "minLength": 1, "maxLength": 200},
                "content": {"type": "object", "description": "a step's result. Mailed minutes attach their DOCX"},
            },
        ),
        preconditions=("there is text or content", "the mail server or the channel is configured"),
        effects=("each recipient has the message",),
        side_effects=("it leaves this system, and cannot be taken out of an inbox",),
        compensation="sends a retraction",
        takes_results=("content",),
        cost=Cost(cores=0.25, megabytes=50, connections=1),
    )

    def __init__(self, directory: Directory, smtp: Smtp | None, minutes: GenerateMinutes) -> None:
        self._directory, self._smtp, self._minutes = directory, smtp, minutes

    def check(self, call: Call) -> None:
        to = call.arguments["to"]
        if not (call.arguments.get("text") or "content" in call.arguments):
            raise ToolError("no_content", "there is nothing to send")
        if len(to) == 1 and to[0] in self._directory.channels:
            check_channel(self._directory.channels[to[0]])
        elif others := [recipient for recipient in to if not address_in(address_of(recipient))]:
            raise ToolError(
                "no_destination", f"{others[0]} is neither an address nor, on its own, a configured channel"
            )
        elif self._smtp is None:
            raise ToolError("not_configured", "no mail server is set. Add [smtp] to minutestream.toml")

    def rehearse(self, call: Call) -> Result:
        notice, to, made = self._notice(call), call.arguments["to"], call.arguments.get("content", {}).get("data", {})
        summary = _TO(call.language, listed(call.language, map(name_of, to)))
        if channel := self._directory.channels.get(to[0]):
            return Result(summary, as_sent(channel, notice.text))
        head = _HEAD(call.language, ", ".join(to), notice.subject)
        return Result(
            _WITH(call.language, summary, made["name"]) if self._are_minutes(call) else summary, head + notice.text
        )

    def run(self, call: Call) -> Result:
        notice = self._notice(call)
        if self._are_minutes(call) and call.arguments["to"][0] not in self._directory.channels:
            content = call.arguments["content"]
            notice = replace(notice, document=self._minutes.document(call, content["data"], content["text"]))
        self._deliver(notice, call.arguments["to"], call.seconds)
        return Result(self.rehearse(call).summary)

    def undo(self, call: Call, result: Result) -> None:
        self.check(call)
        sent = self._notice(call)
        language = language_of(sent.text)
        subject, text = _RETRACTED(language, sent.subject), _DISREGARD(language, sent.subject)
        self._deliver(
            Notice(f"{sent.id}-undo", subject, text, call.meeting, None, sent.id), call.arguments["to"], call.seconds
        )

    def audience(self, call: Call) -> Collection[str | None]:
        people = map(self._directory.person_at, call.arguments["to"])
        return [(person.user or person.name) if person else None for person in people]

    def _are_minutes(self, call: Call) -> bool:
        return bool(call.arguments.get("content", {}).get("tool") == self._minutes.manifest.name)

    def _notice(self, call: Call) -> Notice:
        content = call.arguments.get("content", {})
        text = "\n\n".join(filter(None, [call.arguments.get("text"), content.get("text") or content.get("summary")]))
        first = text.partition("\n")[0]
        usual = first if len(first) <= SUBJECT_CHARACTERS else f"{first[:SUBJECT_CHARACTERS]}…"
        usual = content["data"]["subject"] if self._are_minutes(call) else usual
        return Notice(call.id, call.arguments.get("subject") or usual, text, call.meeting)

    def _deliver(self, notice: Notice, to: Sequence[str], seconds: float) -> None:
        asker, seconds = self._directory.asker, min(seconds, REPLY_SECONDS)
        if channel := self._directory.channels.get(to[0]):
            post_notice(channel, notice, seconds)
        else:
            assert self._smtp  # a precondition
            send_mail(self._smtp, notice, to, asker.mailbox if asker and asker.email else None, seconds)
