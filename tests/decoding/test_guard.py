from keywright.decoding.guard import Guard
from keywright.rules.checking import Rules
from keywright.rules.layout import Layout
from keywright.rules.parsing import parse_request


def follow(pieces, keywords=(), words=(10, 10), **fields):
    guard = Guard(Layout(Rules(parse_request({"keywords": keywords, **fields}))), words)
    progress = guard.start()
    for piece in pieces:
        progress = progress and guard.advance(progress, piece if isinstance(piece, bytes) else piece.encode())
    return progress


def test_a_keyword_cannot_slip_in_early_through_ordinary_tokens():
    early = ["The", " dealer", "ship"]
    assert follow(early, ["dealership@80"]).must_grow
    assert follow([*early, " was"], ["dealership@80"]) is None
    assert follow([*early, "s"], ["dealership@80"]).safe


def test_a_keyword_that_grows_is_owed_again():
    assert follow(["A", " cat"], ["cat"]).owed == 0
    assert follow(["A", " cat", "alog"], ["cat"]).owed == 1
    assert follow(["I", " can", "'", "t"], ["can"]).owed == 1
    assert follow(["Just", " 5", ",", "000"], ["5"]).owed == 1
    assert follow(["A", " cat", "alog"], ["cat@10"]) is None


def test_placing_a_keyword_narrows_the_lengths():
    progress = follow(["One two three four five", " cat"], ["cat@50"], words=(5, 20))
    assert (progress.shortest, progress.longest) == (9, 10)


def test_an_avoided_phrase_is_seen_across_tokens():
    assert follow(["Some", " ice", " cr", "eam", " now"], avoid=["ice cream"]) is None
    assert follow(["Some", " ice", ",", " cream", " now"], avoid=["ice cream"]).safe


def test_characters_may_be_split_but_not_broken():
    assert not follow(["Zo", b"\xc3"], ["Zoë"]).safe
    assert follow(["Zo", b"\xc3", b"\xab"], ["Zoë"]).owed == 0
    assert follow(["Zo", b"\xc3", "e"]) is None


def test_punctuation_is_not_a_word_and_can_join_two():
    assert follow(["one", " -", " two", "—", "three", "\n", "four"]).words == 3
