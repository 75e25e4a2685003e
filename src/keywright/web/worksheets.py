"""POST /api/worksheet: a glossary and questions for some texts and, if a format is named, the sheet itself."""

import base64
from dataclasses import asdict, dataclass
from typing import Any

from keywright.errors import InputError
from keywright.formats.extras import Extras
from keywright.formats.rendering import check_format, render
from keywright.rules.kinds import entries
from keywright.rules.parsing import parse_request
from keywright.rules.result import Verdict
from keywright.rules.study_aids import StudyAids, Wanted
from keywright.web.judging import verdict

MAX_TEXTS = 100


@dataclass(frozen=True)
class Order:
    wanted: Wanted
    format: str | None
    title: str | None

    def answer(self, aids: StudyAids) -> dict[str, Any]:
        record = asdict(aids)
        if self.format:
            texts = self.wanted.texts
            sheet = render(texts, self.format, title=self.title, glossary=aids.glossary, questions=aids.questions)
            record["document"] = base64.b64encode(sheet).decode() if isinstance(sheet, bytes) else sheet
        return record


def read_order(record: Any) -> Order:
    """Any other field of the record is a rule for every text, such as `level`."""
    if not isinstance(record, dict) or not record.get("texts"):
        raise InputError('give the "texts", as in {"texts": [{"text": "A gull flew by.", "keywords": ["gull"]}]}')
    texts, glossary, questions, format, title = (
        record.pop(name, None) for name in ("texts", "glossary", "questions", "format", "title")
    )
    judged = [_judged(text, record) for text in entries(texts, "texts", MAX_TEXTS)]
    wanted = Wanted.of(judged, glossary, questions, record)
    if format is not None:
        check_format(str(format), all(text.keywords for text in judged), bool(wanted.questions))
    Extras.of(judged, title, None, ())  # refuses a bad title before the model works
    return Order(wanted, format, title)


def _judged(text: Any, rules: dict[str, Any]) -> Verdict:
    if not isinstance(text, dict):
        raise InputError('each of the "texts" is an object with its "text" and its "keywords"')
    own = {name: value for name, value in text.items() if name != "text"}
    return verdict(parse_request({"keywords": [], **rules, **own}), text.get("text", 0))
