import pytest

import keywright

SOURCE = """
Jack Nicklaus and Arnold Palmer met President Barack Obama in the United Kingdom on Sept. 5, at 7 am or 19:30.
Zoë said, "We will not play again." Three clubs from Russia cost $1.6 billion, or 2 to 3 million a day, in 2014-15.
Harbour mug: stoneware; 750ml; 40 x 25 cm; wash at 30 degrees; $19.90; 25,000 sold; USB-C; made in Portugal
"""


def flagged(text, keywords=(), **options):
    verdict = keywright.check(text, keywords, **{"task": "text", "prompt": "Say it.", "facts": SOURCE} | options)
    return [fault.message.split('"')[1] for fault in verdict.faults if fault.rule == "source"]


@pytest.mark.parametrize(
    "text",
    [
        "Palmer's clubs are one of the first that I saw. I'm sure.",
        "Dear Customer, Thank you. Handcrafted, it is OK. Whether or not: Enjoy!",
        "On September 5 President Obama met Mr. Nicklaus in the U.K. at 7:00 a.m. and 7.30 PM.",
        "It holds 750 ml, measures 40x25cm, washes at 30°C and costs $19.9.",
        "The 3 Russian clubs cost $1.6bn, or 1,600,000,000, or two million a day in 2015.",
        "Twenty-five thousand sold the Portuguese Harbour Stoneware Mug with USB-C.",
        "Zoe said “we will not play,” and 'we will … again'. The clubs' 25\" case isn't theirs.",
        "Notes\n- Fresh stock\n- Sturdy glaze",
    ],
)
def test_a_faithful_text_raises_no_alarm(text):
    assert flagged(text) == []


@pytest.mark.parametrize(
    ("text", "flaws"),
    [
        ("It holds 700 ml for four days.", ["700", "four"]),
        ("They cost $1.6 million.", ["1.6 million"]),
        ("It sold twenty-six.", ["twenty-six"]),
        ("He met Jack Palmer.", ["Jack Palmer"]),
        ("Peter Palmer left.", ["Peter Palmer"]),
        ("Zorblax met Tiger Woods and an iPhone on Monday.", ["Zorblax", "Tiger Woods", "iPhone", "Monday"]),
        ("He met Dr. Baker.", ["Baker"]),
        ('Zoë said "we will play again".', ["we will play again"]),
        ("Zoë said ‘we won’t play’.", ["we won't play"]),
        ('Zoë said "we give up.', ["we give up."]),
    ],
)
def test_what_the_source_lacks_is_named(text, flaws):
    assert flagged(text) == flaws


def test_the_users_other_words_are_grounds_too():
    text = "We saw 9 in Leeds."
    assert flagged(text) == ["9", "Leeds"]
    assert flagged(text, ["Leeds"], prompt="Mention nine.") == flagged(text, allow_new=True) == []


def test_a_headline_may_be_in_title_case():
    assert flagged("Palmer Visits Zorblax", headline=True) == ["Zorblax"]
