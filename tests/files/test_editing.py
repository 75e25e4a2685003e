"""Putting a changed text back into its file."""

import io
import random
import re
import textwrap
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from keywright import check
from keywright.errors import KeywrightError
from keywright.files.editing import open_document
from keywright.rules.result import Result
from keywright.rules.text import sentence_spans

WORDS = ["boat", "mill", "gate", "river", "lamp", "café", "R&D", "don’t", "well-kept", "the", "the", "a", "of", "by"]
LOOKS = {
    "md": {"bold": "**{}**", "italic": "_{}_", "link": "[{}](https://example.org/the_gate.html)"},
    "html": {"bold": "<b>{}</b>", "italic": '<em class="a">{}</em>', "link": '<a href="/the?a=1&amp;b=>">{}</a>'},
}
OTHER_BLOCKS = {
    "md": ["## The gate", "1. Open the gate.\n2. Row the boat.", "![the boat](a.png)", "| a | b |\n|--|--|\n| 1 | 2 |"],
    "html": ["<h2>The gate</h2>", "<ol><li>Open the gate.<li>Row.</ol>", "<!-- the boat. --><img src=a.png>"],
}


def edited(name, content, old, new):
    document = open_document(content.encode(), name)
    assert old in document.text
    return document.with_text(document.text.replace(old, new)).decode()


def a_sentence(rng, number):
    """Its words in stretches, each with a look or none. The last word is in no other sentence."""
    stretches = [
        (" ".join(rng.choices(WORDS, k=rng.randint(1, 3))), look)
        for look in (None, *rng.choices([None, *LOOKS["md"]], k=2))
    ]
    return [("Then", None), *stretches, (f"x{number}y.", None)]


def paragraphs_of(rng):
    numbers = iter(range(100))
    return [[a_sentence(rng, next(numbers)) for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(2, 5))]


def a_fit(rng, document):
    """The text with some sentences dropped, followed by another or edited outside their links, and their last words."""
    text, touched, dropped = document.text, set(), set()
    locked = list(document.marked.regions())
    for start, end in reversed(sentence_spans(text)[1:]):
        if not (last := re.search(r"x\d+y", text[start:end])) or rng.random() < 0.4:
            continue
        touched.add(last[0])
        words = [word.span() for word in re.compile(r"\S+ ").finditer(text, start + len("Then "), end)]
        first, stop = rng.choice([word for word in words if not any(region.meets(*word) for region in locked)])
        match rng.choice(["drop", "add", "open", "", "new ", "1 < 2 * é ", text[first:stop] + "and, yet, "]):
            case "drop":
                text = text[:start] + text[end:].lstrip(" ")
                dropped.add(last[0])
            case "add":
                text = f"{text[:end]} So it was.{text[end:]}"
            case "open":
                text = f"{text[:start]}And t{text[start + 1 :]}"
            case new:
                text = text[:first] + new + text[stop:]
    return re.sub(r" *\n\n\s*", "\n\n", text).strip(), touched, dropped


def as_result(text):
    return Result(**vars(check(text, ["then"])), seed=0, model="", revision=None, method="", settings={}, version="")


