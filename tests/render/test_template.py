from pathlib import Path

import pytest

from minutestream.errors import InputError
from minutestream.render.template import Template
from tests.builders import ENGLISH, ROOT, write
from tests.render.test_formats import minutes_with


def rendered(name, source, text="Ana"):
    return Template(write(name, source)).render(minutes_with(text)).decode()


@pytest.mark.parametrize(
    ("name", "shown"),
    [("t.txt", "<b>*{{ 7*7 }}"), ("t.HTML.j2", "&lt;b&gt;*{{ 7*7 }}"), ("t.md", r"&lt;b>\*{{ 7\*7 }}")],
)
def test_speech_stays_text_in_the_templates_own_format(name, shown):
    source = "{{ labels.actions }} {{ actions[0].start | clock }} {{ actions[0].text }}"
    assert rendered(name, source, "<b>*{{ 7*7 }}") == f"Action items 1:02 {shown}"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ title.__class__.__mro__ }}", "unsafe"),
        ("{{ actions.clear() }}", "unsafe"),
        ("{% include '/etc/passwd' %}", "no loader"),
        ("one\n{{ tasks }}", "line 2: 'tasks' is undefined"),
        ("one\n\n{% for %}", "line 3: Expected an expression"),
        ("{{ title * 10**9 }}", "too much memory"),
        ("{{ 9**(9**9) }}", "more than 3 seconds"),
        ("{% for a in range(10**6) %}{% for b in range(10**6) %}{% endfor %}{% endfor %}", "more than 3 seconds"),
        ("{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(50) }}", "3 seconds"),
        ("{% set n = namespace(s=title) %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}", "memory"),
        ("{{ title | center(10**10) }}", "too much memory"),
        ("{% for a in range(99) %}{{ title * 999999 }}{% endfor %}", "writes more than"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "recursion"),
    ],
)
def test_a_template_that_is_wrong_or_reaches_too_far_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        rendered("t.txt", source)


def test_the_example_names_its_files_by_the_templates_suffix(run):
    run("minutes", ENGLISH, "--date", "2026-03-03", "--template", ROOT / "examples/brief.md.j2", "--out", "out/")
    assert "\n- [ ] " in Path("out/product-sync.md").read_text("utf-8")


def test_a_broken_template_is_refused_before_anything_is_stored(run):
    assert run("minutes", ENGLISH, "--template", write("t.txt", "{{")).returncode == 2
    assert "cannot be read" in run("minutes", ENGLISH, "--template", "missing.txt").stderr
    assert not Path("home").exists()
