"""Read a request part by part into one plan. If any part is unclear, none is planned."""

import re
from collections.abc import Sequence
from dataclasses import replace

from minutestream.language.phrases import Phrase, listed
from minutestream.planning import arguments
from minutestream.planning.exact import is_exact
from minutestream.planning.intents import (
    MAKES,
    MINUTES,
    NOTHING,
    SENDS,
    SURE,
    has,
    odds_of_added,
    odds_of_reads,
    plain,
    ranked,
)
from minutestream.planning.messages import message_in
from minutestream.planning.recipients import MARK
from minutestream.planning.scene import HOLE, Reading, Scene, UnclearError
from minutestream.planning.sending import ALREADY, NOT_NOW, NOT_TO_SEND, Errand
from minutestream.planning.steps import GENERATE, READS, RESULTS, SEND, plan_part
from minutestream.schemas.calls import IntentCandidate

NAMED, WORDED = 9.0, 6.0  # log odds, for a tool that is named and for a write's own wording
MOST_JOINTS = 32


_JOINT = re.compile(
    r"""["“「][^"”」]*["”」]|(?P<then>[,;.]? (?:and )?(?:then|after that|afterwards),? """
    r"""|[，,；。]?(?:然后|接着|之后再|完了再)|[，,]再)"""
    r"|(?P<also>[,.]? (?:and also|and|also|plus),? |; |[，,；。]?(?:另外|顺便|同时|并且?)|；)",
    re.IGNORECASE,
)
_REFERS_BACK = r"\b(?:it|them|that|those|the results?)\b|结果|它|^[发丢推]"
_OF_THE_MESSAGE = (
    r"^(?:mention|say|add|note|point out)\b|\bin (?:it|the (?:e-?mail|mail|message|post))\b|(?:邮件|消息|正文)[里中]"
)
_BY_EXAMPLE = {
    "send_minutes": Phrase("send the minutes to someone", "把纪要发给某人"),
    "generate_minutes": Phrase("write the minutes to a file", "生成纪要文件"),
    "notify": Phrase("tell someone something", "给某人发消息"),
    "search_meetings": Phrase("search the meetings", "搜索会议"),
    "query_metrics": Phrase("show a service's metrics", "查看服务的指标"),
    "list_deployments": Phrase("list its deployments", "列出发布记录"),
    "get_incident": Phrase("look up a past incident", "查询历史故障"),
    "diagnose": Phrase("diagnose a service", "诊断服务"),
}
_WHAT = Phrase("What should I do? I can {}.", "需要我做什么？我可以：{}。")
_WHICH = Phrase("Which do you mean: {}?", "您是想：{}？")
_HELD_BACK = Phrase(
    "Nothing was sent: I act only on a plain request, and at once. `minutestream runs --all` lists what "
    "was sent. What should I do now?",
    "没有发送任何内容：我只执行明确且立即生效的请求。已发送的内容可用 `minutestream runs --all` "
    "查看。现在需要我做什么？",
)
_ALONE = Phrase(
    "A diagnosis only reads, so it goes alone. Which should I do first?", "诊断只读不写，需要单独进行。先做哪一件？"
)


def read_request(request: str, scene: Scene) -> Reading:
    parts = _parts(request, scene)
    meanings = [_candidates(text, scene) for text, _ in parts]
    reading = Reading(meanings[0] if len(parts) == 1 else [meaning[0] for meaning in meanings])
    try:
        intents = [_chosen(meaning, text, scene) for meaning, (text, _) in zip(meanings, parts, strict=True)]
        reading.intent, reading.confidence = "+".join(intents), min(meaning[0].confidence for meaning in meanings)
        if "diagnose" in intents:
            if not {"diagnose", *READS[1:]}.issuperset(intents):  # it makes those three calls itself
                raise UnclearError(_ALONE(scene.language))
            reading.diagnoses = arguments.service_in(request, scene)
            return reading
        before: list[int] = []
        for intent, (text, is_after) in zip(intents, parts, strict=True):
            known = len(reading.steps)
            plan_part(reading, intent, text, before if is_after else [], _knowing_service(scene, request), request)
            sends = any(step.tool == SEND for step in reading.steps[known:])
            is_own = intent != "pass_on" or all(step.tool in (GENERATE, SEND) for step in reading.steps)
            reading.is_guess |= sends and not intent.startswith("tool:") and not (is_own and is_exact(text, scene))
            before = [step.number for step in reading.steps[known:]]
    except UnclearError as error:
        reading.steps, reading.doubts, reading.unclear = [], [], error
    return reading


def _parts(request: str, scene: Scene) -> list[tuple[str, bool]]:
    """Each with whether it must wait for the one before."""
    parts, start, is_after = [], 0, False
    for joint in [joint for joint in _JOINT.finditer(request) if joint.lastgroup][:MOST_JOINTS]:
        left, is_then = request[start : joint.start()], joint.lastgroup == "then"
        if _are_apart(left, request[joint.end() :], scene, is_then=is_then):
            parts.append((left, is_after))
            start, is_after = joint.end(), is_then
    return [*parts, (request[start:], is_after)]


