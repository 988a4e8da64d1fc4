"""All values are invented, or are the ones that their issuers publish for tests."""

import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minutestream.privacy.masking import MaskingFormatter, mask, restore
from tests.builders import CHINESE, ENGLISH

GITHUB, AWS = "ghp_" + "a1B2" * 9, "AKIA" + "IOSFODNN7EXAMPLE"
FOUND = [
    ("Write to {}, please.", "ana.lima+hr@example.com", "email"),
    ("邮箱是{}，发我就行。", "wang_li@example.cn", "email"),
    ("It's {}, all lower case.", "ana dot lima at example dot com", "email"),
    ("发到{}就行", "wangli艾特example点com", "email"),
    ("She's on {} until six.", "+44 20 7946 0958", "phone"),
    ("Try {}.", "(202) 555-0143", "phone"),
    ("Try {}.", "020 7946 0958", "phone"),
    ("Call me on {} tonight.", "555 0143", "phone"),
    ("It is {}.", "oh two oh, seven nine four six, oh nine five eight", "phone"),
    ("My mobile is {}.", "oh double seven double oh nine double oh one two three", "phone"),
    ("找他就打{}。", "13800138000", "phone"),
    ("找他就打{}。", "１３８００１３８０００", "phone"),
    ("号码{}，记一下", "幺三八零零幺三八零零零", "phone"),
    ("Use {} 12 27 for it.", "4111 1111 1111 1111", "card"),
    ("The card is {}.", "4111-1111-1111-1112", "card"),
    ("Pay {} by Friday.", "GB82 WEST 1234 5698 7654 32", "card"),
    ("打到卡号{}里", "6222 0200 0000 0000 123", "card"),
    ("他的是{}。", "11010519491231002X", "id number"),
    ("Hers is {}.", "536-90-4399", "id number"),
    ("His NI is {}.", "AB 12 34 56 C", "id number"),
    ("护照号是{}。", "E12345678", "id number"),
    ("The password is {}.", "Hunter2!x", "credential"),
    ("The password for the staging box is now {}, okay?", "'blue horse'", "credential"),
    ("The door code is {}, by the way.", "four four one nine", "credential"),
    ("数据库密码改成了{}，别外传", "Abc@12345", "credential"),
    ("验证码是{}", "八八六六二二", "credential"),
    ("The VPN password is {}.", "sunflower", "credential"),
    ("The password is now: {}", "Hunter2x", "credential"),
    ("The password we use is {}.", "welcome to paris", "credential"),
    ("The password is {}.", "A B C 1 2 3", "credential"),
    ("密码是{}。", "我爱北京", "credential"),
    ("the wifi password is uh {} and the user is ana", "sunflower", "credential"),
    ("Our passphrase is {}.", "correct horse battery staple", "credential"),
    ("I changed the admin password to {} on Monday.", "Tangerine", "credential"),
    ("{} is the guest password.", "Marigold", "credential"),
    ("The password? It's {}.", "PINEAPPLE", "credential"),
    ("The API token is {}, all lower case.", "bluebird", "credential"),
    ("VPN密码是{}，别外传。", "向日葵", "credential"),
    ("口令改成{}。", "sunflower", "credential"),
    ("I pasted {} in the chat.", GITHUB, "credential"),
    ("把{}换掉", AWS, "credential"),
    ("It connects to {}.", "postgres://app:s3cret@db.example.com/app", "credential"),
    ("Here: {}", "-----BEGIN RSA PRIVATE KEY----- MIIEow IBAAK", "credential"),
]
HARMLESS = [
    "We launch on 2026-03-04 10:30, and call them on 12.03.2026.",
    "The budget is $2025550143, or 1,250,000,000 in all.",
    "Order 4400123456 and ticket 1234567 are late.",
    "Latency went 120 130 125 over version 10.2.3.4.",
    "The card reader failed 3 times on host 192.168.10.120.",
    "Have a look at example.com, and meet at noon.",
    "The password is expired, and the token is wrong. Pin it to the board.",
    "The secret is patience, and the token is burned. You need the password to log in.",
    "What is the password? The password is in the vault.",
    "密码是多少？密码是不是过期了？",
    "Pi is 3.14159265358979.",
    "预算是13800138000元，一二三季度都一样。",
    "密码太简单了，验证码收不到。",
    "Upgrade to lodash@4.17.21 first.",
]


@pytest.mark.parametrize(("frame", "value", "kind"), FOUND)
def test_a_value_is_masked_whole_and_can_be_put_back(frame, value, kind):
    said, masked = frame.format(value), frame.format(f"[{kind}]")
    assert (mask(said), mask(masked), restore(masked, [said])) == (masked, masked, said)


@pytest.mark.parametrize("text", [*HARMLESS, ENGLISH.read_text("utf-8"), CHINESE.read_text("utf-8")], ids=len)
def test_ordinary_talk_is_left_alone(text):
    assert mask(text) == text


@given(st.lists(st.sampled_from(FOUND[:-1]) | st.sampled_from(HARMLESS), max_size=6))
def test_no_value_survives_among_others(parts):
    masked = mask(" ".join(part if isinstance(part, str) else part[0].format(part[1]) for part in parts))
    assert [part[1] for part in parts if not isinstance(part, str) and part[1] in masked] == []


def test_a_value_that_could_be_either_of_two_stays_masked():
    said = ["Ana is on 13800138000.", "Ben is on 13900139000."]
    assert restore("“Ben is on [phone].” Or [phone].", said) == "“Ben is on 13900139000.” Or [phone]."


def test_a_log_line_and_its_traceback_are_masked():
    error = ValueError("ana@example.com")
    record = logging.makeLogRecord({"msg": "key %s", "args": (AWS,), "exc_info": (ValueError, error, None)})
    assert MaskingFormatter().format(record) == "key [credential]\nValueError: [email]"
