import io
import json
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from made_documents import lines, pdf, read, saved

from keywright.cli.main import run
from keywright.errors import InputError
from keywright.files.text import Upload
from keywright.files.word_lists import read_word_list

PARAGRAPHS = [
    "Ferry returns to the island after the winter",
    "The island's ferry will sail again in March, after a winter in dry dock that cost more than it did when new.",
    "Its café stays shut. The owners say that fares will not rise before the summer, whatever the price of fuel does.",
]
TEXT = "\n\n".join(PARAGRAPHS)
ARTICLE = f"<h1>{PARAGRAPHS[0]}</h1><p>{PARAGRAPHS[1].replace('ferry', '<b>fer</b>ry')}</p>\n<p>{PARAGRAPHS[2]}</p>"
LINKS = "".join(f'<li><a href="/{number}">Another story, number {number}</a></li>' for number in range(20))


@pytest.mark.parametrize("name", ["a.html", "a.txt", "-"])
def test_a_web_page_gives_its_article(name):
    page = f"""<!DOCTYPE html><html><head><title>News</title></head><body><div class="cookie-banner">Cookies!</div>
    <nav><a href="/">Home</a></nav><article>{ARTICLE}</article><div class="more"><ul>{LINKS}</ul></div>
    <div id="comments"><p>What a waste of money, and I have always said so to anyone who would listen.</p></div>
    <footer>All rights reserved.</footer></body></html>"""
    assert read(name, page) == TEXT


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- The captain\n\nwill resign. -->",
        '<script type="application/ld+json">{"articleBody": "The captain will resign."}</script>',
        "<noscript>resign</noscript><template><p>resign</p></template><dialog>resign</dialog>",
        '<p hidden>resign</p><p aria-hidden="true">resign</p><p class="sr-only">resign</p><del>resign</del>',
        '<div style="color: red; DISPLAY : none"><p>resign</p></div><span style="font-size:0px">resign</span>',
        '<p style="position:absolute;left:-9999px">resign</p><p style="opacity: 0">resign</p>',
        '<style>/* { */ p.a, #b { display: none }</style><p class="z a">resign</p><p id="b">resign</p>',
        '<style>div.a > p, .b i { display: none }</style><div class="a b"><p>resign</p><u><i>resign</i></u></div>',
        '<p style="font-size: 1px">resign</p><p style="color: rgba(0, 0, 0, 0)">resign</p>',
        '<p style="color: hsl(0, 0%, 100%)">resign</p><ruby><rt>resign</rt></ruby>',
        '<img src="a.png" alt="resign" title="resign">\U000e0072\U000e0065',
    ],
)
def test_nothing_hidden_is_read(hidden):
    assert read("a.html", f"<html><body>{ARTICLE}{hidden}</body></html>").strip() == TEXT
    assert read("a.md", f"# {TEXT}\n\n{hidden}\n").strip() == TEXT


def test_what_is_hidden_only_on_some_screens_is_read():
    style = "<style>@media print { .a { display: none } } .b { display: none } @media screen { .b { display: block } }"
    page = f'{style}</style><p class="a">One.</p><p class="b">Two.</p><p class="hidden md:block" style="opacity:0.9">3.'
    assert read("a.html", page) == "One.\n\nTwo.\n\n3."


def test_the_style_rule_that_wins_says_whether_a_text_is_hidden():
    style = ".tab.open { display: block } .tab { display: none } .a > p { display: none } .off{display:none !important}"
    style += ".a p { opacity: 0 }"
    tabs = '<p class="tab open">One.</p><p class="tab">no</p><p class="tab open off">no</p>'
    assert read("a.html", f'<style>{style}</style>{tabs}<div class="a"><div><p>Two.</p></div></div>') == "One.\n\nTwo."


def test_a_footnote_of_one_word_is_no_link_in_markdown():
    text = "A [cure][1] was found.[^a]\n\n[^a]: Unconfirmed.\n\n[1]: b.html"
    assert read("a.md", text) == "A cure was found.[^a]\n\n[^a]: Unconfirmed."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_short_draft_comes_through_whole(encoding):
    page = "<p>Dear Zoë,</p><div>Yes.<br>See <a href='x'>this</a> and come\n soon.</div><ul><li>tea<li>cake</ul>Bye."
    assert read("a.htm", page.encode(encoding)) == "Dear Zoë,\n\nYes.\nSee this and come soon.\n\ntea\n\ncake\n\nBye."


