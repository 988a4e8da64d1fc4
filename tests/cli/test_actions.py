import csv
import io
from pathlib import Path

import pytest

from tests.builders import jsonl, rows_of

TASKS = [
    ("b", "Raj", "2026-03-09", "Order [red]paint[/red]."),
    ("a", "孟晓棠", "2026-03-04", "整理报价，发给“客户”。"),
    ("a", None, None, "=HYPERLINK(1)"),
    ("a", "Raj", None, "Tidy the yard."),
    ("a", "Raj", "2026-03-20", "Book the van."),
    ("b", "ana", "2026-03-05", "Finished already."),
]


@pytest.fixture(autouse=True)
def _tasks(run):
    lines = [{"meeting": meeting, "text": "Good morning."} for meeting in "ab"]
    lines += [
        {"type": "item.added", "kind": "task", "meeting": meeting, "owner": owner, "due": due, "text": text}
        for meeting, owner, due, text in TASKS
    ]
    run("push", "-", stdin=jsonl(*lines, {"type": "item.edited", "meeting": "b", "item": "A2", "status": "done"}))


def texts(run, *flags):
    return [task["text"] for task in rows_of(run("actions", "--format", "json", *flags).stdout)]


def test_open_tasks_come_by_owner_and_date_and_can_be_narrowed(run):
    assert texts(run) == [TASKS[number][3] for number in (0, 4, 3, 1, 2)]
    assert texts(run, "--all", "--meeting", "b") == ["Finished already.", "Order [red]paint[/red]."]
    assert texts(run, "--owner", "raj", "--due-by", "9 March 2026") == ["Order [red]paint[/red]."]
    assert texts(run, "--tenant", "other") == []
    assert run("actions").stdout.splitlines()[1].split() == [
        "Raj",
        "2026-03-09",
        "Order",
        "[red]paint[/red].",
        "b",
        "A1",
    ]


def test_the_csv_opens_in_excel_and_holds_no_formula(run):
    run("actions", "--out", "tasks.csv")
    written = Path("tasks.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbfowner,due,text,")
    rows = list(csv.DictReader(io.StringIO(written.decode("utf-8-sig"))))
    assert [(row["owner"], row["text"]) for row in rows[3:]] == [
        ("孟晓棠", "整理报价，发给“客户”。"),
        ("", "'=HYPERLINK(1)"),
    ]
