"""The calls for one part of a request, once its intent is known."""

from collections.abc import Sequence
from dataclasses import replace

from minutestream.language.phrases import Phrase, listed
from minutestream.planning import arguments
from minutestream.planning.intents import (
    SENDS,
    has,
    plain,
    words_for,
)
from minutestream.planning.messages import Spelt, message_in
from minutestream.planning.recipients import question_about, resolved
from minutestream.planning.scene import HOLE, Reading, Scene, UnclearError
from minutestream.planning.sending import Errand
from minutestream.tools.directory import UnclearRecipientError

RESULTS = "results?|结果|它"
SEND, GENERATE = "send_notification", "generate_minutes"
READS = ("search_meetings", "query_metrics", "list_deployments", "get_incident")

_WHAT_TEXT = Phrase("What should the message say?", "消息的内容是什么？")
WHICH_MEETING = Phrase("Which meeting? Ask again with --meeting ID.", "哪次会议？请加上 --meeting ID 再试一次。")
_UNREAD = Phrase("I passed over these words: {}.", "以下词语没有被理解：{}。")
_AS_IT_STANDS = Phrase("The message would go out now, in exactly these words.", "消息将按原文立即发出。")
_NO_VERB = Phrase("The request does not say to send anything.", "请求中没有明确说要发送。")
_GUESSED = Phrase("The request does not name the tool {}.", "请求中没有写明工具 {}。")


def plan_part(reading: Reading, intent: str, text: str, after: list[int], scene: Scene, request: str) -> None:
    try:
        if intent.startswith("tool:"):
            _plan_named(reading, intent.removeprefix("tool:"), text, after, scene)
        elif intent == "notify" and (spelt := message_in(text, scene)):
            _plan_message(reading, spelt, text, after, scene)
        else:
            _plan_errand(reading, intent, Errand.of(text, scene), after)
    except UnclearError as error:  # its form is of this part alone
        raise UnclearError(error.question, request.replace(text, error.form, 1)) from error


def _plan_named(reading: Reading, tool: str, text: str, after: list[int], scene: Scene) -> None:
    given = arguments.given(scene.manifests[tool], text, scene)
    if tool == SEND and isinstance(given["to"], list):
        try:
            given["to"] = scene.directory.resolve(map(str, given["to"]))
        except UnclearRecipientError as error:
            raise question_about(error, error.name, text, scene) from error
    reading.steps.append(replace(reading.steps.pop(reading.add(tool, {}, after) - 1), arguments=given))
    if rest := plain(arguments.without_pairs(text)).replace(tool, " ", 1).split():
        is_named = tool in text
        if not is_named or rest not in (["call"], ["run"], ["use"], ["调用"]):
            reading.doubts.append(
                _UNREAD(scene.language, " ".join(rest)) if is_named else _GUESSED(scene.language, tool)
            )


def _plan_message(reading: Reading, spelt: Spelt, text: str, after: list[int], scene: Scene) -> None:
    if spelt.stranger:
        raise question_about(UnclearRecipientError(spelt.stranger), spelt.stranger, text, scene)
    to = resolved(spelt.mentions, text, scene)
    if not spelt.text.strip(".。!！ "):
        raise UnclearError(_WHAT_TEXT(scene.language), f"tell {', '.join(m.typed for m in spelt.mentions)}: {HOLE}")
    add_sends(reading, to, {"text": spelt.text}, after)
    reading.doubts += [_AS_IT_STANDS(scene.language)] * spelt.is_doubtful


def _plan_errand(reading: Reading, intent: str, errand: Errand, after: list[int]) -> None:
    scene, is_read = errand.scene, intent in READS
    if is_read:
        source = reading.add(intent, arguments.of_read(intent, errand.request, scene), after)
        if not (
            has(rf"^(?:{SENDS})|发[给到]", errand.shape) and any(mention.name != "me" for mention in errand.mentions)
        ):
            return
    elif intent == "pass_on":
        if not reading.steps:
            raise UnclearError(
                _WHAT_TEXT(scene.language), f"tell {', '.join(m.typed for m in errand.mentions)}: {HOLE}"
            )
        if (last := reading.steps[-1]).tool == SEND and not last.uses:  # "it" is the message, not its receipt
            add_sends(reading, errand.recipients(), {"text": last.arguments.get("text")}, after)
            reading.doubts.append(_AS_IT_STANDS(scene.language))
            return
        source = last.uses.get("content", last.number)
    elif not scene.meeting_names:
        raise UnclearError(WHICH_MEETING(scene.language))
    else:
        topics = errand.topics()
        if intent == GENERATE:
            reading.add(GENERATE, {"topics": topics, "format": errand.format or "docx"}, after)
            return
        made: dict[str, object] = {"topics": topics} if topics else {}
        made["format"] = errand.format or "docx"
        same = [step.number for step in reading.steps if (step.tool, step.arguments) == (GENERATE, made)]
        source = same[0] if same else reading.add(GENERATE, made, [])
    add_sends(reading, errand.recipients(), {"text": errand.note}, [n for n in after if n != source], content=source)
    if unread := errand.unread([RESULTS, *words_for(intent, scene)]):
        reading.doubts.append(_UNREAD(scene.language, listed(scene.language, unread[:12])))
    elif not has(rf"{SENDS}|\b(?:to|give|get)\b|给", errand.shape):
        reading.doubts.append(_NO_VERB(scene.language))


def add_sends(
    reading: Reading, to: Sequence[str], fields: dict[str, object], after: Sequence[int], **uses: int
) -> None:
    """One mail for all the people, and one message for each channel."""
    channels = [[recipient] for recipient in to if recipient.startswith("#") and "@" not in recipient]
    for recipients in filter(None, [[recipient for recipient in to if [recipient] not in channels], *channels]):
        reading.add(SEND, {"to": recipients, **fields}, after, **uses)
