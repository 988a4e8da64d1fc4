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
        (cues.is_procedural, "Motion to approve, second by the chair.", "Resolution to buy a snow plough."),
    ],
)
def test_a_cue_tells_two_like_sentences_apart(cue, fits, does_not):
    assert (cue(fits), cue(does_not)) == (True, False)
