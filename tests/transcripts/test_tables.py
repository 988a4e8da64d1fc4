import io

import docx
import pytest

from tests.transcripts.reading import header, timed

EXPECTED = [("Lind, Ana", "Hello, all.", 1.5), ("Bo", "Hi.", 301.5)]


@pytest.mark.parametrize(
    "table",
    [
        'speaker,start,text\n"Lind, Ana",1.5,"Hello, all."\nBo,301.5,Hi.',
        "TEXT;Start Time;Name\nHello, all.;1,5;Lind, Ana\n;;\nHi.;301,5;Bo\n",
        "sep=;\n发言人;时间;内容\nLind, Ana;00:00:01.500;Hello, all.\nBo;05:01.5;Hi.",
        "start\tend\tspeaker\ttext\n301500\t302000\tBo\tHi.\n1500\t3000\tLind, Ana\tHello, all.",
        'Speaker, Start (ms), Text\n"Lind, Ana", 1500, Hello, all.\nSpeaker, Start (ms), Text\nBo, 301500, Hi.',
        'speaker,start,text\n"Lind, Ana",1.5,"Hello,\nall."\nBo,301.5,"Hi.\n"',
        "| Speaker | Time | Text |\n|---|---|---|\n| Lind, Ana | 1.5 | Hello, all. |\n| Bo | 301.5 | Hi. |",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table):
    assert timed(table) == EXPECTED


def test_title_rows_above_the_header():
    table = 'Budget review,,\n,,\nspeaker,start,text\n"Lind, Ana",1.5,"Hello, all."\nBo,301.5,Hi.'
    assert timed(table) == EXPECTED
    assert header(table).title == "Budget review"


@pytest.mark.parametrize("times", [("2:00:05 PM", "2:01:05 PM"), ("2026-03-03 14:00:05", "2026-03-03T14:01:05Z")])
def test_times_of_day_count_from_the_first_row(times):
    assert timed("time,name,text\n{},Ana,Hello.\n{},Bo,Hi.".format(*times)) == [("Ana", "Hello.", 0), ("Bo", "Hi.", 60)]


def test_a_table_in_a_word_document():
    document, file = docx.Document(), io.BytesIO()
    table = document.add_table(0, 3)
    for row in [("Speaker", "Text", "Time"), *EXPECTED]:
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = str(value)
    document.save(file)
    assert timed(file.getvalue()) == EXPECTED
