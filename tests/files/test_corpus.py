import json
import tracemalloc

import pytest

from keywright.errors import InputError
from keywright.files.corpus import Record, flowing_text, read_corpus

HEADER = "storyid,storytitle,sentence1,sentence2,sentence3,sentence4,sentence5"
ROW = 'a1,Tea,Ann woke.,"She said, ""Tea!""",It boiled.,She poured.,She drank.'
STORY = 'Ann woke. She said, "Tea!" It boiled. She poured. She drank.'


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corpus(tmp_path / name, **options)

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{HEADER}\r\n{ROW}\r\n",
        f"{HEADER}\r{ROW}",
        f"{HEADER.upper().replace('SENTENCE', ' Sentence ')}\n{ROW}\n",
        f"My stories, 2024\nText\n\n{HEADER}\n\n,,,,,,\n{ROW}\n{HEADER}\n\n",
        f"{HEADER},,\n{ROW},,\n",
        *(f"{HEADER}\n{ROW}\n".replace(",", mark).replace(f"said{mark}", "said,") for mark in (";", "\t", "|", ", ")),
    ],
)
def test_rocstories_reads_the_same_however_it_was_saved(read, content):
    corpus = read("Stories.CSV", content)
    assert (list(corpus), corpus.task, corpus.skipped) == ([Record(STORY, None, "a1")], "story", {})


@pytest.mark.parametrize("names", [("document", "summary"), ("article", "highlights"), ("Text", "Summary")])
def test_summaries_under_their_usual_names(read, names):
    table = read("news.csv", f'{",".join(names)}\n"Long.\nNews.",Short.\n')
    lines = read("news.jsonl", json.dumps(dict(zip(names, ["Long.\nNews.", "Short."], strict=True))))
    assert (table.task, table[0].text, table[0].document) == ("summary", "Short.", "Long.\nNews.")
    assert table.digest == lines.digest


def test_columns_can_be_named(read):
    content = "Full Report,Gist\nLong.,Short.\n"
    assert read("a.csv", content, text_column="gist", document_column="Full Report")[0] == Record(
        "Short.", "Long.", "2"
    )
    assert read("a.csv", content, text_column="gist").task == "story"


@pytest.mark.parametrize("content", ["One two.\nThree.\n", "\nOne\ntwo.\n \n\nThree.", "One two.\r\nThree.\r\n\r\n"])
def test_plain_text_is_read_by_paragraph_or_else_by_line(read, content):
    assert [record.text for record in read("a.txt", content)] == ["One two.", "Three."]


def test_a_title_does_not_join_the_lines_under_it(read):
    corpus = read("a.txt", "My stories\n\nOne two.\nThree.\n")
    assert ([record.text for record in corpus], corpus.skipped) == (["One two.", "Three."], {"a title": 1})


def test_skipped_rows_are_counted_with_the_reason(read):
    lines = ['{"text": "Good."}', '{"text": ""}', "{broken", '{"text": 5}', "", "{}", '{"text": "a\\ud83d"}']
    corpus = read("a.jsonl", "\n".join(lines))
    reasons = {"text is empty": 2, "not a JSON object": 1, "text is not text": 1, "text holds half of a character": 1}
    assert (len(corpus), corpus.skipped) == (1, reasons)
    assert "skipped 2: text is empty (first at row 2)" in corpus.describe()
    assert read("a.csv", "id,text\n1,Good.\n2,One, two\n").skipped == {"more cells than the header": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "text\n", "empty"),
        ("a.jsonl", '{"text": ""}', "empty.*text is empty"),
        ("a.csv", "title,body\nA,B\n", "no header.*'title,body'"),
        ("a.csv", "sentence1,sentence2\nA.,B.\n", "no column 'sentence3'"),
        ("a.csv", "text,Text\nA.,B.\n", "two columns named 'text'"),
        ("a.csv", 'text\nGood.\n"Never closed\nMore.\n', "line 3"),
        ("a.jsonl", '{"article": "Long."}', "no summary or highlights column"),
        ("a.jsonl", '{"summary": "Short."}', "no document or article column"),
        ("a.json", '[{"text": "A."}]', "not JSON Lines"),
        ("a.txt", b"caf\0", "Save it as UTF-8"),
        ("a.xlsx", "", "not an Excel workbook"),
        ("a.ods", "", "should end in one of"),
    ],
)
def test_a_bad_corpus_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_first_row_without_its_summary_does_not_hide_the_column(read):
    corpus = read("a.jsonl", '{"document": "Long."}\n{"document": "Longer.", "summary": "Short."}')
    assert (len(corpus), corpus.task, corpus.skipped) == (1, "summary", {"summary is empty": 1})


def test_highlights_become_sentences():
    assert flowing_text(Record("Man held .\nHe denies it", "Long.")) == "Man held. He denies it."
    assert flowing_text(Record("A wrapped\nstory.")) == "A wrapped story."


def test_memory_does_not_grow_with_the_corpus(tmp_path):
    path = tmp_path / "large.csv"
    path.write_text("article,highlights\n" + f"{'x' * 4000},Short.\n" * 2000)
    tracemalloc.start()
    corpus = read_corpus(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(corpus[1999].document) == 4000
    assert peak < path.stat().st_size / 10


def test_a_hugging_face_data_set(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    folder = tmp_path / "news"
    folder.mkdir()
    for split in ("train", "validation"):
        (folder / f"{split}.jsonl").write_text(json.dumps({"article": "Long.", "highlights": split}))
    assert read_corpus(f"hf:{folder}")[0] == Record("train", "Long.", "1")
    assert read_corpus(f"hf:{folder}:default:validation")[0].text == "validation"
    with pytest.raises(InputError, match="Cannot load"):
        read_corpus(f"hf:{folder}:default:test")