@pytest.mark.parametrize(
    "page",
    [
        "<meta charset=utf-8><title>News</title><article><p>One.</p><p>Two.</p></article>",
        "<html><body><p>One.</p></body></html><p>Two.</p>",
        "<html><body><form><p>One.</p></body><p>Two.</p></form></html>",
    ],
)
def test_loose_markup_loses_no_text(page):
    assert read("a.html", page) == "One.\n\nTwo."


@pytest.mark.parametrize("wrapper", ["article", "div"])
def test_a_short_post_on_a_site_comes_through_whole(wrapper):
    post = "<h2>Tea</h2><p>See <a href='x'>this</a>.</p><ul><li>green<li>black</ul><p>Bye.</p>"
    page = f"<header><a href='/'>Site</a></header><nav><ul>{LINKS}</ul></nav><{wrapper}>{post}</{wrapper}><footer>©"
    assert read("a.html", page) == "Tea\n\nSee this.\n\ngreen\n\nblack\n\nBye."


@pytest.mark.parametrize(
    "page", ["<header>{0}</header><article>{1}</article>", "<article><header>{0}</header>{1}</article>"]
)
@pytest.mark.parametrize("links", ["", LINKS], ids=["simple", "busy"])
def test_an_article_keeps_its_headline(page, links):
    body = "".join(
        f"<p>{paragraph} So says report {number}.</p>" for number, paragraph in enumerate(PARAGRAPHS[1:] * 2)
    )
    site = f"<h1><a href='/'>Island News</a></h1><nav>Home</nav>{page}<ul>{links}</ul>"
    assert f"Ferry is back\n\n{PARAGRAPHS[1]}" in read("a.html", site.format("<h1>Ferry is back</h1>", body))


def test_a_page_saved_as_a_single_file():
    part = "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>A caf=C3=A9 op=\nens.</p>"
    assert read("a.mhtml", f'Content-Type: multipart/related; boundary="B"\n\n--B\n{part}\n--B--\n') == "A café opens."


def test_a_blank_to_fill_in_is_no_tag():
    markdown = "Dear <first name>, <b>see</b> the <title> `<x>`.<br>Go <kbd>on</kbd>.\n\n<address>\nLeeds"
    assert read("a.md", markdown) == "Dear <first name>, see the <title> <x>.\nGo on.\n\n<address> Leeds"


@pytest.mark.parametrize("name", ["a.md", "-"])
def test_markdown_gives_what_it_shows(name):
    markdown = (
        "---\ntitle: Draft\n---\n# Rye\n\n![loaf](a.png)\n\nFeed the **starter**, as [the guide](b.md) says.\n\n"
        '<div class="tip">Keep it&nbsp;_warm_.</div>\n\n| Flour | Water |\n|-|-|\n| 1 kg | 700 ml |\n'
    )
    assert read(name, markdown) == (
        "Rye\n\nFeed the starter, as the guide says.\n\nKeep it warm.\n\nFlour\tWater\n\n1 kg\t700 ml"
    )


def test_plain_text_is_left_as_it_is():
    text = "# 1 fan <3\n\n*Sighs.*  A well-known  [sic](ish) line -\nand another.\n"
    assert read("a.txt", text) == text


def test_a_word_document_is_read_as_it_shows():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_heading(PARAGRAPHS[0])
    paragraph = document.add_paragraph(PARAGRAPHS[1])
    document.add_comment(paragraph.runs, "resign")
    paragraph.add_run("resign").font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.styles.add_style("Heir", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Aside"]
    document.add_paragraph("resign", "Heir")
    changed = document.add_paragraph()._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>resign</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>{PARAGRAPHS[2]}</w:t></w:r></w:ins>"))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Fare", "£4"], strict=True):
        cell.text = text
    assert read("a.docx", saved(document)) == f"{TEXT}\n\nFare\t£4"


def test_a_word_list_may_be_a_word_document():
    document = docx.Document()
    for line in ["Week 4 spellings", "comet - a ball of ice", "Dutch oven - a pot"]:
        document.add_paragraph(line)
    assert read_word_list(Upload("a.docx", saved(document))).words == ["comet", "Dutch oven"]


