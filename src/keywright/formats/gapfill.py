"""Gap-fill exercises: a blank for every keyword, a word bank, and the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from keywright.formats.extras import NAME_LINE, Extras
from keywright.formats.pieces import Piece, cut, found_forms
from keywright.rules.inflection import inflect
from keywright.rules.languages import stop_words
from keywright.rules.lemmas import without_lead
from keywright.rules.result import Placement, Verdict
from keywright.rules.text import lower_case, normalize

_BLANK = "_" * 12  # whatever the answer's length
_TELLING_LETTERS = 3


@dataclass(frozen=True)
class Exercise:
    instruction: str
    bank: list[str]
    text: str  # with numbered blanks
    questions: list[str]
    answers: str  # to the blanks, then a line for each question


def gapped(verdict: Verdict) -> list[Piece]:
    """Each piece that has a keyword is a gap."""
    return list(cut(verdict, partial(_telling_forms, language=verdict.language)))


def exercises(texts: Sequence[Verdict], extras: Extras) -> list[Exercise]:
    return [exercise(text, extras.asked(at), extras.key(at)) for at, text in enumerate(texts)]


def exercise(verdict: Verdict, questions: Sequence[str] = (), key: Sequence[str] = ()) -> Exercise:
    parts, gaps = [], []
    for text, keyword in gapped(verdict):
        if keyword:
            gaps.append((keyword, normalize(text)))
        parts.append(f"({len(gaps)})\u00a0{_BLANK}" if keyword else text)
    bank = _shuffled(list(dict.fromkeys(keyword for keyword, _ in gaps)), Random(ascii(verdict.text)))
    sentences = ["Fill each blank from the word bank."]
    if len(gaps) > len(bank):
        sentences.append("A word may be needed more than once.")
    if any(lower_case(normalize(keyword)) != lower_case(answer) for keyword, answer in gaps):
        sentences.append("A word may need another form.")
    answers = "  ".join(f"({number})\u00a0{answer}" for number, (_, answer) in enumerate(gaps, 1))
    blanks = {keyword: number for number, (keyword, _) in reversed(list(enumerate(gaps, 1)))}
    asked = [_blanked(replace(verdict, text=question), blanks) for question in questions]
    return Exercise(" ".join(sentences), bank, "".join(parts), asked, "\n".join([answers, *key]))


def _blanked(question: Verdict, blanks: dict[str, int]) -> str:
    """A keyword in a question would give its blank away, so that blank stands in its place."""
    return "".join(
        f"({blanks[keyword]})\u00a0{_BLANK}" if keyword in blanks else text for text, keyword in gapped(question)
    )


def gapfill(texts: Sequence[Verdict], extras: Extras) -> str:
    """Plain text, with all the answers at the end."""
    name_line = "    ".join(f"{label}: {'.' * 24}" for label in NAME_LINE)
    sheet, key = [f"{extras.title}\n\n{name_line}\n"] if extras.title else [], []
    for number, made in enumerate(exercises(texts, extras), 1):
        heading = f"Exercise {number}\n" if len(texts) > 1 else ""
        asked = "".join(f"\n{question}\n{'.' * 60}\n" for question in made.questions)
        sheet.append(f"{heading}{made.instruction}\n\nWord bank: {' | '.join(made.bank)}\n\n{made.text}\n{asked}")
        key.append(f"{heading}{made.answers}\n")
    if extras.glossary:
        sheet.append("Glossary\n\n" + "".join(f"{word}: {meaning}\n" for word, meaning in extras.glossary.items()))
    return "\n\n".join([*sheet, "\n".join(["-" * 40 + "\nAnswers\n", *key])]).replace("\u00a0", " ")


def _telling_forms(placement: Placement, language: str) -> list[str]:
    """What would give the answer away: the keyword in any case, and the inflections that look like it."""
    forms = found_forms(placement)
    for form in map(normalize, found_forms(placement)):
        lower = lower_case(form)
        if not (form.isupper() or lower in stop_words(language)):  # "us" says nothing of "US"
            stem = without_lead(lower, language)
            least = min(_TELLING_LETTERS, max(len(stem) - 1, 2))  # "cried" tells "cry"; "see" does not tell "saw"
            forms += [lower, *(other for other in inflect(lower, language) if other[:least] == stem[:least])]
    return forms


def _shuffled(words: list[str], random: Random) -> list[str]:
    """Never in the order of the blanks."""
    bank = list(words)
    while len(words) > 1 and bank == words:
        random.shuffle(bank)
    return bank
