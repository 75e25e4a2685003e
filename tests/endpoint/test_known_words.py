from request_strategies import KNOWN


def test_a_capable_model_is_given_the_known_words_and_told_of_the_others(server, remote):
    replies = iter(["Mara found a violin in the house.", "Mara sees a violin in the house."])
    server.answer = lambda _: next(replies)
    assert remote().story(["violin"], known=KNOWN, words=(5, 40)).text == "Mara sees a violin in the house."
    first, second = (body["messages"][-1]["content"] for body in server.bodies)
    assert first.count("mother, night") == 1
    assert 'not known: "found"' in second


def test_only_the_sentence_with_an_unknown_word_is_written_again(server, remote):
    first = "1. Mara sees a violin in the house.\n2. Mara found a kite in the house."
    replies = iter([first, "Mara sees a kite in the house."])
    server.answer = lambda _: next(replies)
    result = remote().story(["violin", "kite"], known=KNOWN, per_word=True)
    assert result.items == ("Mara sees a violin in the house.", "Mara sees a kite in the house.")
