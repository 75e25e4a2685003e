"""The short questions by which a model judges a text. Everything in the examples is made up."""

from collections.abc import Sequence

from keywright.engines.protocol import Message
from keywright.prompts.asking import numbered
from keywright.rules.languages import ENGLISH, name_of

_GRAMMAR = (
    "You are a strict English teacher. Answer Yes if the sentence is correct and natural. "
    "Answer No if any word is in the wrong form, is misused, or has been stuck in where it does not belong."
)
_GRAMMAR_EXAMPLES = {
    "She began to shiver as the wind grew colder.": True,
    "He heard her to sing in the next room, and smile.": False,
    "They ran down to the beach, laughing, to wander.": False,
    "One rainy morning, Leo finally fixed the old gate.": True,
    "Yesterday she convince her father to buy a puppy.": False,
    "The box was very heavy enough, a kettle of surprise.": False,
    "I feed the hens and collect their eggs, though I am tired.": True,
}

_SUPPORT = (
    "You are a fact checker. Answer Yes if the source supports the sentence. Answer No if the sentence contradicts it, "
    "or adds any event, property, number or promise. Greetings, thanks and vague praise need no support."
)
_BAG = "Quay tote: cotton canvas; 18 litres; inside zip pocket; not machine washable"
_BRIDGE = "The council said on Monday that the bridge will close in June. Engineers found cracks last winter. Shop owners fear for their trade."
_SUPPORT_EXAMPLES = (
    (_BAG, "This handy cotton bag holds 18 litres of shopping.", True),
    (_BAG, "Its reinforced straps will last for years.", False),
    (_BAG, "It is a lovely choice for every day, or as a present.", True),
    (_BAG, "It is easy to wash, and has a zip pocket.", False),
    (_BRIDGE, "Engineers closed the bridge on Monday.", False),
    (_BRIDGE, "The bridge, in which cracks were found, is to close in June.", True),
)

# Against a few facts, the usual fault is a quality that sounds harmless, or a use that a limit rules out.
_FEW_FACTS = (
    "You check a seller's text against the facts. Answer No if the sentence claims any quality, ability, number or "
    "promise that the facts do not state, or suggests a use that they rule out. Otherwise answer Yes: greetings, "
    "ordinary uses and matters of taste need no support."
)
_LAMP = "Nook lamp: brass; 30 cm tall; bulb not included; indoor use only"
_FEW_FACTS_EXAMPLES = (
    (_BAG, "This handy cotton bag holds 18 litres of shopping.", True),
    (_BAG, "It is made of strong, soft cotton canvas.", False),
    (_BAG, "Perfect for a trip to the market, it has a zip pocket.", True),
    (_BAG, "It is easy to care for, and has a zip pocket.", False),
    (_BAG, "Please note that it is not machine washable.", True),
    (_BAG, "It is a comfortable and long-lasting bag for every day.", False),
    (_LAMP, "It would look lovely on a desk, and makes a great gift for any reader.", True),
    (_LAMP, "It is a fine choice for a bedroom or a patio.", False),
    (_LAMP, "This stylish brass lamp is 30 cm tall.", True),
    (_LAMP, "This sturdy, lightweight lamp is made of brass.", False),
    (_LAMP, "Switch it on and enjoy your evening.", True),
    (_LAMP, "The brass lamp gives a bright, even light.", False),
    ("The pool is closed for repairs until Tuesday.", "We are sorry, and thank you for your patience.", True),
    ("The pool is closed for repairs until Tuesday.", "We will call you as soon as it opens.", False),
)

_AGREEMENT = (
    "You are a fact checker. You are shown a request and a sentence written for it. "
    "Answer No if the sentence contradicts a fact in the request. Otherwise answer Yes."
)
_AGREEMENT_EXAMPLES = (
    (f"Describe this bag. {_BAG}", "Just pop it in the washing machine.", False),
    (f"Describe this bag. {_BAG}", "Take it to the market or the beach.", True),
    ("Explain why bread rises.", "Yeast makes bubbles of gas.", True),
    ("Tell a guest that breakfast is free until Tuesday.", "All your meals are free.", False),
)


def each_supported(source: str, keywords: Sequence[str], sentences: Sequence[str]) -> str:
    """For a capable model, which needs no examples, and can answer for a whole text at once."""
    given = f"The source's author vouches for these words too: {', '.join(keywords)}\n\n" * bool(keywords)
    return (
        f"Source:\n{source}\n\n{given}Sentences:\n{numbered(sentences)}\n\n"
        "Does the source support each sentence? Answer No if it contradicts the source, mixes up who did what, drops a "
        "hedge or a limit, makes a limit sound like a benefit, or adds any event, property, number or promise. Greetings, "
        'thanks, ordinary uses and matters of taste need no support. Reply with a line for each, such as "1 Yes" or '
        '"2 No", and nothing else.'
    )


def is_correct(sentence: str, language: str = ENGLISH) -> list[Message]:
    return _asked(_GRAMMAR.replace("English", name_of(language)), _GRAMMAR_EXAMPLES, sentence)


def keeps_to(facts: str, sentence: str) -> list[Message]:
    return _asked_against("Facts", _FEW_FACTS, _FEW_FACTS_EXAMPLES, facts, sentence)


def is_supported(source: str, sentence: str) -> list[Message]:
    return _asked_against("Source", _SUPPORT, _SUPPORT_EXAMPLES, source, sentence)


def agrees(request: str, sentence: str) -> list[Message]:
    return _asked_against("Request", _AGREEMENT, _AGREEMENT_EXAMPLES, request, sentence)


def _asked_against(
    label: str, system: str, examples: tuple[tuple[str, str, bool], ...], source: str, sentence: str
) -> list[Message]:
    def pair(source: str, sentence: str) -> str:
        return f"{label}: {source}\nSentence: {sentence}"

    return _asked(system, {pair(own, claim): answer for own, claim, answer in examples}, pair(source, sentence))


def _asked(system: str, examples: dict[str, bool], question: str) -> list[Message]:
    messages = [Message("system", system)]
    for example, answer in examples.items():
        messages += [Message("user", example), Message("assistant", "Yes" if answer else "No")]
    return [*messages, Message("user", question)]


def main_point(source: str) -> list[Message]:
    return [Message("user", f"{source}\nState the main point of this text in one short sentence, naming who and what.")]