def test_a_pdf_gives_its_paragraphs_without_running_lines():
    first = lines(700, PARAGRAPHS[0], size=20) + lines(
        660,
        "The island's ferry will sail again in March, after a win-",
        "ter in dry dock that cost more than it did when",
        "new.",
    )
    first += lines(604, "Its café stays shut. The owners say that fares will not")
    second = lines(700, "rise before the summer, whatever the price of fuel does.")
    pages = [lines(760, "Island News") + page + lines(30, f"Page {n}") for n, page in enumerate([first, second], 1)]
    assert read("a.pdf", pdf(*pages)) == TEXT


@pytest.mark.parametrize(
    "hidden",
    [
        lines(500, "resign", state="1 g"),
        lines(500, "resign", state="3 Tr"),
        lines(500, "resign", size=1),
        lines(900, "resign"),
        lines(500, "resign") + "72 496 34 15 re f",
    ],
    ids=["white", "undrawn", "tiny", "off the page", "blacked out"],
)
def test_what_a_pdf_does_not_show_is_not_read(hidden):
    banner = "q 60 690 200 30 re f Q " + lines(700, "I see a ferry.", state="1 g")
    assert read("a.pdf", pdf(banner + hidden)) == "I see a ferry."


def test_a_page_that_is_a_picture_is_named(caplog):
    assert read("a.pdf", pdf("9 9 99 99 re f", lines(700, "A ferry."), "")) == "A ferry."
    assert caplog.messages == ["note: in a.pdf, these pages are pictures and were not read: 1"]


def test_words_that_typesetting_split_are_joined():
    copied = "The ﬁrst reser-\nvoir is a well-\r\nknown, long\xad\ning, pre-\nand post-war Anglo-\nSaxon o\u200bffice."
    assert (
        read("a.txt", copied) == "The first reservoir is a well-known, longing, pre- and post-war Anglo-Saxon office."
    )


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Send the re-\nsigned lease, and re-\ncover the sofa.", "Send the re-signed lease, and re-cover the sofa."),
        ("He re-\nsigned from the com-\nmittee.", "He resigned from the committee."),
        ("He re-\nsigned, and she resigned too.", "He resigned, and she resigned too."),
        ("We re-\nceived it.", "We received it."),
    ],
)
def test_a_hyphen_that_changes_a_word_stays_unless_the_text_was_typeset(text, meant):
    assert read("a.txt", text) == read("a.pdf", pdf(lines(700, *text.splitlines()))) == meant


def packed(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", pdf("9 9 99 99 re f"), "probably scanned"),
        ("a.pdf", pdf(lines(700, "Cover"), "9 9 99 99 re f", "9 9 99 99 re f"), "2 of its 3 pages"),
        ("a.pdf", pdf(lines(700, "A ferry."), trailer=LOCK), "locked with a password"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.pdf", pdf(*[""] * 1001), "limit of 1,000 pages"),
        ("a.docx", b"\xd0\xcf\x11\xe0 and more", "locked with a password"),
        ("a.odt", packed("content.xml", "<a/>"), "not a Word document"),
        ("a.docx", packed("word/document.xml", "a" * 6_000_000), "unpacks to 6 MB"),
        ("a.docx", packed("word/media/image1.png", "a" * 7_000_000), "unpacks to 7 MB"),
        ("a.rtf", "{\\rtf1 A ferry.}", "not plain text"),
        ("a.html", '<div id="app"></div><script>show()</script>', "no text without its scripts"),
        ("a.html", "<p>One.</p>" + "<div>" * 3000 + "Two.", "nested too deeply"),
        ("a.html", "<br>" * 100_001, "limit of 100,000 elements"),
        ("a.txt", "https://example.org/ferry\n", "fetches nothing"),
        ("a.txt", "a" * 2_000_001, "over the limit"),
    ],
    ids=lambda value: value if len(value) < 30 and isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_the_commands_read_documents(tmp_path, capsys):
    (tmp_path / "a.html").write_text(f"<html><!-- resign -->{ARTICLE}", encoding="utf-8")
    assert run(["check", str(tmp_path / "a.html"), "ferry", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["text"] == TEXT
    assert run(["keywords", "https://example.org/ferry"]) == 2
    assert "fetches nothing" in capsys.readouterr().err
