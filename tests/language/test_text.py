import pytest
from hypothesis import given
from hypothesis import strategies as st

from minutestream.language.cues import opens_agenda_item
from minutestream.language.entities import entities_in
from minutestream.language.fillers import tidy, without_false_starts
from minutestream.language.people import mentioned_speakers, named_speaker, person_at, possibly_named
from minutestream.language.sentences import LONGEST, SHORTEST, sentence_spans, split_sentences
from minutestream.language.text import count_words, join, language_of, tokens
from minutestream.language.wording import clauses_of, without_deadline


def test_chinese_is_counted_and_joined_without_spaces():
    assert count_words("We don't ship 明天上线吧了") == 3 + 4
    assert join(["Hello", ",", "Ana", ".", "明天", "上线", "v2", "please"]) == "Hello, Ana.明天上线v2 please"


@pytest.mark.parametrize(
    ("text", "language"),
    [("这个 API 的 latency 太高了，下周再看", "zh"), ("Ask 小林 to send the quote", "en"), ("", "en")],
)
def test_mixed_talk_takes_its_main_language(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Um , so the the L_C_D_ {vocalsound} is , uh , out .", "so the LCD is, out."),
        ("Drop it 100 mm in the ER.", "Drop it 100 mm in the ER."),
        ("Mm-hmm.", "Mm-hmm."),
        ("Mm.", "Mm."),
        ("It is twenty twenty six, room 4 4.", "It is twenty twenty six, room 4 4."),
        ("嗯，那个，我们我们呃下周上线。", "我们下周上线。"),
    ],
)
def test_fillers_go_and_facts_stay(said, written):
    assert tidy(said) == written


def test_sentences_end_at_full_stops_but_not_at_titles():
    said = "Right. Dr. Osei saw 3.5 percent of them. We start again on Monday. Okay."
    assert split_sentences(said) == ["Right. Dr. Osei saw 3.5 percent of them.", "We start again on Monday. Okay."]


@given(st.lists(st.sampled_from(["ship", "it,", "now.", "上线", "吧，", "好。", "?"]), max_size=300))
def test_splitting_loses_no_word_and_bounds_each_sentence(words):
    text = " ".join(f"w{number} {word}" for number, word in enumerate(words))
    sentences = split_sentences(text)
    assert tokens(" ".join(sentences)) == tokens(text)
    assert all(count_words(sentence) <= LONGEST + 4 * SHORTEST for sentence in sentences)
    spans = [text[start:end] for start, end in sentence_spans(text)]
    assert tokens(" ".join(spans)) == tokens(text)
    assert all(count_words(span) <= LONGEST for span in spans)


@pytest.mark.parametrize(
    ("text", "opens"),
    [
        ("Thank you. Next topic, the office move.", True),
        ("okay next item is the budget", True),
        ("Moving on to hiring.", True),
        ("Agenda item three, parking.", True),
        ("谢谢。下一个议题是仓库盘点。", True),
        ("Before we get to the next item, one question.", False),
        ("The first topic is pay, and the second topic is leave.", False),
        ("The picker scans the next item in the basket.", False),
        ("Prices keep moving on that market.", False),
        ("这个放到下一个议题再说。", False),
    ],
)
def test_agenda_cues(text, opens):
    assert opens_agenda_item(text) is opens


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("daniel can you look", "Okafor, Daniel (he/him)"),
        ("晓棠，你来。", "孟晓棠"),
        ("让孟工看一下。", "孟晓棠"),
        ("I will look.", None),
        ("Will, over to you.", "Will Ames"),
        ("Ask Sam.", None),
        ("Ask Sam Reyes.", "Sam Reyes"),
        ("The speaker is broken.", None),
    ],
)
def test_a_name_means_the_one_speaker_whom_it_fits(text, meant):
    speakers = ["Okafor, Daniel (he/him)", "孟晓棠", "Will Ames", "Sam Reyes", "Sam Holt", "Speaker 1"]
    assert named_speaker(text, {name: name for name in speakers}) == meant


@pytest.mark.parametrize(
    ("text", "start", "person"),
    [
        ("Good. Renée, could you get a quote?", 6, "Renée"),
        ("Okay, could you get a quote?", 0, None),
        ("so daniel will look", 3, "Okafor, Daniel"),
        ("让小周去问一下。", 1, "小周"),
        ("你去问一下。", 0, None),
    ],
)
def test_work_can_be_given_to_someone_who_never_spoke(text, start, person):
    assert person_at(text, start, {"Okafor, Daniel": "Okafor, Daniel"}) == person


@pytest.mark.parametrize(
    ("task", "deadline", "written"),
    [
        ("Ring the bank by Friday.", "by Friday", "Ring the bank."),
        ("Move the launch to Friday.", "Friday", "Move the launch to Friday."),
        ("Book a room for Monday.", "for Monday", "Book a room for Monday."),
        ("下周三之前把报价发给客户。", "下周三之前", "把报价发给客户。"),
        ("Order it. It'll be in by Friday.", "by Friday", "Order it. It'll be in by Friday."),
        ("明天上午发报价。", "明天", "明天上午发报价。"),
    ],
)
def test_a_deadline_leaves_a_task_only_where_the_rest_stays_whole(task, deadline, written):
    assert without_deadline(task, deadline) == written


@pytest.mark.parametrize(
    ("said", "written"),
    [("It is in the sh shared folder.", "It is in the shared folder."), ("Plan b beats a apple on onions.",) * 2],
)
def test_a_false_start_goes_and_a_short_word_stays(said, written):
    assert without_false_starts(said) == written


@given(
    st.lists(st.sampled_from(["ship it, ", "now. ", "上线 ", "吧，", "好。", "i'll go ", "so "]), min_size=1).map(
        "".join
    )
)
def test_clauses_lose_nothing(text):
    assert "".join(clauses_of(text)) == text


def test_entities_are_names_and_amounts():
    said = [
        "Then Harbour Freight quoted $4,200 on Monday.",
        "I think Harbour Freight beats DHL.",
        "样品已经寄到深圳了。",
    ]
    assert entities_in([*said, "Thanks, Ana, for Monday's note."], {"Ana Ruiz": "Ana Ruiz"}) == [
        "Harbour Freight",
        "$4,200",
        "DHL",
        "深圳",
    ]


def test_among_hundreds_of_speakers_only_those_who_share_a_rare_word_are_looked_for():
    speakers = {name: name for name in [*(f"Guest {number}" for number in range(300)), "Ana Lima"]}
    text = "Guest 17, could you ask Ana about the guest list?"
    assert possibly_named(text, speakers) == ["Guest 17", "Ana Lima"]
    assert mentioned_speakers(text, speakers) == ("Guest 17", "Ana Lima")
