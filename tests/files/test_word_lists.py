import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keywright.cli.main import run
from keywright.errors import InputError
from keywright.files.sheets import write_sheet
from keywright.files.text import Upload
from keywright.files.word_lists import join_list, parse_word_list, read_word_list, split_list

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
        ("best; cheap | free", ["best", "cheap", "free"]),
        ("a cat, a dog, and a bird.", ["a cat", "a dog", "a bird"]),
        ("salt and pepper, the U.S.", ["salt and pepper", "the U.S."]),
        ("Roe v. Wade, vitamin B2, 401(k), R&D, C++", ["Roe v. Wade", "vitamin B2", "401(k)", "R&D", "C++"]),
        ("moon (n), glow v., dim adj. B2", ["moon", "glow", "dim"]),
        ("Alien: Covenant\nmoon\nstar", ["Alien: Covenant", "moon", "star"]),
        ("steel - brushed", ["steel - brushed"]),
        ('"steel - brushed"\n"oak: oiled"', ["steel - brushed", "oak: oiled"]),
        ("Banned words: best, cheap", ["best", "cheap"]),
        ("'tis, the boys', 'moon'", ["'tis", "the boys'", "moon"]),
        ("[moon, star]", ["moon", "star"]),
        ("[]", []),
        ("dim: not bright\navoid: to keep away from", ["dim", "avoid"]),
        ("old lighthouse@10 violin@end me@example.org now", ["old lighthouse@10", "violin@end", "me@example.org now"]),
        ("{product}@start, {{x}}", ["{product}@start", "{{x}}"]),
        (";", [";"]),
        ('sparkl*, —, !, ","', ["sparkl*", "—", "!", ","]),
        ("sparkl*\n—\n;\n---\n-\n!", ["sparkl*", "—", ";", "!"]),
        ("می\u200cخواهم, mo\u200con", ["می\u200cخواهم", "moon"]),
        ("Spelling games\nspelling test\nspelling bee", ["Spelling games", "spelling test", "spelling bee"]),
        ("New York\nweek\nshopping list", ["New York", "week", "shopping list"]),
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


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("quizlet.txt", "comet\ta ball of ice\nDutch oven\ta heavy pot, with a lid\ncrock-pot\tcooker\n"),
        ("quizlet.csv", 'comet,a ball of ice\nDutch oven,"a heavy pot, with a lid"\ncrock-pot,a slow cooker\n'),
        ("glossary.txt", "comet - a ball of ice, or dust\nDutch oven — A pot\ncrock-pot: a slow cooker; a pot"),
        ("glossary.txt", "1. comet = a ball of ice\n2. Dutch oven (a pot)\n3. crock-pot"),
        ("glossary.md", "Space\n=====\n- **comet**: Ice.\n- **Dutch oven** (n.) – A pot.\n- `crock-pot`"),
        ("table.md", "| Word | Meaning |\n|---|---|\n| comet | ice |\n| Dutch oven | pot |\n| crock-pot | pot |"),
        ("classes.txt", "comet n., v. B2\nDutch oven [noun]\ncrock-pot /ˈkrɒk pɒt/ n. a slow cooker"),
        ("anki.txt", "#separator:tab\n#html:true\n<i>comet</i>\tice\nDutch&nbsp;oven\tpot\ncrock-pot[sound:a.mp3]\tx"),
        ("anki.txt", "#separator:Semicolon\n#deck column:1\nA;comet;ice\nA;Dutch oven;pot\nB;crock-pot;pot"),
        ("titled.txt", "Year 3 Spellings\ncomet\nDutch oven\nWeek 2\ncrock-pot"),
        ("titled.txt", "Vocabulary list\ncomet, Dutch oven, crock-pot."),
        ("labels.txt", "Week 1: comet, Dutch oven\nWeek 2: crock-pot"),
        ("array.json", json.dumps(WORDS, indent=2)),
        ("object.json", json.dumps({"title": "Space", "words": WORDS})),
        ("objects.json", json.dumps([{"term": word, "definition": "x"} for word in WORDS])),
        ("python.txt", repr(WORDS)),
        ("chat.txt", f"```js\n// my list\nconst words = {WORDS};\n```"),
        ("aligned.txt", "comet       ice ball\nDutch oven  heavy iron pot\ncrock-pot   slow cooker"),
        ("inline.txt", "• comet • Dutch oven • crock-pot"),
        ("commented.txt", "# mine\ncomet # too cold\nDutch oven\ncrock-pot"),
        ("ads.csv", "Search term,Clicks\n[comet],1\nDutch oven,2\ncrock-pot,3\nTotal: Account,6\nTotal,6"),
        ("invisible.txt", "\u200ecomet\u200b\n\ufeffDutch\xa0oven\ncro\xadck-pot\u2060"),
        ("console.csv", "Top queries,Clicks,CTR\ncomet,12,4%\nDutch oven,3,1%\ncrock-pot,1,1%"),
        ("counts.csv", "Suchanfrage;Klicks\ncomet;1.200\nDutch oven;3\ncrock-pot;1"),
        (
            "planner.csv",
            'Keyword Stats\r\n"May 1, 2025"\r\nKeyword\tCurrency\r\n\tGBP\r\ncomet\tGBP\r\nDutch oven\tGBP\r\n'
            "crock-pot\tGBP\r\n".encode("utf-16"),
        ),
    ],
)
def test_only_the_words_are_taken_from_an_export(name, content):
    assert read_word_list(Upload(name, content if isinstance(content, bytes) else content.encode())).words == WORDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_that_notepad_saves(read, encoding):
    assert read("a.txt", "jalapeño\r\ncrème\r\nZoë\r\n".encode(encoding)).words == ["jalapeño", "crème", "Zoë"]


