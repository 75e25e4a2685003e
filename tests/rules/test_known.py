import re

import pytest
from request_strategies import KNOWN

import keywright
from keywright import InputError
from keywright.cli.main import run
from keywright.rules.guard import Guard
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan


def unknown(text, known, keywords=(), **options):
    faults = keywright.check(text, keywords, known=known, **options).faults
    return [word for fault in faults if fault.rule == "known" for word in re.findall('"(.*?)"', fault.message)]


def test_inflections_keywords_numbers_and_the_words_of_a_phrase_are_known():
    text = "The 2 mice ran to Zawadi's ice-cream. They didn't hide the lanterns! It's gone, gone away."
    assert unknown(text, ["mouse", "Run", "ice cream", "go"], ["lantern"]) == ["hide", "away"]


def test_a_list_with_its_own_grammar_words_is_taken_as_it_is():
    text = "The cat is on a mat. It isn't big."
    assert unknown(text, ["cat", "mat", "big", "in the end", "be quiet"]) == []
    assert unknown(text, ["cat", "mat", "big", "the", "be"]) == ["on", "a", "it", "isn't"]


def test_a_capital_alone_makes_no_name():
    text = "Suddenly Tom and Mr. Brown see the Garden of Hood."
    assert unknown(text, ["see"]) == ["suddenly", "garden", "hood"]
    assert unknown(text, ["see"], prompt="Garden tales of Robin Hood") == ["suddenly", "garden"]


def test_the_guard_lets_a_word_grow_only_toward_a_known_one():
    planned = plan(parse_request({"keywords": [], "known": KNOWN, "words": 20}))
    guard = Guard(planned.layout, planned.lengths)
    assert guard.after("We do").safe
    assert not guard.after("We don").safe
    assert not guard.after("We fri").safe
    assert [guard.after(text) for text in ("We fry", "We fri.", "We Garden")] == [None] * 3


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"known": KNOWN[:10]}, "has only 10, and a text needs"), ({"begin": "The owl"}, '"owl" is not a known word')],
)
def test_what_cannot_be_written_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        plan(parse_request({"keywords": [], "known": KNOWN} | fields))


def test_a_written_story_passes_and_check_lists_every_unknown_word(tmp_path, capsys):
    (tmp_path / "known.txt").write_text("\n".join(KNOWN))
    flags = ["violin", "--known-file", str(tmp_path / "known.txt")]
    assert run(["story", *flags, "--words", "15", "--beams", "2", "--seed", "1"]) == 0
    story, notes = capsys.readouterr()
    assert "these count too: a, an, the" in notes
    strangers = [f"z{first}{second}" for first in "abcdefgh" for second in "abcdefgh"]
    (tmp_path / "story.txt").write_text(story + " ".join(strangers))
    assert run(["check", str(tmp_path / "story.txt"), *flags]) == 1
    assert re.findall('"(.*?)"', capsys.readouterr().out.splitlines()[-1]) == strangers


@pytest.mark.parametrize(
    ("language", "text", "known", "strangers"),
    [
        ("es", "Ayer Lucía compró las manzanas en el mercado.", ["comprar", "la manzana", "ayer"], ["mercado"]),
        ("fr", "L'enfant a mangé près de l'orage.", ["manger", "l'enfant", "près"], ["orage"]),
        ("de", "Die Hunde liefen in den Garten.", ["der Hund", "laufen"], ["garten"]),
    ],
)
def test_the_forms_and_grammar_words_are_those_of_the_language(language, text, known, strangers):
    assert unknown(text, known, language=language) == strangers
