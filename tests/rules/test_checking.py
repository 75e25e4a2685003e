import pytest

import keywright
from keywright.rules.text import count_words, split_sentences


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
    assert broken("No end") == broken("Broken \ufffd.") == ["ending"]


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