@pytest.mark.parametrize("kind", ["md", "html"])
@pytest.mark.parametrize("seed", range(25))
def test_whatever_the_changes_do_not_list_is_unchanged(kind, seed):
    rng = random.Random(seed)
    line_end, encoding = rng.choice(["\n", "\r\n"]), rng.choice(["utf-8", "utf-8-sig", "utf-16"])

    def written(words, look):
        words = words.replace("&", "&amp;").replace("é", rng.choice(["é", "&eacute;"]))
        return LOOKS[kind][look].format(words) if look else words

    blocks = []
    for paragraph in paragraphs_of(rng):
        line = " ".join(written(*stretch) for sentence in paragraph for stretch in sentence)
        line = textwrap.fill(line, rng.choice([50, 999]), break_on_hyphens=False, break_long_words=False)
        blocks.append(line if kind == "md" else rng.choice(["<p>{}</p>", "<p>\n  {}\n</p>"]).format(line))
        blocks += rng.sample(OTHER_BLOCKS[kind], rng.randint(0, 1))
    source = ("\n\n".join(blocks) + "\n").replace("\n", line_end)
    document = open_document(source.encode(encoding), f"a.{kind}")
    assert document.with_text(document.text) == source.encode(encoding)

    text, touched, dropped = a_fit(rng, document)
    result = document.in_source(as_result(text))
    assert result.text.encode(encoding) == document.with_text(text)
    assert result.keywords[0].matched == "Then"
    for sentence in re.finditer(r"Then\s.*?(x\d+y)\.", source, re.DOTALL):
        if sentence[1] not in touched:
            assert sentence[0] in result.text
            assert not any(sentence[1] in change.before for change in result.changes)
        elif sentence[1] not in dropped:
            now = re.search(rf"(?s:.*)[Tt]hen\s(.*?{sentence[1]})", result.text, re.DOTALL)[1]
            assert re.findall(r"\*\*|_|\]\(.*?\)|</?\w+", now) == re.findall(r"\*\*|_|\]\(.*?\)|</?\w+", sentence[0])
    edges = [0, *(edge for change in result.changes for edge in (change.start, change.end)), len(result.text)]
    between = [re.escape(result.text[start:end].strip()) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    befores = [re.escape(change.before) for change in result.changes]
    undone = r"\s*".join(part for pair in zip(between, [*befores, ""], strict=True) for part in pair)
    assert re.fullmatch(undone, source)
    assert not re.search(r"<p>\s*</p>|\n\s*\n\s*\n|\S  ", result.text)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def looks_of(data, leaving_out):
    """Each paragraph's style and characters, these with their formatting and link, without one kind of revision."""
    found = []
    for paragraph in docx.Document(io.BytesIO(data)).element.body.iter(qn("w:p")):
        runs = [run for run in paragraph.iter(qn("w:r")) if not any(True for _ in run.iterancestors(qn(leaving_out)))]
        characters = [
            (character, tuple(mark.tag for mark in run.iterfind("{*}rPr/*")), bool(run.xpath("ancestor::w:hyperlink")))
            for run in runs
            for character in "".join(text.text for text in run.iter(qn("w:t"), qn("w:delText")))
        ]
        if paragraph.find(f"{{*}}pPr/{{*}}rPr/{qn(leaving_out)}") is None:
            found.append((paragraph.style, characters))
    return found


def add_words(paragraph, words, look):
    run = paragraph.add_run(words)
    run.bold, run.italic = (look == "bold") or None, (look == "italic") or None
    if look == "link":
        paragraph._p.append(link := parse_xml(f'<w:hyperlink {nsdecls("w")} w:anchor="top"/>'))
        link.append(run._r)


@pytest.mark.parametrize("seed", range(12))
def test_rejecting_the_tracked_changes_gives_the_word_document_back(seed):
    rng, made = random.Random(seed), docx.Document()
    for sentences in paragraphs_of(rng):
        paragraph = made.add_paragraph()
        for words, look in (stretch for sentence in sentences for stretch in sentence):
            cut = rng.randint(0, len(words))  # Word starts a run wherever it likes
            add_words(paragraph, " " * bool(paragraph.text), None)
            add_words(paragraph, words[:cut], look)
            add_words(paragraph, words[cut:], look)
        made.add_paragraph("Open the gate.", rng.choice(["Heading 1", "List Bullet"]))
    document = open_document(data := saved(made), "a.docx")
    text, _, dropped = a_fit(rng, document)
    tracked = document.with_text(text)

    assert looks_of(tracked, "w:ins") == looks_of(data, "w:ins")
    accepted = looks_of(tracked, "w:del")
    assert all(characters for _, characters in accepted)
    styled = [
        [own for _, characters in looks for own in characters if any(own[1:])]
        for looks in (accepted, looks_of(data, "w:del"))
    ]
    assert dropped or styled[0] == styled[1]
    old, new = zipfile.ZipFile(io.BytesIO(data)), zipfile.ZipFile(io.BytesIO(tracked))
    assert new.namelist() == old.namelist()
    assert {name for name in old.namelist() if old.read(name) != new.read(name)} <= {"word/document.xml"}


def test_what_a_word_document_does_not_show_is_left_alone():
    made = docx.Document()
    paragraph = made.add_paragraph("It costs ")
    paragraph.add_run("the best $20 ").font.strike = True
    paragraph.add_run("the best $15.")
    document = open_document(saved(made), "a.docx")
    body = docx.Document(io.BytesIO(document.with_text("It costs just $15."))).element
    assert body.xpath("//w:delText/text()") == ["the best"]
    assert not body.xpath("//w:del//w:strike | //w:ins//w:strike")


def test_a_change_within_another_persons_insertion_is_not_nested_in_it():
    made = docx.Document()
    insertion = f'<w:ins {nsdecls("w")} w:id="7" w:author="A"><w:r><w:t>It is the best boat.</w:t></w:r></w:ins>'
    made.add_paragraph()._p.append(parse_xml(insertion))
    body = docx.Document(io.BytesIO(open_document(saved(made), "a.docx").with_text("It is the finest boat."))).element
    assert body.xpath("//w:p/w:ins/@w:author") == ["A", "Keywright", "A"]
    assert body.xpath("//w:ins/w:del//w:delText/text()") == ["best"]
    assert len(set(ids := body.xpath("//@w:id"))) == len(ids)


@pytest.mark.parametrize(
    ("name", "content", "old", "new", "expected"),
    [
        ("a.md", "It is **the best** boat.", "best ", "", "It is **the** boat."),
        ("a.md", "It is the **best** boat.", "best ", "", "It is the boat."),
        ("a.md", "It is the **best** boat.", "best", "finest", "It is the **finest** boat."),
        ("a.md", "See [the best map](/best).", "best ", "", "See [the map](/best)."),
        ("a.md", "Sadly, **the mill** is shut.", "Sadly, the", "The", "**The mill** is shut."),
        ("a.md", "**The mill** is shut.", "The", "Now the", "Now **the mill** is shut."),
        ("a.md", "It rained. It was wet.\n\n![a](b)\n", " It was wet.", "", "It rained.\n\n![a](b)\n"),
        ("a.md", "Dear <name>, it is the best boat.", "best ", "", "Dear <name>, it is the boat."),
        ("a.md", "1. The best boots\n2. A hat", "best ", "", "1. The boots\n2. A hat"),
        ("a.html", "<title>A best boat</title><p>A best boat", "best ", "", "<title>A best boat</title><p>A boat"),
        ("a.html", "<p><b>W</b>e&nbsp;row a boat.</p>", "boat", "canoë", "<p><b>W</b>e&nbsp;row a cano&#235;.</p>"),
        ("a.txt", "Ask for the best re-\r\nsigned lease.\r\n", "best ", "", "Ask for the re-\r\nsigned lease.\r\n"),
        ("a.txt", "  It is wet. We row.\n\n  Go.", "It is wet. ", "", "  We row.\n\n  Go."),
        (
            "a.txt",
            "We all row to the old mill in a\nbig boat.",
            "a\nbig",
            "one small",
            "We all row to the old mill in one\nsmall boat.",
        ),
    ],
)
def test_only_the_changed_words_change(name, content, old, new, expected):
    assert edited(name, content, old, new) == expected


def test_a_character_that_the_encoding_lacks_is_refused():
    document = open_document("Le café est fermé à midi. Il a déjà été payé.".encode("cp1252"), "a.txt")
    assert (
        document.with_text(document.text.replace("midi", "Noël"))
        .decode("cp1252")
        .startswith("Le café est fermé à Noël")
    )
    with pytest.raises(KeywrightError, match="UTF-8"):
        document.with_text(document.text.replace("midi", "Łódź"))


def test_markup_shows_what_is_not_prose():
    source = "# Is it open?\n\nSee [the map](/m) and `run it`. We are *glad*.\n\n- Park here.\n\n> It is wet.\n"
    document = open_document(source.encode(), "a.md")
    assert {(kind, document.text[start:end]) for kind, start, end in document.marked.regions()} >= {
        ("heading", "Is it open?"),
        ("link", "the map"),
        ("code", "run it"),
        ("emphasis", "glad"),
        ("list item", "Park here."),
        ("quotation", "It is wet."),
    }
