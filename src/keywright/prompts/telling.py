"""Asking a small chat model for one sentence of a text that keeps to its facts. Everything in the examples is made up."""

from keywright.engines.protocol import Message
from keywright.keywords.facts import unstated_prompt
from keywright.keywords.outline import Point, is_early, is_late
from keywright.prompts.instructions import reader_of
from keywright.rules.request import Request

_TELLER = (
    "You write a text from facts, one sentence at a time. Tell only the facts that you are asked to, in their own "
    "words, as a natural sentence. Add no quality, benefit, feature or reason. Keep every no, not and only."
)
_TOTE = "Brief: Describe this for an online shop.\nAbout: Quay tote\n"
_PAN = "Brief: Write a listing.\nAbout: Dune pan\n"
_POOL = "Brief: Write a notice for guests.\n"
_LAMP = "Brief: Write an advert.\nAbout: Nook lamp\n"
_TOLD = (
    (f'{_TOTE}First sentence, full. Tell: Quay tote; cotton canvas. Use "shopping bag" early.', "Meet the Quay tote, a shopping bag that is made from cotton canvas."),
    ("Later sentence, full. Tell: 18 litres; inside zip pocket.", "It holds 18 litres, and you will find a zip pocket on the inside."),
    ("Later sentence, short. Tell: navy.", "It comes in navy."),
    ('Later sentence, full. Use "market".', "Take it along with you on your next trip to the market."),
    ("Later sentence, full. Tell: not machine washable.", "Please note that this bag is not machine washable."),
    (f"{_PAN}Later sentence, full. Tell: oven safe; two spouts.", "As well as being oven safe, it features two spouts."),
    ("Later sentence, short. Tell: Width: 26 cm; 2 kg.", "It is 26 cm wide and weighs 2 kg."),
    ('First sentence, short. Tell: Dune pan; cast iron. Use "frying pan" early.', "The Dune is a cast iron frying pan."),
    ("Later sentence, full. Tell: £34.", "You can make it yours for £34."),
    ("Later sentence, short. Tell: no lid.", "There is no lid."),
    ("Later sentence, full. Tell: hand wash only.", "When it comes to care, please remember that it is hand wash only."),
    ('Later sentence, full. End with "gift".', "If you know someone who would love it, it makes a lovely gift."),
    (f'{_POOL}First sentence, full. Tell: The pool is closed for repairs until Tuesday. Use "sorry" early.', "We are sorry to let you know that the pool is closed for repairs until Tuesday."),
    ('Later sentence, short. Tell: Breakfast is free on those days. Use "guests".', "Breakfast is free for guests on those days."),
    ("Later sentence, full. Tell: Children cannot use the gym.", "Please also bear in mind that children cannot use the gym."),
    (f"{_LAMP}Later sentence, full. Tell: 30 cm tall.", "The lamp stands 30 cm tall."),
    ("Later sentence, short. Tell: bulb not included.", "The bulb is not included."),
    ("Bullet, short. Tell: 800 g.", "Weighs just 800 g."),
    ('Bullet, full. Tell: brass. Use "desk lamp".', "A classic desk lamp, made of brass."),
    ("Bullet, full. Tell: linen shade; green or cream.", "Features a linen shade, and comes in green or cream."),
    ("Bullet, short. Tell: indoor use only.", "For indoor use only."),
    ("Headline, full. Tell: brass.", "Meet the Brass Nook Lamp"),
    ("Headline, short. Tell: 30 cm tall.", "Stands 30 cm Tall"),
    ("Headline, full. Tell: linen shade.", "Lamp With a Linen Shade"),
    ("Headline, short. Tell: 800 g.", "Weighs Just 800 g"),
    ("Headline, short. Tell: made in Kent.", "Shop Lamps Made in Kent"),
)  # fmt: skip


def telling(request: Request, context: str, point: Point, is_full: bool) -> list[Message]:
    """All but its last line is the same for every sentence of a text, and so is read once."""
    part = "First sentence" if point.opens else "Later sentence"
    part = "Headline" if request.headline else "Bullet" if request.form in ("bullets", "lines") else part
    told = "; ".join(point.told)
    asked = [f"{part}, {'full' if is_full else 'short'}."]
    asked += [f"Tell: {told.removesuffix('.')}."] * bool(told)
    asked += [
        f'End with "{keyword.text}".' if is_late(keyword) else f'Use "{keyword.text}"{" early" * is_early(keyword)}.'
        for keyword in point.using
    ]
    never = f"Never say: {', '.join(request.avoid[:12])}." * bool(request.avoid)
    brief = " ".join(filter(None, [unstated_prompt(request), reader_of(request), never]))
    source = f"Brief: {brief}" + f"\nAbout: {context}" * bool(context)
    messages = [Message("system", _TELLER)]
    for question, answer in _TOLD:
        messages += [Message("user", question), Message("assistant", answer)]
    return [*messages, Message("user", f"{source}\n{' '.join(asked)}")]
