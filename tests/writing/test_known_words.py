from request_strategies import KNOWN
from writing.scripted import Scripted

from keywright.prompts.rewording import without


def test_a_fit_rewords_only_the_sentence_with_an_unknown_word(writer_of):
    text, easier = "Mia sees a cat. The cat sprints to the tree.", "The cat runs to the tree."
    engine = Scripted(lambda message: easier * (without("sprints") in message), knows=f"{text} {easier}")
    assert writer_of(engine).fit(text, ["cat"], known=KNOWN).text == f"Mia sees a cat. {easier}"
