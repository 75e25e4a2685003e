import pytest

from keywright.keywords.evidence import Evidence


def passages(source, sentence):
    return [source[start:end] for start, end in Evidence(source).spans(sentence)]


def test_each_fact_of_a_sentence_has_its_passage():
    facts = "Moor scarf: lambswool; 180 cm long; green; dry clean only"
    assert set(passages(facts, "It is green, and 180 cm long.")) == {"green", "180 cm long"}


def test_no_passage_is_shown_if_none_bears_on_a_sentence():
    assert passages("Moor scarf: lambswool; green", "Thank you for shopping with us.") == []
    article = f"Herons nest on cranes. {'Rain fell on that day. ' * 20}Otters eat crabs."
    assert passages(article, "The mayor sold his cranes.") == []
    assert passages(article, "Herons nest there, and otters eat crabs.") == [
        "Otters eat crabs.",
        "Herons nest on cranes.",
    ]


def test_words_that_claim_something_stray_and_linking_words_do_not():
    evidence = Evidence("Moor scarf: lambswool; green")
    assert evidence.strays("This lovely scarf features green lambswool.") == set()
    assert evidence.strays("It is a quiet outdoor scarf, with a bag included.") == {
        "quiet",
        "outdoor",
        "bag",
        "included",
    }


ARTICLE = (
    "Mayor Ida Lund opened the new bridge on Monday. She hopes that it will bring more young families to the town. "
    "Engineers finished the work in May."
)


@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        ("Ida Lund opened the bridge.", True),
        ("Lund hopes that it will bring more young families, she said.", True),
        ("Engineers hope that it will bring young families.", False),
        ("Lund expects that it will bring young families.", False),
        ("Lund hopes that it will bring more families.", False),
        ("Lund finished the work in May.", False),
    ],
)
def test_a_sentence_keeps_to_one_passage(sentence, is_kept):
    assert Evidence(ARTICLE).keeps_to_a_passage(sentence) == is_kept


def test_a_word_may_be_begun_if_its_passage_has_it():
    evidence = Evidence(ARTICLE)
    assert evidence.may_keep_to_a_passage("Lund opened the bri")
    assert not evidence.may_keep_to_a_passage("Lund opened the engi")
