import re

import pytest
from writing.babbler import Babbler
from writing.scripted import Scripted

from keywright.writing.condensing import condense, is_long
from keywright.writing.jobs import run_alone


class Noter:
    """A responder whose notes on a part are its first words."""

    def __init__(self, words):
        self.read, self._words = [], words

    def replies(self, conversations, *_):
        yield from ()
        parts = [conversation[-1].content for conversation in conversations]
        self.read += parts
        return [[" ".join(part.split()[: self._words])[:1000]] if self._words else [] for part in parts]


def document(sentences):
    return " ".join(f"The keeper wrote down entry number{number} that night." for number in range(sentences))


@pytest.mark.parametrize("words", [120, 0])
def test_every_sentence_is_read_in_parts_with_work_that_grows_with_the_length(words):
    work = []
    for sentences in (500, 5000):
        noter = Noter(words)
        notes = run_alone(condense(noter, document(sentences), ["number321"], lambda *_: None))
        assert set(re.findall(r"number(\d+) ", " ".join(noter.read))) >= set(map(str, range(sentences)))
        assert not any(map(is_long, noter.read))
        assert "The keeper wrote down entry number321 that night." in notes
        assert len(notes.split()) < 2500
        work.append(sum(map(len, noter.read)))
    assert work[1] < 13 * work[0]


@pytest.mark.parametrize("text", ["word " * 5000, "字" * 50_000])
def test_a_document_without_sentences_is_read_in_parts_too(text):
    noter = Noter(20)
    run_alone(condense(noter, text, [], lambda *_: None))
    assert not any(map(is_long, noter.read))
    assert "".join(noter.read).count(text[0]) >= text.count(text[0])


def test_a_summary_is_drafted_from_notes_on_the_whole_document(writer_of):
    note, summary = "A heron came at last.", "The keeper wrote all night, and a heron came."

    def reply(message):
        return summary if note in message else note if "Then a heron" in message else "Entries."

    writer, steps = writer_of(engine := Scripted(reply, knows=f"{note} {summary} {document(1)}")), []
    text = f"{document(200)} Then a heron landed. {document(100)}"
    request = {"task": "summary", "document": text, "prompt": "Be plain.", "keywords": [], "words": [8, 10]}
    (result,) = writer.run(request, steps.append)
    assert result.text == summary
    assert any(note in message and "New summary" in message for message in engine.asked)
    assert steps[0].fraction == 0


def test_a_later_draft_does_not_take_notes_on_the_notes(writer_of, monkeypatch):
    read = []

    def long_notes(responder, source, *_):
        yield from ()
        read.append(source)
        return document(200)

    monkeypatch.setattr("keywright.writing.loop.condense", long_notes)
    writer_of(Babbler(chats=True)).summarize(document(300), words=(6, 12), n=5, beams=1, allow_new=True, seed=0)
    assert read == [document(300)]
