import datetime as dt

import pytest

from minutestream.language.changes import new_deadline
from minutestream.language.identity import People, is_label
from minutestream.language.undertakings import undertakings_in
from minutestream.memory.notes import Note, Preferences


@pytest.mark.parametrize(
    ("one", "other", "others", "is_same"),
    [
        ("Ana", "Ana Lima", [], True),
        ("Ana", "Ana Lima", ["Ana Costa"], False),
        ("LIMA, Ana", "Ana Lima (she/her)", [], True),
        ("Renée", "Renee", [], True),
        ("Wang Li", "王丽", [], True),
        ("Xiaotang Zeng", "曾晓棠", [], True),
        ("Wang Li", "王丽", ["王力"], False),
        ("王丽", "王力", [], False),
        ("小王", "王丽", [], True),
        ("小王", "王丽", ["王强"], False),
        ("晓棠", "曾晓棠", [], True),
        ("Ana Lima", "Ana Costa", ["Ana"], False),
    ],
)
def test_two_names_are_one_person_only_beyond_doubt(one, other, others, is_same):
    people = People([one, other, *others])
    assert (people.person(one) == people.person(other)) == is_same


def test_a_recognisers_label_names_nobody():
    assert [is_label(name) for name in ("Speaker 1", "SPEAKER_00", "说话人2", "B", "Bo")] == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Ben leads Project Atlas and the billing service.", [("project", "Atlas"), ("service", "billing")]),
        ("我来升级支付服务。", [("service", "支付")]),
        ("The whole project needs a new server. 项目经理说服务器坏了。", []),
    ],
)
def test_projects_and_services_are_found_by_name(text, named):
    assert list(undertakings_in(text)) == named


def test_the_day_that_is_replaced_is_no_deadline():
    assert new_deadline("Make it by Monday instead of by Friday.").words == "by Monday"


@pytest.mark.parametrize(
    ("texts", "effect"),
    [
        (["Always answer in Chinese."], "framed in Chinese"),
        (["用中文回答", "Don't reply in Chinese, but in English."], "framed in English"),
        (["回答要简短"], "kept short"),
        (["不要用外部模型"], "no external tier"),
        (["我是王丽。"], "is 王丽"),
        (["“老系统”指的是计费平台"], "'老系统' in a question is read as '计费平台'"),
        (["The contract is in Chinese.", "I am allergic to nuts.", "External models are fine."], None),
    ],
)
def test_what_code_makes_of_a_note(texts, effect):
    effects = Preferences([Note("n", text, "ana", True, dt.datetime.now(dt.UTC)) for text in texts]).effects()
    assert [effect in found for found in effects] == [True] * bool(effect)
