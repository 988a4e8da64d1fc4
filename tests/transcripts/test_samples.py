import json
from itertools import groupby

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minutestream.errors import InputError
from minutestream.transcripts.files import read_bytes
from minutestream.transcripts.native import to_line
from tests.transcripts.reading import SAMPLES, bodies, timed

EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"))
TEXTS = [name for name in EXPECTED if not name.endswith(".docx")]


def by_speaker(rows):
    runs = [(speaker, list(run)) for speaker, run in groupby(rows, lambda row: row[0])]
    return [(speaker, "".join("".join(text.split()) for _, text, _ in run), run[0][2]) for speaker, run in runs]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format_is_recognised_by_its_content(name):
    expected = [(row["speaker"], row["text"], row["start"]) for row in EXPECTED[name]]
    assert by_speaker(timed((SAMPLES / name).read_bytes())) == by_speaker(expected)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")])
def test_encodings_and_line_ends_change_nothing(name, encoding, newline):
    text = (SAMPLES / name).read_text("utf-8-sig")
    assert bodies(text.replace("\n", newline).encode(encoding)) == bodies(text)


@pytest.mark.parametrize(
    ("name", "encoding"), [("zh_plain.txt", "gbk"), ("zh_table.csv", "gbk"), ("en_table.csv", "cp1252")]
)
def test_what_windows_saves(name, encoding):
    text = (SAMPLES / name).read_text("utf-8-sig")
    assert bodies(text.encode(encoding)) == bodies(text)


@pytest.mark.parametrize("name", ["en_subtitles.srt", "en_plain.txt", "en_table.csv"])
def test_a_few_chinese_words_in_english_utf_8_stay_chinese(name):
    text = (SAMPLES / name).read_text("utf-8-sig").replace("office move.", "office move. 串氮潮厕", 1)
    assert "串氮潮厕" in bodies(text)[0].text


def test_colour_codes_from_a_terminal_are_not_speech():
    assert bodies("Ana: \x1b[32mHello\x1b[0m there.\nBo: Hi.\nAna: Bye.")[0].text == "Hello there."


@pytest.mark.parametrize("name", EXPECTED)
def test_native_lines_read_back_as_they_were(name):
    reading = read_bytes((SAMPLES / name).read_bytes())
    native = b"\n".join(orjson.dumps(to_line(message, names_meeting=False)) for message in reading.messages)
    assert read_bytes(native).messages == reading.messages


@pytest.mark.parametrize("name", EXPECTED)
@given(
    start=st.floats(0, 1), length=st.integers(0, 400), patch=st.sampled_from([b"", b"\n", b'"', b":", b"-1", b"\xff"])
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(name, start, length, patch):
    data = (SAMPLES / name).read_bytes()
    cut = int(start * len(data))
    try:
        assert bodies(data[:cut] + patch + data[cut + length :])
    except InputError as error:
        message = str(error)
        assert message.endswith(".")
