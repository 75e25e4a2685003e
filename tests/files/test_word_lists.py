import json

import pytest

from keywright.cli.main import run
from keywright.errors import InputError
from keywright.files.sheets import write_sheet
from keywright.files.word_lists import read_word_list, split_list

WORDS = ["comet", "Dutch oven", "crock-pot"]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_word_list(str(tmp_path / name))

    return write_and_read


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("a, b c,,d;e\nf,", ["a", "b c", "d", "e", "f"]),
        ('"Paris, France"@30, “oh, no” ,x', ["Paris, France@30", "oh, no", "x"]),
        ("5,000 cats,a@10,20", ["5,000 cats", "a@10", "20"]),
        ('6" nail, "big" dog, "say ""hi"""', ['6" nail', '"big" dog', 'say "hi"']),
        ("- a\n-ing\n2. b\n3.5 inch", ["a", "-ing", "b", "3.5 inch"]),
    ],
)
def test_items_of_a_list(text, items):
    assert split_list(text) == items


@pytest.mark.parametrize(
    ("name", "content", "headings"),
    [
        ("a.txt", "\ufeffcomet \r\n\r\nDutch oven\r\ncrock-pot\r\ncomet", []),
        ("a.txt", "comet, Dutch oven,\ncrock-pot\n", []),
        ("a.txt", "comet\tDutch oven\tcrock-pot\n", []),
        ("a.md", "# Week 3\n- comet\n* Dutch oven\n---\nHard ones:\n•\tcrock-pot", ["# Week 3", "Hard ones:"]),
        ("a.txt", "Space\n1. comet\n2) Dutch oven\n3.crock-pot", ["Space"]),
        ("a.txt", "1 comet\n2 Dutch oven\n3 crock-pot", []),
        ("a.txt", "Week 3 spelling\n\ncomet\nDutch oven\ncrock-pot", ["Week 3 spelling"]),
        ("a.txt", "Keywords\ncomet\nDutch oven\ncrock-pot", ["Keywords"]),
        ("a.csv", "comet,Dutch oven,crock-pot\n", []),
        ("a.csv", "comet,,\nDutch oven,,\ncrock-pot,,\n", []),
        ("a.csv", "1;comet\n2;Dutch oven\n3;crock-pot\n", []),
        (
            "a.csv",
            "No;Word;Meaning\n1;comet;ice, dust, gas, rock, a tail\n2;Dutch oven;a, b, c, d, e\n3;crock-pot;",
            ["No Word Meaning"],
        ),
        ("a.csv", "Spelling words,\nHint,Word\nsky,comet\npot,Dutch oven\n,crock-pot", ["Spelling words", "Hint Word"]),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(read, name, content, headings):
    found = read(name, content)
    assert (found.words, found.headings) == (WORDS, headings)


def test_a_cell_of_a_column_is_one_item(tmp_path):
    write_sheet(tmp_path / "a.xlsx", ["Word", "Hint"], [["Paris, France", "city"], [None], [1984, "year"]])
    assert read_word_list(str(tmp_path / "a.xlsx")).words == ["Paris, France", "1984"]


def test_words_that_could_head_a_list_are_kept_inside_one(read):
    assert read("a.txt", "letter\nword\nphrase").words == ["letter", "word", "phrase"]
    assert read("a.csv", "letter\nword\nphrase").words == ["letter", "word", "phrase"]
    assert read("a.csv", "word,letter").words == ["word", "letter"]
    assert read("a.txt", '"word"\nletter').words == ["word", "letter"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n", "no words"),
        ("a.txt", "comet\tice\nmoon\trock\n", "several columns"),
        ("a.json", '["comet", "moon"]', "is JSON"),
        ("a.txt", "comet".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_a_list_that_cannot_be_read_with_certainty_is_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_list_files_add_to_the_typed_words(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in [("draft", "A cat met a dog."), ("wanted", "Words:\ndog@end"), ("unwanted", "met")]:
        (tmp_path / name).write_text(content)
    status = run(["check", "draft", "cat", "--keywords-file", "wanted", "--avoid-file", "unwanted", "--json"])
    out, err = capsys.readouterr()
    verdict = json.loads(out)
    assert [keyword["text"] for keyword in verdict["keywords"]] == ["cat", "dog"]
    assert (status, [fault["rule"] for fault in verdict["faults"]]) == (1, ["avoid"])
    assert "Words:" in err
    assert run(["check", "-", "--keywords-file", "-"]) == 2
