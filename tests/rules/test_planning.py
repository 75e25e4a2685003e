import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from request_strategies import SEPARATE, requests

from keywright import ImpossibleRequestError, InputError, TooTightError
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan


def planned(keywords, **fields):
    return plan(parse_request({"keywords": keywords, **fields})).lengths


def brute_force(record):
    """Try every start for every keyword and repeat at every length, each taking words of its own."""

    def place(keywords, repeats, total, used, previous):
        if keywords:
            keyword, earliest = keywords[0], previous + 1 if record["ordered"] else 0
        elif repeats:
            keyword, earliest = repeats[0]
        else:
            return True
        size = len(keyword["text"].split())
        low, high = keyword.get("position") or (0, 100)
        for start in range(earliest, total - size + 1):
            words = set(range(start, start + size))
            again = [({"text": keyword["text"]}, start)] * (keyword.get("min_uses", 1) - 1)
            later = repeats + again if keywords else repeats[1:]
            is_free = low * total <= 100 * start < high * total and used.isdisjoint(words)
            if is_free and place(keywords[1:], later, total, used | words, start):
                return True
        return False

    shortest, longest = record["words"]
    return any(place(record["keywords"], [], total, set(), -1) for total in range(shortest, longest + 1))


@settings(max_examples=500)
@given(requests(SEPARATE, most_keywords=6))
def test_feasibility_agrees_with_brute_force(record):
    if brute_force(record):
        assert plan(parse_request(record)).lengths == tuple(record["words"])
    else:
        with pytest.raises(ImpossibleRequestError):
            plan(parse_request(record))


@settings(max_examples=300)
@given(requests(SEPARATE, most_keywords=3, most_words=6), st.lists(st.integers(1, 3), min_size=3, max_size=3))
def test_repeats_agree_with_brute_force_and_only_those_of_phrases_may_be_too_tight(record, least_uses):
    for keyword, least in zip(record["keywords"], least_uses, strict=False):
        keyword["min_uses"] = least
    try:
        plan(parse_request(record))
    except ImpossibleRequestError:
        assert not brute_force(record)
    except TooTightError:
        assert any(" " in keyword["text"] and keyword["min_uses"] > 1 for keyword in record["keywords"])
    else:
        assert brute_force(record)


def test_every_length_is_tried():
    assert planned(["cat@50"], words=[3, 4]) == (3, 4)
    for words in (3, 5):
        with pytest.raises(ImpossibleRequestError, match='"cat" at 50-60%'):
            planned(["cat@50"], words=[words, words])


def test_only_the_parts_that_clash_are_named():
    with pytest.raises(ImpossibleRequestError) as refusal:
        planned(["free", "late@80", "innocent", "early@10"], words=50, ordered=True)
    assert '"late" at 80-90% and "early" at 10-20% in a text of 45-50 words, in that order' in str(refusal.value)
    assert "innocent" not in str(refusal.value)


def test_a_keyword_inside_another_shares_its_words_and_its_place():
    assert planned(["ice", "ice cream", "cream"], words=[2, 2]) == (2, 2)
    assert planned(["ice@10", "ice cream@90"], words=50) == (45, 50)
    with pytest.raises(ImpossibleRequestError, match="inside another"):
        planned(["ice@90", "ice cream@10"], words=50)


def test_without_proof_a_request_is_too_tight_not_impossible():
    with pytest.raises(TooTightError, match="allow other lengths"):
        planned(["ice cream", "cream cheese"], words=[3, 3])


def test_many_keywords():
    words = [f"word{number}" for number in range(50)]
    assert planned(words, words=[50, 50]) == (50, 50)
    assert planned([f"{word}@{2 * number}-{2 * number + 2}" for number, word in enumerate(words)], words=[50, 50])
    with pytest.raises(ImpossibleRequestError, match="40 more"):
        planned(words, words=[40, 49])


