"""The one-pass finders against a plain version, which tries a regular expression for each form."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keywright
from keywright import InputError
from keywright.rules.guard import Guard
from keywright.rules.matching import BanFinder, PhraseFinder
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.text import is_word, normalize, original_spans

LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
START = rf"(?<!{LETTER})(?:(?<!{LETTER}')|(?<=(?<!{LETTER})s')(?i:(?=[aiéê])))(?!(?<=\d[.,])\d)"
END = rf"(?!{LETTER})(?!'(?![sS](?!{LETTER})){LETTER})(?!(?<=\d)[.,]\d)"
PARTS = [*"aabbAsσςΣİi55", "fi", "ﬁ", "e\u0301", "é", "\u0301", *"    --\u2011—’'.,!$_\u00ad\u200b\n"]


def texts(most):
    return st.lists(st.sampled_from(PARTS), max_size=most).map("".join)


@st.composite
def texts_with_forms(draw):
    text = normalize(draw(texts(25)))
    slices = st.tuples(st.integers(0, len(text)), st.integers(1, 5)).map(lambda s: text[s[0] : s[0] + s[1]])
    forms = draw(st.lists(slices | slices.map(str.lower) | texts(3), min_size=1, max_size=4))
    return text, [normalize(form) for form in forms if is_word(form)]


def plain_spans(text, patterns):
    matches = (re.compile(START + pattern).match(text, at) for pattern in patterns for at in range(len(text)))
    return sorted((match.span() for match in matches if match), key=lambda span: (span[0], -span[1]))


def plain_pattern(form):
    if form == form.lower():
        return f"(?i:{re.escape(form)}){END}"
    raised = form[0].upper() + form[1:] if form.split()[0].islower() else form
    return f"(?:{re.escape(form)}|{re.escape(raised)}){END}"


@settings(max_examples=500)
@given(texts_with_forms())
def test_first_occurrences_and_counts_agree(case):
    text, forms = case
    phrases = [forms, *([form] for form in forms)]
    finder = PhraseFinder(phrases)
    found, counts = finder.find(text), finder.count(text, (1 << len(phrases)) - 1)
    for number, own in enumerate(phrases):
        spans = plain_spans(text, map(plain_pattern, own))
        assert ([found[number].span()] if number in found else []) == spans[:1]
        count = counted_to = 0
        for start, end in spans:
            if start >= counted_to:
                count, counted_to = count + 1, end
        assert counts[number] == count


@settings(max_examples=500)
@given(texts_with_forms(), st.booleans())
def test_bans_agree(case, starred):
    text, forms = case
    for form in (form.replace("İ", "i").lower() for form in forms):
        spaced, star = form.replace("-", " ").strip(), starred and form[-1].isalnum()
        patterns = [f"(?i:{re.escape(v)}){'' if star else END}" for v in (spaced, normalize(spaced))]
        assert bool(BanFinder([[form + "*" * star]]).find(text)) == bool(plain_spans(text.replace("-", " "), patterns))


@settings(max_examples=300)
@given(texts(25))
def test_a_span_of_the_normalized_text_is_found_in_the_original(text):
    plain = normalize(text)
    words = [word for word in re.finditer(r"\S+", plain) if not unicodedata.combining(word.group()[0])]
    spans = original_spans(text, (word.span() for word in words))
    assert [normalize(text[start:end]) for start, end in spans] == [word.group() for word in words]


@pytest.mark.parametrize(
    ("avoid", "text", "banned"),
    [
        ("world class", "A world-class cook.", True),
        ("world-class", "It is World class.", True),
        ("world class", "The world, class by class.", False),
        ("sparkl*", "It was Sparkling.", True),
        ("sparkl*", "An unsparkling spark.", False),
        ("top rat*", "A top-rated cook.", True),
        ("!", "Stop! Go.", True),
        ("—", "Stop—go.", True),
        ("-", "Stop go.", False),
        ("*", "Stop go.", False),
        ('"', "He said “go”.", True),
        ("“", 'He said "go".', False),
        ("...", "Well… go.", True),
        ("well…", "Well... go.", True),
        ("--", "Stop—go.", True),
        ("gray/grey", "A grey cat.", True),
        ("cheap - tacky", "A tacky hat.", True),
        ("flavo(u)r", "What flavor?", True),
        ("flavo(u)r", "What flavour?", True),
        ("and/or", "Tea and cake.", False),
        ("and/or", "Tea and/or cake.", True),
        ("km/h", "It is 5 km.", False),
        ("amour", "C'est l’amour.", True),
    ],
)
def test_what_an_avoided_entry_bans(avoid, text, banned):
    assert keywright.check(text, avoid=[avoid]).satisfied != banned


@pytest.mark.parametrize(
    "avoid", ["*ly", "*ice*", "gr*y", "gr?y", "top* rated", "-ly", "gr[ae]y", "nic.*", "nice|fly", "/fly/"]
)
def test_a_wildcard_that_would_ban_nothing_is_refused(avoid):
    with pytest.raises(InputError, match="wildcard"):
        keywright.check("A nice grey fly.", avoid=[avoid])


LOOSE = [
    ("Oakly Camp Stove", "Buy the Oakly® Camp™ Stove.", "Oakly® Camp™ Stove"),
    ("Oakly® Camp Stove", "Buy the Oakly® Camp™ Stove.", "Oakly® Camp™ Stove"),
    ("hiver", "Voici l'hiver.", "hiver"),
    ("elle", "Il dit qu’elle dort.", "elle"),
    ("acqua", "Il sapore dell'acqua.", "acqua"),
    ("cure", "It is a cure² for all.", "cure"),
    ("£25", "It costs £25³ now.", "£25"),
]


@pytest.mark.parametrize(
    ("keyword", "text", "matched"),
    [
        *LOOSE,
        ("Oakly® Stove", "Buy the Oakly Stove.", None),
        ("clock", "At six o'clock.", None),
        ("Arcy", "Ask O'Arcy.", None),
        ("10", "It holds 10³ litres.", None),
        ("10³", "It holds 10³¹ litres.", None),
        ("cm", "It is 4 cm² in all.", None),
        ("cm²", "It is 4 cm² in all.", "cm²"),
    ],
)
def test_what_stands_around_a_word_and_is_no_part_of_it(keyword, text, matched):
    assert keywright.check(text, [keyword]).keywords[0].matched == matched


@pytest.mark.parametrize(("keyword", "text", "_"), LOOSE)
def test_the_guard_wants_a_keyword_plain_at_first_unless_the_user_typed_it_otherwise(keyword, text, _):
    def after(written, **fields):
        planned = plan(parse_request({"keywords": [keyword], "words": [12, 20], **fields}))
        guard = Guard(planned.layout, planned.lengths)
        return guard.advance(guard.start(), f" {written} ".encode())

    assert after(text) is None
    assert not after(f"{keyword}. {text}").owed
    assert not after("Go", begin=text).owed


@pytest.mark.parametrize(
    ("keyword", "text", "matched"),
    [
        ("give up", "She gave it up.", "gave it up"),
        ("put off", "Put the meeting off till May.", "Put the meeting off"),
        ("pick up", "He picks Tom's old hat up.", "picks Tom's old hat up"),
        ("take away", "They took Tom away.", "took Tom away"),
        ("turn on", "She turned the light on and read.", "turned the light on"),
        ("put on", "She put the book on the table.", None),
        ("give up", "She gave it, up there.", None),
        ("give up", "She gave the very old dog up.", None),
        ("look after", "Look it after.", None),
    ],
)
def test_a_phrasal_verb_may_be_split_under_inflect(keyword, text, matched):
    assert keywright.check(text, [keyword], inflect=True).keywords[0].matched == matched
    assert keywright.check(text, avoid=[keyword], inflect=True).satisfied == (matched is None)
    assert not keywright.check(text, [keyword]).satisfied


def test_a_harmless_phrase_is_not_obscene():
    assert keywright.check("A blue tit, a Maine Coon and a chink of light: tit for tat.").satisfied
    assert not keywright.check("A blue tit, you tit.").satisfied
    assert not keywright.check("A blue tit.", avoid=["tit"]).satisfied


def test_many_overlapping_forms_in_a_long_text_are_answered_or_refused():
    keywords = [{"text": "a", "forms": ["a " * size for size in range(2, 21)]}] * 50
    assert "over 1,000 times" in keywright.check("a " * 100_000, keywords, max_uses=1).faults[0].message
    with pytest.raises(InputError, match="limit of 500,000 steps"):
        keywright.check("a " * 100_000, ["a " * 19 + "b"])
    with pytest.raises(InputError, match="limit of 100,000 words"):
        keywright.check("a " * 100_001)
