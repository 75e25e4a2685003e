"""Summarizing on a small model, in the article's own sentences."""

import pytest
from writing.scripted import Scripted

from keywright import NoTextError
from keywright.keywords.excerpts import Article
from keywright.writer import checked_plan

NEWS = "The only bridge in Eastmere will close in June for repairs, the council said."
CRACKS = "Engineers found cracks in two pillars last winter."
ARTICLE = f"""Eastmere (AP) -- Nobody likes a long drive to work. {NEWS}
But they say that it is safe for now. {CRACKS}
Mayor Ingrid Voss has promised a free ferry, which sails from the quay.
Ms Voss thanked the town's drivers for being so patient."""


def summarize(writer_of, point, keywords=(), approves=lambda line: True, **options):
    writer = writer_of(Scripted(lambda message: point, knows=point, approves=approves, window=4096))
    return writer.summarize(ARTICLE, keywords, seed=0, **options)


def article_of(text):
    return Article(checked_plan({"task": "story", "keywords": ["kite"]}).rules, text)


def wordings(text, number=0):
    return {own.text: own.leaning for own in article_of(text).excerpts(number)}


def test_the_model_says_what_matters_and_none_of_its_words_is_used(writer_of):
    result = summarize(writer_of, "The bridge in Eastmere fell down and will close for repairs.", words=(12, 15))
    assert (result.text, result.notes) == (NEWS, ())
    assert summarize(writer_of, "Engineers found cracks in pillars.", words=(8, 15)).text == CRACKS


def test_a_placed_keyword_chooses_the_sentences_and_a_surname_is_filled_out(writer_of):
    result = summarize(writer_of, "The bridge will close.", ["bridge@start", "patient@end"], words=(20, 25))
    assert result.text == f"{NEWS} Ingrid Voss thanked the town's drivers for being so patient."


def test_a_clause_is_left_out_to_save_room_unless_the_rest_fails_the_test(writer_of):
    assert summarize(writer_of, "A ferry.", ["ferry"], words=(8, 8)).text.endswith("has promised a free ferry.")
    doubting = summarize(writer_of, "A ferry.", ["ferry"], lambda line: "ferry." not in line, words=(8, 13))
    assert doubting.text.endswith("from the quay.")


def test_drafts_differ(writer_of):
    assert len({result.text for result in summarize(writer_of, "The bridge.", words=(14, 30), n=3)}) == 3


OWN = "Repairs will close the only bridge in Eastmere."


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [("repairs@0", "give the keywords no positions"), ("Eastmere bridge", 'never has "Eastmere bridge"')],
)
def test_a_summary_that_needs_other_words_fails(writer_of, keyword, advice):
    with pytest.raises(NoTextError, match=advice):
        summarize(writer_of, OWN, [keyword], words=(8, 8))


def test_a_placed_keyword_does_not_push_the_news_out(writer_of):
    with pytest.raises(NoTextError, match="tells its news"):
        summarize(writer_of, "The bridge will close. Engineers found cracks.", ["patient@end"], words=(10, 11))


@pytest.mark.parametrize("asked", [{"allow_new": True}, {"prompt": "For a child."}, {"level": "C1"}])
def test_the_model_uses_its_own_words_if_asked_to(writer_of, asked):
    result = summarize(writer_of, OWN, ["repairs@0"], words=(8, 8), **asked)
    assert result.text == OWN
    assert "allow_new" in asked or "read it against the article" in result.notes[0]


@pytest.mark.parametrize(
    "sentence",
    [
        "The hall will close, with no refunds for anyone who has booked.",
        "The mayor stole the money from the town, according to a rival.",
        "The fire began in an oven -- a fault that may be old, police said.",
    ],
)
def test_no_cut_takes_a_limit_or_a_speaker(sentence):
    assert list(wordings(sentence)) == [sentence]


@pytest.mark.parametrize(
    "sentence", ["The club invited him to the next game.", "They met at the hall on Monday night."]
)
def test_a_sentence_with_a_loose_pronoun_needs_the_one_before(sentence):
    assert wordings(f"A fan was pushed off a train. {sentence}", 1) == {sentence: float("inf")}


@pytest.mark.parametrize(
    "sentence",
    [
        "Two years later, Lee planted trees.",
        "Lee then fled to France by boat.",
        "Leeds has 300 such homes on one road.",
    ],
)
def test_a_sentence_that_counts_from_the_one_before_needs_it(sentence):
    assert wordings(f"Lee came to Leeds in 1910. {sentence}", 1) == {sentence: float("inf")}


@pytest.mark.parametrize(
    "sentence", ["Police said that it is shut.", "She went to the Women's Hospital.", "Two Welsh clubs will play."]
)
def test_only_a_person_is_given_a_first_name(sentence):
    article = article_of(f"Malden Police sent Patagonian Welsh fans to Orlo Hospital. {sentence}")
    assert article.with_full_names(sentence, "") == sentence


def test_a_bare_surname_is_filled_out_if_the_article_shows_it_to_be_a_persons():
    article = article_of("Ingrid Voss said that it is safe. The plan came from Voss.")
    assert article.with_full_names("The plan came from Voss.", "") == "The plan came from Ingrid Voss."


def test_a_speakers_words_are_not_taken_for_the_articles_own():
    text = '"We did well. The other side played very badly all day.\n"Next year will be harder," she said.'
    assert not wordings(text, 1)


def test_a_lead_with_a_pronoun_may_open_a_summary():
    lead = "A mother is standing by her choice of a costume."
    assert wordings(lead)[lead] < float("inf")


@pytest.mark.parametrize(
    "scrap", ["-- and telling myself that it would be hard.", "Eastmere: Ann Voss; Bell, Cole, Dunn, de Witt, Frost."]
)
def test_a_fragment_or_a_list_of_names_is_not_used(scrap):
    assert not wordings(scrap)