def test_a_keyword_cannot_hold_an_avoided_word_unless_another_form_is_free():
    with pytest.raises(ImpossibleRequestError, match='"hot dog" holds the avoided "Dog"'):
        planned(["hot dog"], avoid=["Dog"])
    with pytest.raises(InputError, match='inflection of the avoided "leaves"'):
        planned(["left"], avoid=["leaves"], inflect=True)
    assert planned([{"text": "hot dog", "forms": ["frankfurter"]}], avoid=["dog"], words=[1, 1])


def test_the_default_length_leaves_the_keywords_room():
    assert planned(["cat"]) == (45, 75)
    assert planned(["cat@99-100"])[1] >= 100
    assert planned([f"word{number}" for number in range(30)])[0] >= 150


def test_a_summary_keyword_must_be_grounded():
    summary = {"task": "summary", "document": "The mice ran to Zoë’s selfies."}
    assert planned(["a running mouse", "zoë", "selfie"], **summary)
    assert planned(["running cat"], allow_new=True, **summary)
    with pytest.raises(InputError, match=r'"running cat" is not grounded.*"cat"'):
        planned(["running cat"], **summary)


@pytest.mark.parametrize(
    ("keywords", "fields", "at_fault"),
    [
        (["free", "late@80", "innocent", "early@10"], {"ordered": True}, (1, 3)),
        (["ice cream", "cream cheese"], {"words": [3, 3]}, (0, 1)),
        (["cat", "hot dog"], {"avoid": ["dog"]}, (1,)),
        (["mice", "cat"], {"task": "summary", "document": "The mice ran."}, (1,)),
        (["cat", "dog", "bird@60-40"], {}, (2,)),
        (["cat"], {"words": "9-5"}, ()),
    ],
)
def test_a_refusal_points_at_its_keywords_even_from_another_process(keywords, fields, at_fault):
    with pytest.raises(InputError) as refusal:
        planned(keywords, **fields)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (type(copy), str(copy), copy.keywords) == (refusal.type, str(refusal.value), at_fault)


@pytest.mark.parametrize(
    ("keywords", "fields", "message", "at_fault"),
    [
        ([], {"begin": "A storm came", "avoid": ["storm"]}, 'opening holds the avoided "storm"', ()),
        ([], {"begin": "One two three", "words": 2}, "opening has 3 words", ()),
        ([], {"begin": "One two.", "words": 2, "headline": True}, "ends in punctuation", ()),
        ([], {"begin": "One two three", "max_chars": 10}, "10 characters cannot hold 3 words with the opening", ()),
        (["dog", "cat@end"], {"begin": "A cat", "words": 50}, 'opening that has "cat" at word 2', (1,)),
        (["cat@0-10"], {"begin": "One two three", "words": 20}, "given a 3-word opening", (0,)),
        (["dog", "cat"], {"begin": "A cat", "ordered": True}, '"cat" before "dog"', (0, 1)),
        (["cat"], {"begin": "Cat eats cat", "max_uses": 1}, 'uses "cat" twice', (0,)),
        (["ice@10", "ice cream@90"], {"words": 50, "max_uses": 1}, '"ice" used at most once', (0, 1)),
        (["bye bye", "bye"], {"max_uses": 1}, "raise max_uses", (0, 1)),
        (["cat@90"], {"words": [10, 10], "min_uses": 2}, "used at least twice; .* lower min_uses", (0,)),
        (["ice cream"], {"words": [5, 5], "min_uses": 3}, "used at least 3 times", (0,)),
        (["cat", "word " * 13], {"level": "A1"}, "12 words of a sentence at level A1", (1,)),
        (["Inc.@90"], {"words": [10, 10], "headline": True}, "as a headline must", (0,)),
        (["cat"], {"words": 100, "max_chars": 160}, "160 characters cannot hold 90 words; raise max_chars", ()),
        (["lighthouse", "violin"], {"max_chars": 17}, 'with "lighthouse" and "violin"', (0, 1)),
    ],
)
def test_an_impossible_opening_or_limit_is_named(keywords, fields, message, at_fault):
    with pytest.raises(ImpossibleRequestError, match=message) as refusal:
        planned(keywords, **fields)
    assert refusal.value.keywords == at_fault


