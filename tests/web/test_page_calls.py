"""The limits and refusals of the calls that only the page makes."""

import base64
import io

import docx
import pytest

from keywright.web.lists import MAX_LISTED
from keywright.web.spreadsheets import MAX_ROWS

WORDS = [f"word{number}" for number in range(MAX_LISTED + 1)]
LONG_SETTINGS = {"into": "Text", "typed": {"prompt": "a " * 20_000}}


def sent(name, text):
    return {"name": name, "content": base64.b64encode(text.encode()).decode()}


@pytest.mark.parametrize(
    ("call", "body", "cause"),
    [
        ("list", {"text": "\n".join(WORDS)}, "limit is 500"),
        ("list", {"text": 5}, "reload"),
        ("list", ["a"], "reload"),
        ("document", {"file": {"name": "a.txt", "content": "a"}}, "reload"),
        ("table", {"file": sent("a.csv", "keywords\n" + "cat\n" * (MAX_ROWS + 1))}, "2,000"),
        ("table", {"file": sent("a.csv", "keywords\n")}, "no rows"),
        ("table-requests", {"file": sent("a.csv", "keywords\ncat"), "settings": LONG_SETTINGS}, "every row"),
        ("download", {"format": "gapfill", "drafts": [{"request": {"keywords": []}, "text": "A."}]}, "keywords"),
        ("rewordings", {"request": {"keywords": []}, "offset": 0}, "sentence"),
        ("rewordings", {"request": {"keywords": [], "task": "fit", "text": "A."}, "offset": 2}, "sentence"),
    ],
)
def test_a_wrong_call_is_told_why(client, call, body, cause):
    response = client.post(f"/api/page/{call}", json=body)
    assert (response.status_code, cause in response.json()["error"]) == (422, True), response.text


def test_a_limit_is_blamed_only_if_the_request_could_be_met_without_it(client):
    def blamed(**request):
        return client.post("/api/page/plan", json={"request": request}).json()["fields"]

    assert blamed(keywords=["a", "b", "c"], words=2, max_chars=500) == ["words"]
    assert blamed(keywords=["lighthouse"], words=20, max_chars=5) == ["max_chars"]
    assert blamed(keywords=["a@end", "b@start"], ordered=True, words=50) == []


def test_a_word_file_takes_any_text(client):
    drafts = [{"request": {"keywords": ["cat"]}, "text": text} for text in ("A cat\x00.\nIt sat.", "")]
    file = client.post("/api/page/download", json={"format": "docx", "drafts": drafts}).content
    assert [part.text for part in docx.Document(io.BytesIO(file)).paragraphs] == ["1", "A cat\ufffd.", "It sat.", "2"]
