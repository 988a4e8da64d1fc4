import json
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from minutestream.context.budget import Budget
from minutestream.context.candidates import Candidate, Reader, permitted
from minutestream.context.compression import compressed
from minutestream.context.package import Brief, pack
from minutestream.context.scoring import Weights, scored, without_duplicates
from minutestream.context.tool_trace import validate
from minutestream.language.claims import denies, numbers_in
from minutestream.language.wording import clauses_of
from minutestream.models.counters import ESTIMATE, WORDS, TokenCounter, count_message
from tests.builders import example_in

BRIEF = Brief("Be brief.", "Why was the launch moved?")
UNEVEN = TokenCounter("uneven", True, lambda text: len(text) // 4 + text.count("\n") ** 2)  # a whole exceeds its parts
texts = st.text(st.sampled_from([*'ab 中文\n"<|>']), max_size=120)


def said(name, text="We ship on Monday.", **fields):
    return Candidate(name, fields.pop("kind", "utterance"), text, fields.pop("tenant", "acme"), **fields)


def tool_pair(call, request="restart payments", result="done", outcome="success", order=0):
    return [
        said(f"call:{call}", request, kind="tool_call", call=call, order=order),
        said(f"tool:{call}", result, kind="tool_result", call=call, outcome=outcome, order=order + 0.5),
    ]


@st.composite
def offers(draw):
    candidates = []
    for order in range(draw(st.integers(0, 12))):
        if draw(st.booleans()):
            candidates.append(said(f"u{order}", draw(texts), order=order, is_pinned=draw(st.booleans())))
        else:
            outcome = draw(st.sampled_from(["success", "failure", "unknown"]))
            candidates += tool_pair(f"c{order}", draw(texts), draw(texts), outcome, order)
    return draw(st.permutations(candidates))


def test_the_budget_is_the_window_less_every_reserve():
    assert Budget(8192, 800, 128, 256, 420, 760).tokens == 5828


@given(offers(), st.integers(1100, 2200), st.sampled_from([WORDS, ESTIMATE, UNEVEN]))
def test_a_package_never_exceeds_its_budget_and_accounts_for_every_candidate(ranked, window, counter):
    package = pack(BRIEF, ranked, Budget(window), counter)
    if not package.fits:
        assert (package.messages, package.selected) == ((), [])
        return
    system, user = package.messages
    assert count_message(counter, user.content) == package.tokens <= package.budget.tokens
    assert (system.content, json.loads(user.content.split("\n")[-1])) == (BRIEF.system, {"request": BRIEF.goal})
    assert [json.loads(line).get("text", "") for line in user.content.split("\n")[:-1]] == [
        candidate.text for candidate in package.selected
    ]
    assert "<" not in user.content
    assert [c.order for c in package.selected] == sorted(c.order for c in package.selected)
    originals = [c for c in package.selected if c.kind != "tool_summary"] + [c for c, _ in package.dropped]
    assert sorted(c.id for c in originals) == sorted(c.id for c in ranked)


@given(offers(), st.integers(1200, 2200))
def test_a_call_and_its_result_are_never_parted_and_no_outcome_changes(ranked, window):
    package = pack(BRIEF, ranked, Budget(window), ESTIMATE)
    assert validate(package.selected).problems == ()
    outcomes = {c.call: c.outcome for c in ranked if c.kind == "tool_result"}
    assert all(c.outcome == outcomes[c.call] for c in package.selected if c.kind in ("tool_result", "tool_summary"))


def test_a_pair_without_room_becomes_a_sourced_summary_and_unknown_stays_unknown():
    package = pack(BRIEF, tool_pair("c1", result="log line " * 500, outcome="unknown"), Budget(1300), WORDS)
    (summary,) = package.selected
    assert (summary.text, summary.sources, summary.outcome) == ("restart payments: unknown", ("tool:c1",), "unknown")
    assert [reason for _, reason in package.dropped] == ["summarised", "summarised"]
    assert package.tool_trace.unknown == ("c1",)
    assert package.tokens_by_kind.keys() == {"system", "goal", "tool_summary"}


def test_tool_schemas_count_against_the_budget_and_are_sent_whole():
    package = pack(replace(BRIEF, tool_schemas="tool " * 760), [], Budget(), WORDS)
    assert (package.budget.tool_schemas, package.messages[0].content.count("tool")) == (760, 760)


def test_the_pinned_go_in_before_better_ones():
    package = pack(BRIEF, [said("best", "word " * 30), said("last", "word " * 30, is_pinned=True)], Budget(1250), WORDS)
    assert ([c.id for c in package.selected], package.dropped[0].reason) == (["last"], "over_budget")


def test_a_broken_trace_names_its_calls():
    call, result = tool_pair("c1")
    assert validate([result]).problems == ("a result names the call c1, which was not made before it",)
    assert validate([call]).problems == ("the call c1 has 0 results",)
    assert validate([call, result, result]).problems == ("the call c1 has 2 results",)
    assert validate([call, result]) == (1, (), ())


@given(st.lists(st.tuples(st.sampled_from(["acme", "other"]), st.sampled_from([None, ("ana",), ("bo",), ()]))))
def test_only_what_the_reader_may_see_passes_and_only_counts_are_kept(rows):
    candidates = [said(str(n), tenant=t, readers=r if r is None else frozenset(r)) for n, (t, r) in enumerate(rows)]
    allowed, withheld = permitted(candidates, Reader("acme", "ana"))
    assert len(allowed) == rows.count(("acme", None)) + rows.count(("acme", ("ana",)))
    assert all(c.tenant == "acme" and c.readers in (None, {"ana"}) for c in allowed)
    assert sum(withheld.values()) == len(rows) - len(allowed)


def test_a_decision_goes_before_discussion_and_that_before_small_talk():
    candidates = [said("chat", "Hi, all."), said("talk", "Refunds fail under heavy load."), said("d", kind="decision")]
    assert [c.id for c in scored(candidates)] == ["d", "talk", "chat"]
    full = said("x", kind="decision", similarity=1, freshness=0.5, entity_overlap=0.25)
    assert scored([full], Weights(0.5, 0.2, 0.2, 0.1))[0].score == 0.75


def test_a_near_duplicate_goes_unless_its_numbers_or_its_denial_differ():
    wordings = [
        "We ship on the 10th.",
        "We will ship on the tenth.",
        "We ship on the 17th.",
        "We can't ship on the 10th.",
    ]
    kept, dropped = without_duplicates(said(text, text, vector=np.ones(4, np.float32)) for text in wordings)
    assert ([c.id for c in kept], dropped[0].reason) == ([wordings[0], *wordings[2:]], "duplicate")


CLAUSES = [
    "the roof leaks, ",
    "we did not sign, ",
    "it costs 4,200 pounds. ",
    "the weather was mild, ",
    "预算没有批，",
    "大家都到了，",
]


@given(st.lists(st.sampled_from(CLAUSES), min_size=1, max_size=12), st.integers(0, 30))
def test_compression_cuts_whole_clauses_and_keeps_numbers_denials_and_the_point(clauses, words):
    text = "".join(clauses)
    short = compressed(text, {"roof"}, words)
    assert {c.strip() for c in clauses_of(short.replace("… ", "").removesuffix("…"))} <= {c.strip() for c in CLAUSES}
    assert (numbers_in(short), denies(short), "roof" in short) == (numbers_in(text), denies(text), "roof" in text)


def test_compression_marks_its_cuts():
    text = "The weather was mild, the roof leaks, the canteen opened early, we did not sign."
    assert compressed(text, {"roof"}, 7) == "… the roof leaks, … we did not sign."


def test_the_example_in_the_docs_prints_what_it_says(capsys):
    exec(code := example_in("docs/context.md", "python"), {})
    assert f"# {capsys.readouterr().out}" == code.splitlines(keepends=True)[-1]
