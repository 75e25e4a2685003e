"""What a document shows by its layout, and not by its characters."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from made_documents import lines, pdf, read, saved

from keywright.files.text import Upload
from keywright.files.word_lists import read_word_list

RAISED = '<w:vertAlign w:val="superscript"/>'
WHITE = '<w:color w:val="FFFFFF"/>'
DARK = '<w:shd w:val="clear" w:fill="000080"/>'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(runs)}</w:p>"


def table(*cells, settings=""):
    return (
        f"<w:tbl><w:tblPr>{settings}</w:tblPr><w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr></w:tbl>"
    )


def word_file(*blocks, numbering=""):
    document = docx.Document()
    for parent, xml in ((document.element.body, blocks), (document.part.numbering_part.element, numbering)):
        parent[:0] = parse_xml(f"<w:body {nsdecls('w', 'm')}>{''.join(xml)}</w:body>")
    return saved(document)


@pytest.mark.parametrize(
    ("before", "above", "text"),
    [
        ("It is 10", "6", "It is 10⁶ now."),
        ("It is £30", "12", "It is £30¹² now."),
        ("It is 10", "-2", "It is 10⁻² now."),
        ("It is 2", "n", "It is 2^n now."),
        ("It is 2", "nd", "It is 2nd now."),
        ("It is Oakly", "TM", "It is Oakly™ now."),
        ("It is so", "[4]", "It is so[4] now."),
    ],
)
def test_a_superscript_does_not_run_into_its_word(before, above, text):
    assert read("a.html", f"<p>{before}<sup><a>{above}</a></sup> now.") == text
    assert read("a.html", f'<p>{before}<span style="vertical-align: super">{above}</span> now.') == text
    assert read("a.docx", word_file(paragraph(run(before), *(run(c, RAISED) for c in above), run(" now.")))) == text
    drawn = f"BT /F 12 Tf 72 700 Td ({before}) Tj /F 8 Tf 5 Ts ({above}) Tj /F 12 Tf 0 Ts ( now.) Tj ET"
    assert read("a.pdf", pdf(drawn)) == text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Now ~~$20~~ $15."),
        ("a.html", "<p>Now <s><del>$20 </del></s>$15."),
        ("a.html", '<style>.was { text-decoration: line-through }</style><p>Now <b class="was">$20</b> $15.'),
        (
            "a.html",
            '<style>.cost b{text-decoration:line-through}</style><b>Now</b> <i class="cost"><b>$20</b></i> $15.',
        ),
        ("a.docx", word_file(paragraph(run("Now "), run("$20", "<w:strike/>"), run(" $15.", '<w:strike w:val="0"/>')))),
        ("a.pdf", pdf(lines(700, "Now $20 $15.") + "99 703 20 1 re f 122 698 20 1 re f 20 703 500 0.5 re f")),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_a_struck_out_price_is_left_out_and_named(name, content, caplog):
    assert read(name, content) == "Now $15."
    assert caplog.messages == [f"note: in {name}, struck-out text was not read: '$20'"]


def test_white_text_is_read_only_on_a_colour(caplog):
    page = """<style>.pale { color: #FFF } main .band { background: navy }</style><main>
    <p>One.<font color="white">no</font></p><p class="pale">no</p><p style="color: rgb(255, 255, 255)">no</p>
    <div class="band"><p class="pale">Two.</p></div><table bgcolor="red"><tr><td style="color:white">Three.</table>
    <div class="pale"><p style="color: black">Four.</p></div>"""
    document = word_file(
        paragraph(run("One."), run("no", WHITE), run("tiny", '<w:sz w:val="2"/>')),
        *[table(paragraph(run("no", WHITE)), settings='<w:tblStyle w:val="TableGrid"/>')] * 2,
        paragraph(run("Two.", WHITE), settings=DARK),
        table(f"<w:tcPr>{DARK}</w:tcPr>" + paragraph(run("Three.", WHITE))),
        table(paragraph(run("Four.", WHITE)), settings='<w:tblStyle w:val="DarkList"/>'),
    )
    assert read("a.html", page) == read("a.docx", document) == "One.\n\nTwo.\n\nThree.\n\nFour."
    assert [message.partition(", ")[2] for message in caplog.messages] == [
        "white text was not read: 'no', 'no', 'no'"
    ] * 2
    assert read("a.html", '<link rel="stylesheet" href="a.css"><p class="hero"><font color="white">Hi.</font>') == "Hi."


def test_equations_read_as_typed():
    def part(tag, text):
        return f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>"

    fraction = f"<m:f><m:fPr/>{part('num', 'a+b')}{part('den', '2')}</m:f>"
    root = f"<m:rad><m:deg/><m:e><m:sSup>{part('e', 'x')}{part('sup', '3')}</m:sSup></m:e></m:rad>"
    document = word_file(
        paragraph(run("Add 1"), f"<m:oMath>{fraction}</m:oMath>", run(" to "), f"<m:oMath>{root}</m:oMath>")
    )
    page = """<p>Add 1<math><mfrac><mrow><mi>a</mi> <mo>+</mo> <mi>b</mi></mrow> <mn>2</mn></mfrac></math> to
    <math><semantics><msqrt><msup><mi>x</mi><mn>3</mn></msup></msqrt><annotation>tex</annotation></semantics></math>"""
    assert read("a.docx", document) == read("a.html", page) == "Add 1 (a+b)/2 to √x³"


def test_lists_keep_their_numbers():
    def level(depth, style, label):
        settings = f'<w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/>'
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    def item(text, depth=0, listed=90):
        return paragraph(run(text), settings=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{listed}"/></w:numPr>')

    numbering = f"""<w:abstractNum w:abstractNumId="90">{level(0, "decimal", "%1.")}{level(1, "lowerLetter", "%2.")}
    </w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num><w:num w:numId="91">
    <w:abstractNumId w:val="90"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""
    bullet = paragraph(run("Rest"), settings='<w:pStyle w:val="ListBullet"/>')
    items = [
        item("Mix"),
        item("flour", 1),
        item("Bake"),
        item("hot", 1),
        item("Cool", 0, 91),
        item("Eat", 0, 91),
        bullet,
    ]
    page = """<ol><li>Mix<ol type=a><li>flour</ol><li><p>Bake<ol type=a><li>hot</ol></ol><ol start=7><li>Cool
    <li>Eat</ol><ul><li>Rest</ul>"""
    text = "1. Mix|a. flour|2. Bake|a. hot|7. Cool|8. Eat|Rest".replace("|", "\n\n")
    assert read("a.docx", word_file(*items, numbering=numbering)) == read("a.html", page) == text
    assert read("a.md", "3. Mix\n1. Bake") == "3. Mix\n\n4. Bake"
    assert read("a.html", "<ol type=I start=14 reversed><li>Mix<li>Bake") == "XIV. Mix\n\nXIII. Bake"


def test_word_joins_what_shows_as_one_word_and_no_more():
    document = word_file(
        paragraph(run("S"), settings='<w:framePr w:dropCap="drop"/>'),
        paragraph(run("ummer at the wind"), settings='<w:rPr><w:del w:id="1"/></w:rPr>'),
        paragraph(run("mill"), '<w:r><w:br w:type="page"/></w:r>', run("was long.")),
    )
    assert read("a.docx", document) == "Summer at the windmill was long."


def test_a_cells_paragraphs_stay_apart_and_in_their_column():
    rows = [
        table(paragraph(run(word)), paragraph(run("a thing in the sky")) + paragraph(run("seen at night")))
        for word in ("comet", "moon")
    ]
    assert read("a.docx", word_file(rows[0])) == "comet\ta thing in the sky\n\n\tseen at night"
    assert read_word_list(Upload("a.docx", word_file(*rows))).words == ["comet", "moon"]


def test_strict_ooxml_is_read():
    with zipfile.ZipFile(io.BytesIO(word_file(paragraph(run("Tea."), run("no", "<w:vanish/>"))))) as usual:
        parts = {name: usual.read(name) for name in usual.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as strict:
        for name, data in parts.items():
            for kind in (b"wordprocessingml", b"officeDocument"):
                data = data.replace(b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/" + kind)
            strict.writestr(name, data)
    assert read("a.docx", file.getvalue()) == "Tea."


@pytest.mark.parametrize(
    ("rotation", "turning"),
    [
        (90, "0 1 -1 0 612 0"),
        (0, "0 1 -1 0 612 0"),
        (180, "-1 0 0 -1 612 792"),
        (270, "0 -1 1 0 0 792"),
        (90, "1 0 0 1 0 0"),
    ],
)
def test_a_turned_page_loses_no_word(rotation, turning):
    text = ["Engineers inspected the northern foundations on Wednesday and", "recommended immediate strengthening."]
    page = f"{turning} cm {lines(500, *text)}{lines(300, 'resignation', state='1 g')}"
    assert read("a.pdf", pdf(page, rotation=rotation)) == " ".join(text)


@pytest.mark.parametrize("drawn_first", [True, False])
@pytest.mark.parametrize(
    ("cap", "rest", "word"),
    [
        ("S", "ummer", "Summer"),
        ("A", "fter", "After"),
        ("A", "dry", "A dry"),
        ("A", "long", "A long"),
        ("A", "long the", "Along the"),
        ("A", "round midnight", "Around midnight"),
    ],
)
def test_a_drop_cap_opens_its_line(cap, rest, word, drawn_first):
    parts = [
        lines(686, cap, size=36),
        lines(700, f"{rest} days came to the mill by", "the sea.", state="1 0 0 1 27 0 cm"),
    ]
    assert (
        read("a.pdf", pdf("".join(parts if drawn_first else parts[::-1])))
        == f"{word} days came to the mill by the sea."
    )


@pytest.mark.parametrize(
    "drawn",
    ["[(Zo) -111 (¨) 444 (e is here.)] TJ", "[(Zoe) 444 (¨) -111 ( is here.)] TJ", "(Zoe is here.) Tj 15 0 Td (¨) Tj"],
)
def test_an_accent_drawn_apart_joins_its_letter(drawn):
    assert read("a.pdf", pdf(f"BT /F 12 Tf 72 700 Td {drawn} ET")) == "Zoë is here."


def test_a_hyphen_beside_a_number_joins_its_line_to_the_next():
    text = read("a.pdf", pdf(lines(700, "Take the B-", "52 for a 20-", "minute ride, or a 5-", "or 6-hour one.")))
    assert text.split() == [
        "Take",
        "the",
        "B-52",
        "for",
        "a",
        "20-minute",
        "ride,",
        "or",
        "a",
        "5-",
        "or",
        "6-hour",
        "one.",
    ]


def test_a_word_runs_on_past_a_page_number():
    pages = [lines(700, "We walked to the reser-") + lines(30, "1"), lines(700, "voir at noon.")]
    assert read("a.pdf", pdf(*pages)) == "We walked to the reservoir at noon."


def test_running_heads_may_alternate():
    days = ["Monday came.", "Tuesday came.", "Wednesday came.", "Thursday came."]
    pages = [lines(760, ["The Mill", "A History"][n % 2]) + lines(700, day) for n, day in enumerate(days)]
    assert read("a.pdf", pdf(*pages)).split() == " ".join(days).split()


@pytest.mark.parametrize("bullets", ["62 702 4 4 re f 62 688 4 4 re f", ""])
def test_the_items_of_a_list_in_a_pdf_stay_apart(bullets):
    items = [f"{'' if bullets else '• '}{item}" for item in ("a red bag", "a warm coat")]
    assert read("a.pdf", pdf(lines(700, *items) + bullets)) == "\n\n".join(items)


def test_a_taller_line_does_not_end_its_sentence():
    opening = ["The ferry leaves at noon on most days", "of the week, and it costs no more than"]
    page = lines(700, *opening) + lines(664, "a bus would, if there were still one.")
    assert "\n" not in read("a.pdf", pdf(page))
