from keywright.keywords.passages import select_passages
from keywright.rules.text import count_words

FILLER = [f"Item {number} was filed under code{number}." for number in range(400)]


def test_a_document_that_fits_is_untouched():
    assert select_passages("One.\n\nTwo.", ["two"], 5, count_words) == "One.\n\nTwo."


def test_keyword_passages_and_main_points_are_kept_in_order():
    lead, late, inflected = "The harbour flooded.", "A violin was found.", "The owners forgave him."
    document = " ".join([lead, *FILLER[:200], inflected, *FILLER[200:], late])
    chosen = select_passages(document, ["violin", "forgive"], 50, count_words)
    assert count_words(chosen) <= 50
    assert chosen.index(lead) < chosen.index(inflected) < chosen.index(late)


def test_a_document_without_spaces_still_gives_up_its_keyword():
    chosen = select_passages("川が流れた。" * 200 + "「東京」に着いた。", ["東京"], 100, len)
    assert "東京" in chosen
    assert len(chosen.replace(" ", "")) <= 100


def test_a_document_without_punctuation_still_gives_up_its_keyword():
    document = " ".join(f"word{number}" for number in range(3000))
    chosen = select_passages(document, ["word2990"], 60, count_words)
    assert "word2990" in chosen.split()
    assert count_words(chosen) <= 60
