import base64
import io

import docx
import pytest

TEXTS = [{"text": "Gulls flew over the tide.", "keywords": ["gull", "tide"]}]


def test_a_sheet_comes_with_its_glossary_and_questions(client, writer):
    order = {"texts": TEXTS, "inflect": True, "level": "A2", "glossary": {"gull": "a sea bird"}, "questions": 1}
    answer = client.post("/api/worksheet", json=order | {"format": "gapfill-docx"}).json()
    assert answer["glossary"] == {"gull": "a sea bird", "tide": "a thing"}
    assert answer["questions"] == [{"question": "What came first?", "answer": "Gulls", "passage": 0}]
    assert docx.Document(io.BytesIO(base64.b64decode(answer["document"]))).paragraphs[-1].text == "Q1. Gulls"
    assert writer.tested[0]["level"] == "A2"
    assert "document" not in client.post("/api/worksheet", json=order).json()


@pytest.mark.parametrize(
    "wrong",
    [
        *({"texts": texts} for texts in ([], "a", ["a"], [{"keywords": []}], TEXTS * 101)),
        *({"format": format} for format in ("anki", "pdf", ["html"])),
        *({name: [1]} for name in ("title", "glossary", "questions", "level", "titel")),
    ],
)
def test_a_wrong_order_is_refused_before_the_model_works(client, writer, wrong):
    assert client.post("/api/worksheet", json={"texts": TEXTS, "questions": 1} | wrong).status_code == 422
    assert writer.tested == []