def test_an_opening_or_limit_that_some_text_could_meet_is_only_too_tight():
    with pytest.raises(TooTightError, match="160 characters leave too little room for 45 words"):
        planned([], words=50, max_chars=160)
    with pytest.raises(TooTightError):
        planned(["ice cream"], begin="I love ice", words=[4, 4])


def test_an_opening_or_limit_that_only_just_fits():
    assert planned(["lighthouse", "violin"], max_chars=18) == (2, 2)
    assert planned(["ice", "ice cream@50"], words=50, max_uses=1) == (45, 50)
    assert planned(["cat"], begin="A cat.", words=[2, 2], max_chars=6) == (2, 2)


def test_the_default_length_suits_the_opening_and_the_limits():
    assert planned(["bottle"], max_chars=160) == (19, 26)
    assert planned(["bottle"], max_chars=5000) == (45, 75)
    assert planned(["bottle"], headline=True) == (6, 12)
    assert planned(["cat"], begin="word " * 100)[0] == 115
    assert planned(["cat@10"], begin="One two three cat") == (16, 30)


def test_an_opening_must_be_text_within_the_limit():
    with pytest.raises(InputError, match="broken or control character"):
        planned([], begin="A \x1b[31m cat")
    with pytest.raises(InputError, match="limit of a whole text is 1,000"):
        planned([], begin="word " * 1001)


NOTICE = "The library will close early on Friday because the boiler needs repair. Books may be returned on Monday."


def test_every_ungrounded_keyword_is_named_but_facts_ground_none():
    with pytest.raises(InputError, match='"cat", "hot dog" are not grounded') as refusal:
        planned(["cat", "library", "hot dog"], task="summary", document=NOTICE)
    assert refusal.value.keywords == (0, 2)
    assert planned(["cat"], task="text", prompt="Tell readers.", facts=NOTICE)


def test_a_source_is_not_padded():
    summary, listing = {"task": "summary", "document": NOTICE}, {"task": "text", "prompt": "Describe it."}
    with pytest.raises(InputError, match="longer than its document, which has 18; ask for about 9"):
        planned([], words=50, **summary)
    assert planned([], words=50, allow_new=True, **summary) == (45, 50)
    assert planned(["library", "boiler", "repair", "books"], **summary)[1] <= 18
    with pytest.raises(InputError, match=r"3 words of facts cannot fill 180 .* ask for 18 words"):
        planned([], words=200, facts="steel; 750 ml", **listing)
    assert planned([], words=18, facts="steel; 750 ml", **listing)
    assert planned([], facts="steel; 750 ml", **listing) == (3, 18)


def test_the_length_of_a_fit_holds_its_text():
    assert planned(["boiler"], task="fit", text=f"{NOTICE} " * 3) == (39, 69)
    assert planned([f"word{number}" for number in range(10)], task="fit", text=NOTICE) == (6, 78)
    assert planned([], task="fit", text=NOTICE * 3, max_chars=60)[0] <= 10
    shortest, longest = planned(["ice cream", "cream cheese"], task="fit", text="Ice cream cheese.", max_chars=17)
    assert shortest <= 3 <= longest


def test_the_text_to_fit_may_hold_obscenities():
    assert plan(parse_request({"task": "fit", "text": "Oh shit.", "keywords": []})).check("Oh shit.").satisfied


def test_banning_every_ending_is_refused():
    assert planned([], avoid=[".", "!"])
    with pytest.raises(TooTightError, match="no mark to end a sentence"):
        planned([], avoid=list(".!?…。"))


def test_a_layout_is_built_again_only_for_a_vocabulary_that_cannot_write_it():
    layout = plan(parse_request({"keywords": [{"text": "café", "forms": ["cafe"]}, "東京"]})).layout
    assert layout.restricted(lambda text: True) is layout
    restricted = layout.restricted(str.isascii)
    assert ([choice.text for choice in restricted.choices], restricted.unwritable) == (["cafe"], [1])
