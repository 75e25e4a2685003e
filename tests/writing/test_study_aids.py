"""A worksheet's glossary and questions from a model that is led an item at a time."""

from writing.scripted import Scripted

from keywright import Question, check
from keywright.rules.request import Request
from keywright.rules.study_aids import Wanted, best_definition, span_in
from keywright.writing.jobs import run_alone
from keywright.writing.responder import LocalResponder
from keywright.writing.study_aids import AidWriter

PASSAGE = "Sam had a red bat. A crane ate the fish. It flew to the lake."
REPLIES = {
    "Word: crane": "a tall bird.",
    "Word: bat": "Bats hit balls",
    "Sentence: Sam had a red bat.": "What did Sam have? | a red bat",
    "Sentence: A crane ate the fish.": "Who ate the fish? | Sam",
    "Sentence: It flew to the lake.": "Where did it fly? | to the sea",
    "Question: What did Sam have?": "a bat",
    "Question: Who ate the fish?": "A crane",
}


def test_each_item_is_asked_for_alone_and_kept_only_if_it_passes():
    engine = Scripted(lambda message: REPLIES.get(message.rpartition("\n")[2], ""))
    wanted = Wanted.of(check(PASSAGE, ["crane", "bat", "lake"]), {"lake": "Still water"}, 3, {})
    aids = run_alone(AidWriter(LocalResponder(engine), wanted, lambda: None).write())
    assert aids.glossary == {"crane": "a tall bird", "lake": "Still water"}
    assert aids.questions == (Question("What did Sam have?", "a red bat"),)
    assert "Sentence: A crane ate the fish.\nWord: crane" in engine.asked


def test_the_easiest_definition_that_does_without_the_word_is_taken():
    offered = ["to have forgiven", "to pardon a transgression", "to stop being angry", "two\nlines", "word " * 30]
    assert best_definition("Forgive", offered, Request((), level="A1")) == "to stop being angry"
    assert best_definition("forgive", ["to stop being angry"], Request((), avoid=("angry",))) is None


def test_an_answer_is_whole_words_of_the_passage_as_they_stand():
    passage = "It was Ana’s  old\ncatalog."
    assert [span_in(passage, own) for own in ('"ana\'s old catalog."', "cat", "?")] == ["Ana’s old catalog", None, None]


def test_a_definition_does_without_the_word_in_the_texts_own_language():
    reader = Wanted.of(check("Ana compró pan.", ["comprar"], language="es"), True, 0, {}).reader
    assert best_definition("comprar", ["lo que compramos", "pagar por algo"], reader) == "pagar por algo"
