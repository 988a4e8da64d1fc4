import pytest

from minutestream.language import cues


@pytest.mark.parametrize(
    ("cue", "fits", "does_not"),
    [
        (cues.only_asks, "I just need a short guide.", "I need to write a short guide."),
        (cues.only_asks, "回去帮我们整理一下。", "我回去整理一下。"),
        (cues.takes_it_alone, "I need to follow the board.", "Could you follow the board? I will wait."),
        (cues.claims_work, "Give the quote to me instead.", "Give the quote to Mia instead."),
        (cues.is_tentative, "The proposal is to move the blog.", "We move the blog."),
        (cues.is_no_statement, "They could say that it matters.", "They said that it matters."),
        (cues.is_no_statement, "是不是所有版本都能用", "所有版本都能用"),
        (cues.reports_done, "Yes, that's done.", "Yes, it will be ready."),
        (cues.changes_motion, "Motion to set the hearing for May.", "Motion to approve the rezoning."),
        (cues.is_procedural, "Resolution number 26 dash four one three.", "Resolution to buy two snow ploughs."),
        (cues.is_procedural, "Item B as in Bravo, Item E as in Egg.", "Item B, the lease of the depot."),
        (cues.is_no_statement, "只能到现场办，有没有这样的意思。", "有没有预算，都要到现场办。"),
        (cues.takes_on_work, "We will add a diagram.", "It will be nice to add a diagram."),
        (cues.takes_on_work, "请小王去订场地。", "后来就请小王去订了场地。"),
        (cues.announces_decision, "会议决定暂停招聘。", "这要等会议来定。"),
        (cues.is_procedural, "Motion to approve, second by the chair.", "Resolution to buy a snow plough."),
    ],
)
def test_a_cue_tells_two_like_sentences_apart(cue, fits, does_not):
    assert (cue(fits), cue(does_not)) == (True, False)