def test_a_cell_loses_no_item_to_a_doubtful_title():
    with pytest.raises(InputError, match="title or one of its items"):
        split_list("Magic words\nwand")
    with pytest.raises(InputError, match='"tacky" may be an item or the definition of "cheap"'):
        split_list("cheap - tacky\nbest")
    assert split_list('"Magic words"\nwand') == ["Magic words", "wand"]


def test_a_note_names_what_was_left_out():
    assert parse_word_list("Week 1:\ncomet - ice\nmoon - rock").note == (
        "taken for headings, not words: Week 1:. Also taken for definitions, not words: ice; rock"
    )
    assert parse_word_list("comet\nmoon").note is None


plain_items = st.lists(
    st.from_regex(r"[b-dñé猫]{2,6}([ '-][b-d]{2,4})?(@30|\*)?", fullmatch=True), min_size=1, max_size=8, unique=True
)
SAVINGS = [
    *(separator.join for separator in (",", ", ", "; ", "\t", "\n", "\r\n", ",\n", "\n\n", " | ", "、")),
    *(json.dumps, repr),
    lambda items: "".join(f"• {item}\u200b\n" for item in items),
    lambda items: "Words:\n" + "".join(f"{number}. {item}\n" for number, item in enumerate(items, 1)),
    lambda items: "Unit 2 vocabulary\n" + "".join(f"{item} (adj) - what it means, really\n" for item in items),
    lambda items: "# Cards\n" + "".join(f"{item}\twhat it really means here\n" for item in [*items, items[0]]),
]


@given(plain_items)
def test_any_list_reads_the_same_in_every_notation_and_from_a_file(items):
    for save in SAVINGS:
        assert (
            parse_word_list(save(items)).words == read_word_list(Upload("a.txt", save(items).encode())).words == items
        )


@given(st.lists(st.text("ab,;:.-–(n) #1'", max_size=12).map(lambda text: " ".join(f"{text}a".split())), min_size=1))
def test_quotes_keep_any_item_whole(items):
    for separator in (", ", "\n"):
        assert split_list(separator.join(f'"{item}"' for item in items)) == items
    assert split_list(join_list(items)) == items


@given(st.text("ab1 \n\t,;|\"'[]{}():.-–#•@\u200b", max_size=40))
def test_any_text_gives_distinct_trimmed_items_or_a_refusal(text):
    try:
        items = parse_word_list(text).words
    except InputError:
        return
    assert items == list(dict.fromkeys(item.strip() for item in items if item.strip()))