def _are_apart(left: str, right: str, scene: Scene, *, is_then: bool) -> bool:
    """Only where each side stands alone, and the right is not the rest of a message or of a list."""
    first, second = (_candidates(side, scene)[0] for side in (left, right))
    if NOTHING in (first.intent, second.intent) or min(first.confidence, second.confidence) < SURE:
        return False
    if spelt := message_in(left, scene):
        return is_then and not spelt.is_delimited
    if has(_OF_THE_MESSAGE, right):
        return False
    if first.intent == GENERATE and second.intent in ("send_minutes", "pass_on"):
        return False
    is_same_read = first.intent == second.intent and first.intent in (*READS, "diagnose")
    has_more_recipients = second.intent == "pass_on" or Errand.of(right, scene).shape.startswith(MARK)
    return is_then or not (is_same_read or (first.intent == "send_minutes" and has_more_recipients))


def _candidates(text: str, scene: Scene) -> list[IntentCandidate]:
    named = re.match(r"(?:(?:call|run|use|调用)\s*)?([\w.-]+)", plain(text), re.IGNORECASE | re.ASCII)
    if (
        named
        and named[1] in scene.manifests
        and (arguments.pairs_in(text) or named.end() == len(plain(text)) or re.search(r"[_.]", named[1]))
    ):
        return ranked([(f"tool:{named[1]}", NAMED)])
    if message_in(text, scene):
        return ranked([("notify", WORDED)])
    errand = Errand.of(text, scene)
    shape, odds = errand.shape, odds_of_reads(errand.shape, scene)
    added = (manifest for name, manifest in scene.manifests.items() if name not in (SEND, GENERATE, *READS))
    odds |= {f"tool:{name}": value for name, value in odds_of_added(arguments.without_pairs(text), added).items()}
    is_sent = has(SENDS, shape) and any(mention.name != "me" for mention in errand.mentions)
    if (
        has(MINUTES, shape)
        or (has(MAKES, shape) and errand.format)
        or (is_sent and has(r"\b(?:topics?|sections?)\b|议题", shape))
    ):
        unsent = replace(errand, shape=re.sub(NOT_TO_SEND, " ", shape, flags=re.IGNORECASE))
        if has(NOT_TO_SEND, shape):
            return ranked([(GENERATE, WORDED * (has(MAKES, unsent.shape) and not has(SENDS, unsent.shape)))])
        if odds.get(READS[0], 0) >= WORDED - 1 and not is_sent:  # "search the minutes for ..."
            return ranked([(READS[0], odds[READS[0]]), (GENERATE, 2)])
        is_held = has(ALREADY, shape.strip()) or (errand.is_addressed and has(NOT_NOW, shape))
        intent = "send_minutes" if errand.is_addressed else GENERATE
        return ranked(
            [
                (
                    intent,
                    0
                    if is_held
                    else WORDED
                    if errand.is_addressed or has(MAKES, shape) or errand.format or not errand.unread()
                    else 2,
                )
            ]
        )
    if is_sent and has(_REFERS_BACK, shape) and not errand.unread([RESULTS]):
        return ranked([("pass_on", WORDED)])
    odds = odds_of_reads(text, scene) | {name: value for name, value in odds.items() if name.startswith("tool:")}
    return ranked([] if has(NOT_NOW, shape) and has(r"\b(?:tell|notify|ping|let)\b|通知|告诉", shape) else odds.items())


def _chosen(candidates: Sequence[IntentCandidate], text: str, scene: Scene) -> str:
    language, best = scene.language, candidates[0]
    if best.intent != NOTHING and best.confidence >= SURE:
        return best.intent
    if has(SENDS, text) and any(has(cue, text) for cue in (NOT_TO_SEND, NOT_NOW, ALREADY)):
        raise UnclearError(_HELD_BACK(language))
    likely = [
        candidate.intent for candidate in candidates if candidate.intent != NOTHING and candidate.confidence > 0.2
    ]
    raise what_instead(likely, text, scene)


def what_instead(likely: Sequence[str], text: str, scene: Scene) -> UnclearError:
    language = scene.language
    options = (
        _BY_EXAMPLE[name](language) if name in _BY_EXAMPLE else name.removeprefix("tool:")
        for name in likely or _BY_EXAMPLE
    )
    added = [name for name in scene.manifests if name not in (SEND, GENERATE, *READS) and not likely]
    question = (_WHICH if likely else _WHAT)(language, listed(language, [*options, *added[: arguments.MOST_LISTED]]))
    return UnclearError(question, f"{HOLE} {text}" if likely else HOLE)


def _knowing_service(scene: Scene, request: str) -> Scene:
    """In "show checkout's errors and list its deployments", the second part names none."""
    try:
        return replace(scene, linked_service=arguments.service_in(request, scene))
    except UnclearError:
        return scene
