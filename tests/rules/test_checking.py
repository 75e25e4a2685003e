import pytest

import keywright
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.text import count_words, sentence_spans, split_sentences


@pytest.mark.parametrize(
    ("keyword", "text", "matched"),
    [
        ("cat", "A catalog, a bobcat.", None),
        ("cat", "The CAT sat.", "CAT"),
        ("can", "I can't.", None),
        ("t", "I can't.", None),
        ("5", "It cost 5,000 or 2.5 each.", None),
        ("5", "I had 5, then 6.", "5"),
        ("Bob", "Bob’s hat.", "Bob"),
        ("dog", "A dog-eared page.", "dog"),
        ("US", "Tell us.", None),
        ("iPhone", "An iphone, an IPhone.", None),
        ("the Navy", "The Navy came.", "The Navy"),
        ("O'Brien", "Ask O’Brien.", "O’Brien"),
        ("café", "Un  cafe\u0301 noir.", "cafe\u0301"),
        ("cafe", "Un cafe\u0301 noir.", None),
        ("ice cream", "Some ice\n  cream.", "ice\n  cream"),
        ("ice cream", "Ice, cream.", None),
        ("C++", "I like C++.", "C++"),
        ("क", "कि।", None),
        ("well-known", "A well\u2011known fact.", "well\u2011known"),
        ("filter", "\ufeff A \u200b ﬂat ﬁl\u00adter.", "ﬁl\u00adter"),
        ("ﬁlter", "A filter.", "filter"),
        ("cat", "A cat\u00adalog.", None),
    ],
)
def test_keyword_is_matched_whole(keyword, text, matched):
    verdict = keywright.check(text, [keyword])
    (placement,) = verdict.keywords
    assert placement.matched == matched
    assert verdict.satisfied == (matched is not None)
    assert matched is None or text[placement.start : placement.end] == matched


def broken(text, keywords=(), **rules):
    return [fault.rule for fault in keywright.check(text, keywords, **rules).faults]


def test_position_is_of_the_first_occurrence_with_the_upper_edge_out():
    text = "One two — cat four cat."
    assert keywright.check(text, ["cat"]).keywords[0].percent == 40
    assert broken(text, ["cat@40-41"]) == []
    assert broken(text, ["cat@20-40"]) == broken(text, ["cat@end"]) == ["position"]


def test_any_form_counts_and_the_earliest_is_the_first():
    keyword = {"text": "run", "forms": ["ran"]}
    assert keywright.check("She ran a run.", [keyword]).keywords[0].word == 1
    assert broken("She runs.", [keyword]) == ["keyword"]


def test_length_order_avoid_and_ending():
    assert broken("One two three.", words=(3, 3)) == []
    assert broken("One two three.", words=(4, 9)) == ["length"]
    assert broken("Dog, then cat.", ["cat", "dog"], ordered=True) == ["order"]
    assert broken("The Storm's eye.", avoid=["STORM"]) == ["avoid"]
    assert broken('He said "go!"') == []
    assert broken("Broken \ufffd.") == ["ending"]


def test_only_what_keywright_writes_must_end_a_sentence():
    letter = "The violin is ready.\n\nKind regards,\nAnna"
    assert broken(letter) == []
    assert Rules(parse_request({"keywords": [], "task": "fit", "text": letter})).check(letter).satisfied
    assert [fault.rule for fault in Rules(parse_request({"keywords": []})).check(letter).faults] == ["ending"]


def test_obscenities_are_avoided_unless_the_user_wrote_them():
    assert broken("Oh shit.") == ["avoid"]
    assert broken("Oh shit.", ["oh shit"]) == broken("Oh shit.", prompt="Say shit") == []
    assert broken("Oh shit.", allow_obscene=True) == broken("Scunthorpe assumes a cocktail.") == []


def test_inflect_and_any_case():
    assert broken("She forgave the mice and gave up.", ["forgive", "mouse", "give up"], inflect=True) == []
    assert broken("Dogs ran.", avoid=["dog", "run"], inflect=True) == ["avoid", "avoid"]
    assert broken("Tell us.", ["US"], any_case=True) == []
    assert broken("To İstanbul.", ["İstanbul"], any_case=True, avoid=["İstanbul"]) == ["avoid"]


def test_words_and_sentences():
    assert count_words("Wait - what ... 5 $ ?!") == 3
    assert split_sentences('Dr. Lee joined the U.S. Navy. "Why?" she asked.\nTitle\nEnd') == [
        "Dr. Lee joined the U.S. Navy.",
        '"Why?" she asked.',
        "Title",
        "End",
    ]


def test_sentence_spans_are_offsets_and_do_not_part_at_abbreviations():
    sentences = ['"Run!" she said.', "It is 3 a.m. Pacific on Jan. 5 in the U.S.", "So am I.", "Dr. Lee left."]
    text = "  " + "  ".join(sentences) + "\n"
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_words_part_at_em_dashes():
    verdict = keywright.check("One—two — cat—four.", ["cat"])
    assert (verdict.words, verdict.keywords[0].word) == (4, 2)


def test_characters_are_counted_without_the_space_around_the_text():
    assert broken("One two.\n", max_chars=8) == broken("Cafe\u0301.", max_chars=5) == []
    assert broken("One two.", max_chars=7) == broken("One\n\ntwo.", max_chars=8) == ["characters"]


def test_uses_are_whole_occurrences_of_any_form():
    assert broken("A cat, a catalog.", ["cat"], max_uses=1) == []
    assert broken("A cat, a Cat's hat.", ["cat"], max_uses=1) == ["uses"]
    assert broken("A cat, two cats.", ["cat"], max_uses=1, inflect=True) == ["uses"]
    assert broken("A cat, a cat.", [{"text": "cat", "max_uses": 2}], max_uses=1) == []
    assert broken("Ice, and ice cream.", ["ice", "ice cream"], max_uses=1) == ["uses"]
    assert broken("Dr. Lee came.", [{"text": "Dr. Lee", "forms": ["Lee"]}], max_uses=1) == []


@pytest.mark.parametrize("text", ["Cat wins", "Cat says “no”", "Up 8%", "Why? Ask (again)", "नमस्ते", "Cat wins\n"])
def test_a_headline_ends_in_a_word(text):
    assert broken(text, headline=True) == []


@pytest.mark.parametrize(
    "text", ["Cat wins.", "Cat wins,", 'Cat says "no."', "Cat -", "Cat:", "Cat\nwins", 'Cat "', ""]
)
def test_what_is_no_headline(text):
    assert broken(text, headline=True) == ["headline"]


def test_the_opening_is_exact_but_for_spacing_and_its_words_are_the_users_own():
    assert broken("Zoë’s\ncat, at last.", begin="Zoë's  cat") == broken("Oh shit.", begin="Oh shit") == []
    for text in ("The cats ran.", "The cat's hat.", "the cat ran.", "See The cat."):
        assert broken(text, begin="The cat") == ["begin"]
