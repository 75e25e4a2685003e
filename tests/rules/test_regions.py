import pytest

from keywright.rules.regions import kept_regions, regions_in
from keywright.rules.trimming import without_asides, without_empty_words, without_mark

LETTER = """Subject: Chairs

Dear Ms. Patel,

Your chairs are ready. See https://example.org/a?b=1, and then call at the shop to see
Tom Reed, who will help you to carry them.

1. Park by the gate.
- Ring twice.

Oak & Co.
14 Mill Road
Leeds

Kind regards,
Tom Reed Jr.
"""


def found(text, regions):
    return {(kind, text[start:end]) for kind, start, end in regions}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_is_not_prose_is_told_from_what_is(line_end):
    text = LETTER.replace("\n", line_end)
    regions = {(kind, " ".join(words.split())) for kind, words in found(text, regions_in(text))}
    assert regions >= {
        ("heading", "Subject: Chairs"),
        ("heading", "Dear Ms. Patel,"),
        ("web address", "https://example.org/a?b=1"),
        ("list item", "1. Park by the gate."),
        ("list item", "- Ring twice."),
        ("address", "Oak & Co. 14 Mill Road Leeds"),
        ("signature", "Kind regards, Tom Reed Jr."),
    }
    assert not any("ready" in words or "carry" in words for _, words in regions)


def test_a_line_that_stands_alone_is_prose():
    assert not list(regions_in("Steel bottle for long walks"))


def test_a_span_to_keep_is_found_however_it_is_wrapped_or_quoted():
    text = "It’s due by\nnoon. It's due by noon."
    assert len(list(kept_regions(text, ["It's due by noon"]))) == 2


@pytest.mark.parametrize(
    ("sentence", "trimmed"),
    [
        ("Unfortunately, we are shut.", "We are shut."),
        ("We are, of course, open.", "We are open."),
        ("We are shut, of course, but Ann is in.", "We are shut, but Ann is in."),
        ("It is, in fact, not open.", "It is not open."),
        ("We are, of course, with you.", "We are with you."),
        ("If it rains, sadly, we shut.", "If it rains, we shut."),
        ("It is a very old and really big hall.", "It is an old and really big hall."),
        ("Please note that we shut in order to clean.", "We shut to clean."),
        ("It is not very far to the very end.", "It is not very far to the very end."),
        ("She smiled sadly at him.", "She smiled sadly at him."),
        ("It is simply wrong, and we literally ran.", "It is wrong, and we ran."),
        ("Basically, it is actually shut.", "It is shut."),
        *(
            (own, own)
            for own in (
                "Put simply, the trial failed.",
                "Please explain it simply and clearly.",
                "Explain it simply to him.",
                "The parcel is actually, not nominally, insured.",
                "The plans are basically the same.",
                "The roof will not be totally dry, and it won't take very long.",
                "It came on that very day.",
            )
        ),
    ],
)
def test_empty_words_go(sentence, trimmed):
    assert list(without_empty_words(sentence))[-1] == trimmed


def test_asides_go():
    assert list(without_asides("The hall, which is old, shuts (briefly).")) == [
        "The hall shuts (briefly).",
        "The hall, which is old, shuts.",
    ]


@pytest.mark.parametrize(
    ("sentence", "mark", "replaced"),
    [
        ("Call Ann — my sister — or Bob.", "—", "Call Ann (my sister) or Bob."),
        ("Fill a kettle—the water will be off.", "—", "Fill a kettle: the water will be off."),
        ("It is small — but it works.", "—", "It is small, but it works."),
        ("We are shut; the pipe burst.", ";", "We are shut. The pipe burst."),
        ("We waited... and waited.", "...", "We waited, and waited."),
        ("We open at 9!", "!", "We open at 9."),
    ],
)
def test_a_mark_gives_way_to_one_that_does_its_job(sentence, mark, replaced):
    assert without_mark(sentence, mark) == replaced


@pytest.mark.parametrize(
    ("sentence", "mark"),
    [
        ("Open 9–5!", "–"),
        ("Open Monday—Friday.", "—"),
        ("Open 9am – 5pm.", "–"),
        ("Open noon — midnight.", "—"),
        ("We weigh cost–benefit and risk–reward.", "–"),
        ("Ask Ann, a nurse; Bob, a vet; or me.", ";"),
    ],
)
def test_a_mark_whose_job_is_unclear_is_left_to_a_model(sentence, mark):
    assert without_mark(sentence, mark) == sentence


@pytest.mark.parametrize(
    ("sentence", "wordings"),
    [
        ("We wrote to guests, who paid $15,000 for the hall.", ["We wrote to guests."]),
        ("We wrote to guests, who paid for lodging, transport and food.", []),
        ("After the visit of Ann, who runs the club, the members met.", []),
        ("The hall, which holds 1,200, opened in May.", ["The hall opened in May."]),
    ],
)
def test_an_aside_goes_whole_or_not_at_all(sentence, wordings):
    assert list(without_asides(sentence)) == wordings
