"""A text's gaps, a sentence at a time, for programs that quiz: Anki's cloze notes and Moodle's GIFT questions."""

import re
from collections.abc import Iterator, Sequence

from keywright.formats.extras import Extras
from keywright.formats.gapfill import gapped
from keywright.formats.pieces import Piece
from keywright.rules.result import Verdict
from keywright.rules.text import normalize, sentence_spans

_MOST_GAPS = 10  # in one note or question; a longer sentence is cut
_ANKI_MARKUP = re.compile(r"""[&<>"#{}:\[\\]""")
_GIFT_MARKUP = re.compile(r"[\\~=#{}:]")
_OTHER_GAP = "[…]"


def anki_notes(texts: Sequence[Verdict], extras: Extras) -> str:
    """A note for each sentence, which makes a card for each of its keywords. Their definitions go on the back."""
    lines = ["#separator:tab", "#html:true", "#notetype:Cloze", *([f"#deck:{extras.title}"] if extras.title else [])]
    for sentence in (sentence for text in texts for sentence in _sentences(text)):
        words = _keywords(sentence)
        front = "".join(
            f"{{{{c{words.index(keyword) + 1}::{_for_anki(text)}}}}}" if keyword else _for_anki(text)
            for text, keyword in sentence
        )
        back = "<br>".join(_for_anki(f"{word}: {extras.glossary[word]}") for word in words if word in extras.glossary)
        lines.append(f"{front.strip()}\t{back}")
    return "\n".join(lines) + "\n"


def gift_questions(texts: Sequence[Verdict], extras: Extras) -> str:
    """GIFT allows one gap in a question, so a sentence is asked once for each, with its other gaps hidden.

    A comprehension question has many right wordings, so it is an essay question, which the teacher marks.
    """
    questions: list[str] = []
    for text in texts:
        sentences = list(_sentences(text))
        bank = " | ".join(sorted(_keywords([piece for sentence in sentences for piece in sentence]), key=str.casefold))
        for sentence in sentences:
            shown = [_OTHER_GAP if keyword else _for_gift(part) for part, keyword in sentence]
            for place, (answer, keyword) in enumerate(sentence):
                if keyword:
                    name = _for_gift(f"{extras.title or 'Gap'} {len(questions) + 1}")
                    asked = "".join([*shown[:place], _short_answer(answer, keyword, extras), *shown[place + 1 :]])
                    questions.append(f"::{name}::[plain]{asked.strip()}\\nWord bank\\: {_for_gift(bank)}\n")
    for number, own in enumerate((own for asked in extras.questions for own in asked), 1):
        name = _for_gift(f"{extras.title or 'Reading'} Q{number}")
        passage, question, answer = map(_for_gift, (normalize(texts[own.passage].text), own.question, own.answer))
        questions.append(f"::{name}::[plain]{passage}\\n\\n{question}{{####{answer}}}\n")
    return "\n".join(questions)


def _short_answer(answer: str, keyword: str, extras: Extras) -> str:
    feedback = f"####{_for_gift(f'{keyword}: {extras.glossary[keyword]}')}" if keyword in extras.glossary else ""
    literal = _for_gift(normalize(answer)).replace("*", "\\*")  # to Moodle, a bare star matches anything
    return f"{{=%100%{literal}{feedback}}}"


def _sentences(verdict: Verdict) -> Iterator[list[Piece]]:
    """Those with a gap, each on one line. No sentence ends inside a gap."""
    pieces = gapped(verdict)
    starts = [start for start, _ in reversed(sentence_spans("".join(piece.text for piece in pieces)))]
    sentences: list[list[Piece]] = [[]]
    at = gaps = 0
    for text, keyword in pieces:
        done = 0
        while starts and starts[-1] <= at + (0 if keyword else len(text)):
            if (start := starts.pop() - at) >= 0:
                sentences[-1].append(Piece(text[done:start]))
                sentences.append([])
                done, gaps = start, 0
        if keyword and gaps == _MOST_GAPS:
            sentences.append([])
            gaps = 0
        sentences[-1].append(Piece(text[done:], keyword))
        at, gaps = at + len(text), gaps + bool(keyword)
    for sentence in filter(_keywords, sentences):
        yield [Piece(re.sub(r"\s+", " ", text), keyword) for text, keyword in sentence]


def _keywords(pieces: list[Piece]) -> list[str]:
    return list(dict.fromkeys(piece.keyword for piece in pieces if piece.keyword))


def _for_anki(text: str) -> str:
    return _ANKI_MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", text)


def _for_gift(text: str) -> str:
    return _GIFT_MARKUP.sub(r"\\\g<0>", text)
