import pytest

from minutestream.language.editing import (
    as_line,
    as_title,
    can_drop,
    dates_another_clause,
    reads_alone,
    to_punctuation,
    with_qualifiers,
    with_subject,
)


def widened(marked):
    """The clause between the bars, with what it needs of the rest."""
    before, clause, after = (part.strip() for part in marked.split("|"))
    left, right = with_qualifiers(before, clause, after)
    return before[len(before) - left :], after[:right]


@pytest.mark.parametrize(
    ("marked", "before", "after"),
    [
        ("I don't think |we should ship it|.", "I don't think", ""),
        ("Well, we are not going to |renew the lease|.", "we are not going to", ""),
        ("If legal agrees, I'll |send the draft|.", "If legal agrees, I'll", ""),
        ("We |replace the boiler|, if the landlord pays half. Okay?", "", ", if the landlord pays half"),
        ("|ship on monday| unless the tests fail", "", "unless the tests fail"),
        ("it wasnt agreed to |renew the lease|", "it wasnt agreed to", ""),
        ("Nothing says |we ship on Monday|.", "Nothing says", ""),
        ("我不同意|续签合同|。", "我不同意", ""),
        ("就是不|续签合同|。", "就是不", ""),
        ("我们不会|续签合同|。", "我们不会", ""),
        ("如果法务同意，我就|把合同寄出去|。", "如果法务同意，我就", ""),
        ("|下周上线|，前提是测试通过。", "", "，前提是测试通过"),
        ("We keep making sure that |the plan is still sound|.", "making sure that", ""),
        ("She asked whether |the roof is safe|.", "whether", ""),
        ("believe it or not |the driver paused|", "", ""),
        ("That's not a problem, so I'll |send the draft|.", "", ""),
        ("If you could |send the draft|, if that's okay.", "", ""),
        ("没问题，你能不能|把合同寄出去|？", "", ""),
    ],
)
def test_a_clause_takes_its_denial_and_its_condition_along(marked, before, after):
    assert widened(marked) == (before, after)


@pytest.mark.parametrize(
    ("words", "following", "can_go"),
    [
        ("you know, like", "the report", True),
        ("believe,", "have paid", False),
        ("I believe,", "have paid", True),
        ("probably not", "ship it", False),
        ("if it passes", "on Monday", False),
        ("we don't, um,", "we don't ship it", True),
        ("for 40", "people", False),
        ("就是那个", "报价单", True),
        ("暂时不", "上线", False),
    ],
)
def test_only_fillers_leave_a_line(words, following, can_go):
    assert can_drop(words, following) is can_go


@pytest.mark.parametrize(
    ("kind", "pieces", "line"),
    [
        ("task", ["send the, um, the report,", "to the… landlord"], "Send the report to the landlord."),
        ("point", ["the rent went up. by 12% And it's due"], "The rent went up by 12% and it's due."),
        ("question", ["who pays for the repair"], "Who pays for the repair?"),
        ("decision", ["下周先上线「", "会员功能"], "下周先上线会员功能。"),
    ],
)
def test_a_line_is_cleaned_and_punctuated(kind, pieces, line):
    assert as_line(kind, pieces) == line


def test_a_subject_goes_in_front_only_where_it_adds_something():
    assert with_subject("Send it to Ana.", "the boiler quote") == "Boiler quote: Send it to Ana."
    assert with_subject("发给客户。", "这个报价单") == "报价单：发给客户。"
    assert with_subject("Send the quotes to Ana.", "that quote") == "Send the quotes to Ana."
    assert as_title("that thing") == ""


@pytest.mark.parametrize(
    ("before", "is_taken"),
    [
        ("这并不是我们今天开完会，", True),
        ("It's not that from next week,", True),
        ("这并不是要停业，而是下周起，", False),
    ],
)
def test_a_denial_of_a_whole_claim_reaches_past_a_comma(before, is_taken):
    assert bool(with_qualifiers(before, "the depot closes", "")[0]) is is_taken


@pytest.mark.parametrize(
    ("marked", "before"),
    [
        ("Anyway, the old manual said that |the valve must stay shut|.", "the old manual said that"),
        ("Some think |the fee is too high|.", "Some think"),
        ("As I said |the fee is too high|.", ""),
        ("Earlier we announced that |the mayor will come|.", "Earlier we announced that"),
        ("They might just say, |the board approved it|.", "They might just say,"),
        ("It is three to |four million pounds|.", "It is three to"),
        ("以国际比赛的话，|奖金是一百万|。", "以国际比赛的话，"),
        ("The scheme that began in Leeds, |Yorkshire has spread|.", "The scheme that began in Leeds,"),
        ("Probably |the pump was the cause|.", "Probably"),
        ("我看了留言，有居民认为|电梯费不该涨|。", "有居民认为"),
        ("我认为|电梯费不该涨|。", ""),
    ],
)
def test_a_clause_keeps_whose_view_it_is_and_how_sure(marked, before):
    assert widened(marked) == (before, "")


def test_a_clause_keeps_the_objection_that_takes_it_back():
    assert widened("|The mayor will come| but she may not make it, sadly.") == ("", "but she may not make it")


def test_one_of_two_options_keeps_the_other():
    assert widened("We |use paper bags|, or we stop giving bags out.") == ("", ", or we stop giving bags out")
    assert widened("|采用纸袋|，或者不发袋子。") == ("", "，或者不发袋子")


def test_a_chinese_condition_that_more_follows_is_not_attached_to_the_clause_before():
    assert widened("|我们先问财务|，如果有问题的话，再找总部。") == ("", "")


@pytest.mark.parametrize(
    ("before", "after", "lengths"),
    [("好的，三号和", "，谢谢", (3, 0)), ("所以", "的会议时，", (0, 4)), ("We will", " today", (0, 0))],
)
def test_a_chinese_clause_is_not_cut_between_two_marks(before, after, lengths):
    assert to_punctuation(before, after) == lengths


@pytest.mark.parametrize(
    ("line", "alone"),
    [
        ("It was open for seven days.", False),
        ("This week the lift is shut.", True),
        ("这个草案收到一万条留言。", False),
        ("副院长召开安全会议时。", False),
        ("电梯检修要四个小时。", True),
    ],
)
def test_a_line_that_points_back_or_lacks_its_main_clause_does_not_read_alone(line, alone):
    assert reads_alone(line) is alone


@pytest.mark.parametrize(
    ("sentence", "deadline", "line", "is_anothers"),
    [
        ("The supplier sends samples next month, and I'll check the labels.", "next month", "Check the labels.", True),
        ("By Friday, I'll check the labels.", "By Friday", "Check the labels.", False),
        ("I'll check the labels, so the supplier has samples by Friday.", "by Friday", "Check the labels.", False),
        ("供应商下个月交样品文件，我们请质检部确认标签。", "下个月", "请质检部确认标签。", True),
    ],
)
def test_a_deadline_of_an_earlier_clause_is_not_the_tasks(sentence, deadline, line, is_anothers):
    assert dates_another_clause(sentence, deadline, line) is is_anothers
