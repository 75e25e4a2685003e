"""Style files, and lists from the command line."""

import json

import pytest

import keywright
from keywright.cli.main import run
from keywright.rules.parsing import parse_request

STYLE = 'end = "| Quay"\navoid = ["best"]\nmax_chars = 20\nheadline = true\n'


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return str(tmp_path / name)

    return save


@pytest.mark.parametrize("text", [STYLE, '{"end": "| Quay", "avoid": ["best"], "format_version": 1}'])
def test_flags_win_over_a_style_and_avoided_words_add_up(saved, capsys, text):
    draft, style = saved("draft.txt", "The best cheap tote of the year"), saved("style", text, "utf-8-sig")
    assert run(["check", draft, "--style", style, "--avoid", "cheap", "--max-chars", "40", "--json"]) == 1
    faults = [fault["rule"] for fault in json.loads(capsys.readouterr().out)["faults"]]
    assert faults == ["end", "avoid", "avoid"]
    verdict = keywright.check("The best cheap tote of the year", style=style, avoid=["cheap"], max_chars=40)
    assert [fault.rule for fault in verdict.faults] == faults


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("end: Quay", "not valid TOML"),
        ('{"end": }', "not valid JSON"),
        ("# nothing", "holds no fields"),
        ('ending = "Quay"', 'did you mean "end"'),
        ('items = "many"', "items must be a whole number"),
        ("format_version = 2", "later release"),
    ],
)
def test_a_bad_style_is_named(saved, capsys, text, message):
    assert run(["write", "Advertise it.", "--style", saved("shop.toml", text)]) == 2
    said = capsys.readouterr().err
    assert "shop.toml" in said
    assert message in said


def test_a_record_takes_a_style_of_fields_but_opens_no_file(saved):
    assert parse_request({"keywords": [], "style": {"end": "| Quay"}}).end == "| Quay"
    with pytest.raises(keywright.InputError, match="a style holds request fields"):
        parse_request({"keywords": [], "style": saved("shop.toml", STYLE)})


def test_a_style_fills_an_html_column_with_a_real_list(saved, tmp_path):
    table = saved("in.csv", "Name,Body\nTote,<p>Old.</p>\n")
    style = saved("shop.toml", 'items = 2\nprompt = "Sell {Name}."\nend = "Try it."\nbeams = 1')
    assert run(["batch", table, "-o", str(tmp_path / "out.csv"), "--into", "Body", "--style", style]) == 0
    filled = (tmp_path / "out.csv").read_text()
    assert (filled.count("<ul><li>"), filled.count("</li><li>"), filled.count(" Try it.</li></ul>")) == (1, 1, 1)


def test_facts_add_up_over_flags_and_a_file(saved, capsys):
    command, file = ["write", "Sell it.", "--ask"], saved("facts.txt", "hand wash only")
    assert run([*command, "--facts", "steel", "--facts", "750 ml", "--facts-file", file]) == 0
    assert "steel\n750 ml\nhand wash only" in capsys.readouterr().out
    assert run([*command, "--facts", file]) == 2
    assert "--facts-file" in capsys.readouterr().err


def test_a_word_list_with_a_tense_counts_inflections(saved, capsys):
    assert run(["story", "--keywords-file", saved("words.txt", "forgive\nswim"), "--tense", "past", "--ask"]) == 0
    assert "in any inflection" in capsys.readouterr().out
