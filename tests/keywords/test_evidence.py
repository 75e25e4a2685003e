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
