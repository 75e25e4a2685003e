import pytest

from keywright.rules.meaning import SourceWords, altered_fact, dropped_facts

SAVING = "The scheme is expected to save about £310,000 a year."
SIGNING = "More than 4,200 people signed the petition."


@pytest.mark.parametrize(
    ("sentence", "wording", "words"),
    [
        (SAVING, "The scheme will save about £310,000 a year.", "expected"),
        (SAVING, "The scheme is expected to save £310,000 a year.", "about £310,000"),
        (SAVING, "The scheme is expected to save about $310,000 a year.", "about £310,000"),
        (SIGNING, "4,200 people signed.", "More than 4,200"),
        (SIGNING, "Nearly 4,200 people signed.", "More than 4,200"),
        ("We open from 9 to 5.", "We open from 5 to 9.", "9"),
        ("It takes six weeks.", "It takes six days.", "six weeks"),
        ("We close at 9 a.m. today.", "We close at 9 p.m. today.", "9 a.m"),
        ("Then Ann paid Bob.", "Then Bob paid Ann.", "Ann"),
        ("The fair is on Oak Lane.", "The fair is on the lane.", "Oak Lane"),
        ("The fair is on Monday.", "The fair is on Monday in Leeds.", "Leeds"),
        ("Do not pay the driver.", "Pay the driver.", "not"),
        ("Pay the driver.", "Never pay the driver.", "never"),
        ('She called it "a fine plan".', 'She called it "a plan".', '"a fine plan"'),
        ("Dogs are welcome, except in the hall.", "Dogs are welcome in the hall.", "except"),
        ("You should bring a coat.", "You must bring a coat.", "should"),
        ("The van was stolen, police said.", "The van was stolen.", "said"),
        ("It is unlikely to open.", "It is likely to open.", "unlikely"),
        ("A bus will run at night.", "A bus runs at night.", "will"),
        ("We have two days, but we cannot post it.", "We have two days, so we can't post it.", "so"),
        ("We ask for a voluntary fee.", "We ask for a fee.", "voluntary"),
        ("The trial is due to begin.", "The trial has begun.", "due"),
        ("We will use the hall but will not open the bar.", "We will not use the hall but will open the bar.", "not"),
        ("You may park, and you must sign.", "You must park, and you may sign.", "must"),
        ("School starts an hour later.", "School starts later.", "an hour"),
        ("It may rain next week.", "It may rain.", "next"),
        ("Write to ann@example.org soon.", "Write to us soon.", "ann@example.org"),
    ],
)
def test_an_altered_fact_is_found(sentence, wording, words):
    assert altered_fact(sentence, wording).words == words


@pytest.mark.parametrize(
    ("sentence", "wording"),
    [
        (SAVING, "The plan is likely to save around £310,000 a year."),
        (SIGNING, "Over 4,200 signed."),
        ("We cannot take twelve boats in May.", "In May we can’t take 12 boats."),
        ("Oak Lane is shut.", "Sadly, Oak Lane is shut."),
        ("Unfortunately, the pool is shut.", "The pool is shut."),
        ("The line is shut.", "The line is shut due to rain."),
        ("We would advise you to fill a kettle.", "Please fill a kettle."),
        ("He added that it was sold.", "He said it was sold."),
        ("We will use the hall but will not open the bar.", "We won't open the bar, but will use the hall."),
        ("Prices rose by 5 per cent.", "Prices rose 5%."),
    ],
)
def test_the_same_facts_may_be_said_in_other_words(sentence, wording):
    assert altered_fact(sentence, wording) is None


def test_a_keyword_may_bring_a_name_or_a_number():
    assert altered_fact("The mug is warm.", "The Acme 500 mug is warm.", ["Acme 500"]) is None


def test_facts_that_are_gone_altogether_are_named():
    text = f"{SIGNING} Ann Lee may speak on Monday. The vote is on Monday."
    assert dropped_facts(text, "The vote is on Monday.") == ["More than 4,200 people", "Ann Lee"]


@pytest.mark.parametrize(
    ("sentence", "passage", "verdict"),
    [
        ("She denies this.", "She denies this.", True),
        ("It is safe.", "Nobody says it is safe.", None),
        ("The scheme will save about £310,000.", SAVING, False),
        ("It could save £310,000.", SAVING, False),
        ("4,200 people signed.", SIGNING, False),
        ("The bar contains nuts.", "The bar may contain nuts.", False),
        ("It could save roughly £310,000.", SAVING, None),
        ("Over 4,200 people signed.", SIGNING, None),
        ("It was built in three years.", "It was built over three years.", None),
        ("The hall opened.", "In May the hall opened.", None),
    ],
)
def test_a_sources_words_settle_a_copy_and_an_overstatement(sentence, passage, verdict):
    assert SourceWords(f"It rained. {passage}").settles(sentence, passage) is verdict