def test_a_cell_of_a_column_is_one_item(tmp_path):
    write_sheet(tmp_path / "a.xlsx", ["Word", "Hint"], [["Paris, France", "city"], [None], [1984, "year"]])
    assert read_word_list(str(tmp_path / "a.xlsx")).words == ["Paris, France", "1984"]


def test_of_several_sheets_the_one_with_a_column_of_words_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet()
    for row in [["Top queries", "Clicks"], ["comet", 3]]:
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read_word_list(tmp_path / "a.xlsx").words == ["comet"]


def test_words_that_could_head_a_list_are_kept_inside_one(read):
    assert read("a.txt", "letter\nword\nphrase").words == ["letter", "word", "phrase"]
    assert read("a.csv", "letter\nword\nphrase").words == ["letter", "word", "phrase"]
    assert read("a.csv", "word,letter").words == ["word", "letter"]
    assert read("a.txt", '"word"\nletter').words == ["word", "letter"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n", "no words"),
        ("a.csv", "Word,Meaning\n", "no words"),
        ("a.txt", "comet\tice\nmoon\trock\n", "several columns"),
        ("a.txt", "comet,a ball of ice\nmoon,a big rock\n", 'the definition of "comet"'),
        ("a.txt", "comet,a ball of ice;moon,a big rock", 'the definition of "comet"'),
        ("a.json", '["comet", "moon"', "opens like JSON"),
        ("a.json", '[["comet"], ["moon"]]', "not a list of words"),
        pytest.param("a.txt", "a\n" * 100_001, "limit of 100,000 rows", id="long"),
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


@pytest.mark.parametrize(
    "markers",
    [
        "a. b. c.",
        "A. B. C.",
        "(a) (b) (c)",
        "A) B) C)",
        "i. ii. iii.",
        "I. II. III.",
        "1. a. b.",
        "\uf0a7 \uf0d8 \uf0fc",
    ],
)
@pytest.mark.parametrize("gap", ["\t", " "])
def test_items_may_be_counted_in_letters(read, markers, gap):
    lines = [f"{marker}{gap}{word}\r\n" for marker, word in zip(markers.split(), WORDS, strict=True)]
    assert read("a.txt", "".join(lines)).words == WORDS


def test_a_letter_that_counts_nothing_is_kept():
    assert split_list("E. coli\nJ. Smith\nA. Lincoln") == ["E. coli", "J. Smith", "A. Lincoln"]
    assert split_list("o\tcomet\no\tmoon") == ["comet", "moon"]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Meadow\nGive up\nHope\nParis\nSeven\nNew York", ["meadow", "give up", "hope", "Paris", "seven", "New York"]),
        ("MEADOW@end\nLANTERN\nUS", ["meadow@end", "lantern", "US"]),
        ('Meadow\nLantern\n"Apple"', ["meadow", "lantern", "Apple"]),
        ('"1."\t"Meadow"\n"2."\t"Lantern"', ["meadow", "lantern"]),
        ("Meadow\nlantern", ["Meadow", "lantern"]),
        ("Grace\nJosh\nRose\nParis", ["Grace", "Josh", "Rose", "Paris"]),
        ("Apple, Orange", ["Apple", "Orange"]),
    ],
)
def test_a_capital_on_every_line_marks_no_name(text, items):
    assert parse_word_list(text).words == items


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "1.\tFragile – Easily broken, delicate\r\n2.\tLantern\r\n3.\tMeadow\r\n4.\tWhisper"),
        ("a.txt", "fragile (Easily broken, delicate)\nlantern\nmeadow\nwhisper"),
        ("a.csv", 'No,Word,Meaning\n1,Fragile,"Easily broken, delicate"\n2,Lantern\n3,Meadow,\n4,Whisper,'),
        ("a.txt", "#separator:tab\nfragile\tEasily broken, delicate\nlantern\nmeadow\nwhisper"),
    ],
)
def test_a_definition_stays_with_its_word(read, name, content):
    found = read(name, content)
    assert found.words == ["fragile", "lantern", "meadow", "whisper"]
    assert found.definitions == {"fragile": "Easily broken, delicate"}


def test_one_capitalized_word_after_a_dash_is_a_definition():
    assert parse_word_list("Fragile – Delicate\nLantern\nMeadow").definitions == {"fragile": "Delicate"}
