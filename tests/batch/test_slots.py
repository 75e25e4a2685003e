"""Any column can play any part, and its cells are read as they are meant."""

import pytest

from keywright.batch.requests import RequestFile
from keywright.batch.shops import facts_from
from keywright.files.text import Upload
from keywright.rules.parsing import parse_request


def asked(content, **flags):
    requests = RequestFile(Upload("in.csv", content.encode()), {"keywords": [], **flags})
    return [entry.error or requests.request(entry) for entry in requests.entries()]


def test_a_slot_in_a_list_gives_its_cell_s_items():
    content = 'Tags,Banned,Colour\n"merino, soft","cold, easy",red\nwool,,\n'
    first, second = asked(content, keywords=["{Tags}@start", "{Colour} sock"], avoid=["best", "{Banned}"])
    assert first == parse_request(
        {"keywords": ["merino@start", "soft@start", "red sock"], "avoid": ["best", "cold", "easy"]}
    )
    assert second == parse_request({"keywords": ["wool@start"], "avoid": ["best"]})


def test_any_flag_may_name_a_column(batch, tmp_path):
    (tmp_path / "in.csv").write_text("Article,Size,Most,Pace\nA long day.,10 to 12,80,Fast\nRain.,,,\n,5,,\n")
    flags = ["--document", "{Article}", "--words", "{Size}", "--max-chars", "{Most}", "--effort", "{Pace}"]
    first, second = batch("in.csv", "-o", "out.csv", "--into", "Summary", *flags).asked
    summary = {"task": "summary", "keywords": []}
    assert first == parse_request(
        summary | {"document": "A long day.", "words": [10, 12], "max_chars": 80, "effort": "fast"}
    )
    assert second == parse_request(summary | {"document": "Rain."})


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (
            '"<p class=""a b"">The <b>best</b> is on&nbsp;sale.</p>\\n<p>Buy.</p> Go."',
            "The best is on sale.\n\nBuy.\n\nGo.",
        ),
        ("Oak &amp; ash<br>Oiled<style>p {}</style>", "Oak & ash\nOiled"),
        ("Under <5 kg & >2 kg in C:\\new for R&D", "Under <5 kg & >2 kg in C:\\new for R&D"),
        ("'-20% today", "-20% today"),
    ],
)
def test_a_cell_is_read_as_the_text_that_it_shows(cell, text):
    (by_slot,), (by_name,) = asked(f"Body,x\n{cell},", facts="{Body}"), asked(f"text,x\n{cell},", task="fit")
    assert by_slot.facts == by_name.text == text


def test_an_empty_cell_takes_its_clause_with_it_and_leaves_nothing_to_invent():
    content = "Name,Cloth,Waterproof,Note,Tags\nCoat,wool,,,warm\nHat,,,Be brief,sun\n,silk,,,\n"
    flags = {"prompt": "Describe {Name}. Also: {Note}.", "facts": "Waterproof: {Waterproof}; made of {Cloth}"}
    coat, hat, nameless = asked(content, keywords=["{Tags}@end"], begin="{Note}", **flags)
    assert (coat.prompt, coat.facts, coat.begin) == ("Describe Coat.", "made of wool", None)
    assert (hat.facts, nameless) == ("Hat; Be brief; sun", "the cell for {Name} is empty; fill it in")


def test_a_column_is_found_by_its_very_name_among_like_ones(batch, tmp_path):
    (tmp_path / "in.csv").write_text("Price,Price ($)\n5,6\n")
    (request,) = batch("in.csv", "-o", "out.csv", "--into", "Text", "--prompt", "{Price} or {Price ($)}").asked
    assert request.prompt == "5 or 6"


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    upload = Upload("in.csv", b'sep=,\nMy list\nid,keywords\n"a\nb",cat\n\nc,dog\n')
    assert [entry.place for entry in RequestFile(upload, {}).entries()] == ["row 3", "row 5"]


def test_a_column_with_any_name_can_give_facts():
    columns = ["*Title", "% wool", "Max. load, in kg"]
    (request,) = asked('*Title,% wool,"Max. load, in kg"\nRug,80,\n', facts=facts_from(columns), prompt="{*Title}")
    assert (request.prompt, request.facts) == ("Rug", "Rug\n% wool: 80")
