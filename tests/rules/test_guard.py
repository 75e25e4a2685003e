from keywright.rules.checking import Rules
from keywright.rules.guard import Guard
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
    assert follow(["one", " -", " two", "-", "three", "\n", "four"]).words == 3


def test_an_em_dash_parts_words():
    assert follow(["one", "—", "two", "—cat"], ["cat@20"]).firsts == ((8, 2),)
    assert follow(["—", "and"], begin="The cat").words == 3


def test_a_keyword_is_not_used_once_too_often():
    assert follow(["A", " cat", " or", " cat"], ["cat"], max_uses=1).must_grow
    assert follow(["A", " cat", " or", " cat", "'s", " hat"], ["cat"], max_uses=1) is None
    assert follow(["A", " cat", " or", " cat", "alog"], ["cat"], max_uses=1).safe


def test_a_use_is_kept_for_the_keyword_that_holds_it():
    keywords = [{"text": "ice", "max_uses": 1}, "ice cream"]
    assert follow(["Some", " ice", " and"], keywords) is None
    assert follow(["Some", " ice cream", " and"], keywords).owed == 0


def test_a_headline_cannot_spend_its_last_word_on_punctuation_or_break_its_line():
    assert follow(["Cat", " wins"], words=(2, 2), headline=True).complete
    assert follow(['"Cat', " wins", '"'], words=(2, 2), headline=True).complete
    assert follow(["Cat", " wins", "."], words=(2, 2), headline=True) is None
    assert follow(["Cat", " wins", ","], words=(2, 3), headline=True).shortest == 3
    assert follow(["Cat", "\n"], headline=True) is None


def test_the_opening_counts_and_its_last_word_is_closed():
    start = follow([], ["cat", "dog"], begin=" Zoë’s\n cat ")
    assert (start.text, start.words, start.owed, start.firsts) == ("Zoë's cat", 2, 0b10, ((6, 1), None))
    for extension in (["s"], ["'", "s"], ["-", "like"], [",and"]):
        assert follow(extension, begin="The cat") is None
    assert follow([",", " and"], begin="The cat").words == 3
    assert follow(["Go"], begin='She said, "').words == 3
    assert follow([], ["cat"], words=(2, 5), begin="A cat.").complete


def test_characters_are_kept_for_words_of_a_natural_size():
    long_words = [" extraordinary"] * 4
    assert follow(long_words[:2], words=(10, 10), max_chars=80).characters == 27
    assert follow(long_words, words=(10, 10), max_chars=80) is None  # six words of three letters would still fit
    assert follow(long_words, words=(4, 10), max_chars=80).longest == 8
    assert follow(["One", " two", "."], words=(2, 2), max_chars=8).complete
    assert follow(["One", "\n", "two"], words=(2, 2), max_chars=8) is None


def test_room_is_kept_for_repeats():
    progress = follow(["A", " cat", " or", " cat"], ["cat"], min_uses=3)
    assert (progress.owed, progress.wanted, progress.repeats) == (0, 1, ((0, 1),))
    assert follow(["A", " cat", " or", " cat", "s"], ["cat"], min_uses=3).repeats == ((0, 2),)
    assert follow(["A", " cat", " or", " a"], ["cat"], words=(5, 5), min_uses=3) is None


def test_hyphens_stems_and_marks_are_banned():
    assert follow(["A", " world", "-", "class", " cook"], avoid=["world class"]) is None
    assert follow(["A", " spark", "l"], avoid=["sparkl*"]) is None
    assert follow(["Go", "!"], avoid=["!"]) is None


def test_a_split_verb_is_placed_and_can_be_undone():
    put_on = ["She", " put", " the", " hat", " on"]
    assert follow(put_on, ["put on"], inflect=True).firsts == ((4, 1),)
    assert follow([*put_on, " ", "the"], ["put on"], inflect=True).owed == 1


def test_a_name_or_number_may_only_grow_toward_the_source():
    facts = {"facts": 'Jack Nicklaus paid Arnold Palmer 1,500 and said "well played".'}
    assert follow(["We", " met", " Nick"], **facts).must_grow
    assert follow(["We", " met", " Nick", "laus"], **facts).safe
    assert follow(["We", " met", " Nick", " and"], **facts) is follow(["We", " met", " Tom"], **facts) is None
    assert follow(["We", " met", " Jack", " Palmer", ","], **facts) is None
    assert follow(["It", " cost", " 1", ",", "5", "00"], **facts).safe
    assert follow(["It", " cost", " 2"], **facts) is None
    assert follow(["He", " said", ' "', "well", " pl", "ayed", '"', " to", " us"], **facts).safe
    assert follow(["He", " said", ' "', "well", " done"], **facts) is None


def test_a_level_ends_long_sentences_and_rare_words():
    twelve = [" go"] * 12
    assert follow([*twelve, " on"], words=(20, 20), level="A1") is None
    assert follow([*twelve, ".", " On"], words=(20, 20), level="A1").safe
    assert follow(["An", " ele", "ph"], level="A1").must_grow
    assert follow(["An", " ele", "ph", "ant"], level="A1").safe
    assert follow(["An", " ubiqu"], level="A1") is None
