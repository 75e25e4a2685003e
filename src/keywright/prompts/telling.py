"""Asking a small chat model for a text or a list that keeps to its facts. Everything in the examples is made up."""

from keywright.engines.protocol import Message
from keywright.keywords.facts import each_fact, stated_facts, unstated_prompt
from keywright.prompts.instructions import in_text_order, place_of, reader_of
from keywright.rules.request import Request

_TELLER = (
    "You write from a list of facts. Tell every fact once, in its own words and in natural English. Add no quality, "
    "benefit, feature, reason or promise. Keep every no, not and only. Use the words asked for exactly as spelled."
)
_TOTE = "Facts: Quay tote; cotton canvas; 18 litres; inside zip pocket; navy; 300 g; not machine washable"
_LAMP = "Facts: Nook lamp; brass; 30 cm tall; linen shade; green or cream; 2 m cable; made in Kent; bulb not included"
_EXAMPLES = {
    "sentence": (
        (f'Describe this for an online shop.\n{_TOTE}\nUse: "shopping bag" (beginning), "market"\n4 sentences.', "Meet the Quay tote, a shopping bag made from navy cotton canvas. It holds 18 litres, weighs 300 g and has a zip pocket on the inside. Take it with you on your next trip to the market. Please note that it is not machine washable."),
        ('Write a notice for guests.\nFacts: The pool is closed for repairs until Tuesday. Breakfast is free on those days. Children cannot use the gym.\nUse: "sorry" (beginning), "swimming pool"\n4 sentences.', "We are sorry to let you know that the swimming pool is closed for repairs until Tuesday. On those days, breakfast will be free. Please also bear in mind that children cannot use the gym. Thank you for your understanding."),
        ('Write a listing.\nFacts: Name: Wisp slippers; Upper: felt; Sole: suede; Sizes: 36-44; Colours: grey or plum; indoor use only\nUse: "felt slippers" (beginning), "gift" (end)\n4 sentences.', "The Wisp felt slippers have a suede sole and come in sizes 36-44. You can choose between grey and plum. Do bear in mind that they are for indoor use only. Keep them for yourself, or give them as a gift."),
        ('Write a meta description.\nFacts: Crumb bars; oats and honey; 40 g; box of six; vegetarian; contains peanuts\nUse: "oat bars" (beginning)\n2 sentences.', "Crumb oat bars are made with oats and honey, and come in a box of six 40 g bars. They are vegetarian, and contain peanuts."),
        ('Describe this for a kitchen shop.\nFacts: Dune frying pan; cast iron; 26 cm; two spouts; oven safe; £34; not for under-12s\nUse: "frying pan" (beginning), "Sunday breakfast" (end)\n4 sentences.', "The Dune frying pan is made from cast iron and measures 26 cm. It is oven safe, has two spouts and costs £34. Please note that it is not for under-12s. Bring it out for your next Sunday breakfast."),
        ('Write a for-sale post.\nFacts: used Harlow bike; 21 gears; new tyres; about 5 years old; £90; lock not included; collection only\nUse: "hybrid bike" (beginning), "commuting"\n5 sentences.', "For sale is a used Harlow hybrid bike, which is about 5 years old. It has 21 gears and comes with new tyres. If you are looking for something for commuting, this could be the one for you. The price is £90, and it is for collection only. Please note that a lock is not included."),
        ('Write an advert for this service.\nFacts: Tidewell bike repair: punctures £8; servicing from £45; ready in 2 days; Monday to Friday; booking needed; no e-bikes\nUse: "bike repair" (beginning)\n4 sentences.', "At Tidewell bike repair, punctures cost £8 and servicing starts at £45. Your bike will be ready in 2 days. We are open from Monday to Friday, and you will need to book. Please note that we do not take e-bikes."),
        ('Write a notice.\nFacts: Elm Hall concert: Friday 6 May; 7pm to 9pm; tickets £5; tea included; requests due 1 May; cards only; no parking\nUse: "concert"\n6 sentences.', "There will be a concert at Elm Hall on Friday 6 May, from 7pm to 9pm. Tickets cost £5. Tea is included. Requests are due by 1 May. We can only accept cards. Please note that there is no parking."),
    ),
    "bullet": (
        (f'Write bullet points.\n{_TOTE}\nUse: "shopping bag"\n5 bullets.', "- Quay shopping bag in navy cotton canvas\n- Holds 18 litres\n- Has a zip pocket on the inside\n- Weighs just 300 g\n- Not machine washable"),
        (f'List its features.\n{_LAMP}\nUse: "desk lamp", "study"\n4 bullets.', "- Brass Nook desk lamp for the study, made in Kent\n- Linen shade in a choice of green or cream\n- Stands 30 cm tall, with a 2 m cable\n- Bulb not included"),
        ("Write bullets for the listing.\nFacts: Name: Dune pan; Material: cast iron; Width: 26 cm; two spouts; hand wash only\n1 bullet.", "- Cast iron pan, 26 cm wide, with two spouts"),
    ),
    "headline": (
        (f"Write ad headlines.\n{_TOTE}\n10 headlines, of up to 30 characters.", "- Shop the Quay Tote\n- Navy Cotton Canvas Tote\n- Tote That Holds 18 Litres\n- With an Inside Zip Pocket\n- Weighs Just 300 g\n- Meet Your New Tote\n- Quay Tote in Navy\n- Made From Cotton Canvas\n- Order Your Quay Tote Today\n- Looking for a Canvas Tote?"),
        (f'Write headlines for a search ad.\n{_LAMP}\n12 headlines, of up to 30 characters.', "- Discover the Nook Lamp\n- Brass Lamp, Made in Kent\n- Stands 30 cm Tall\n- Lamp With a Linen Shade\n- Choose Green or Cream\n- Comes With a 2 m Cable\n- Buy the Brass Nook Lamp\n- Find Your Next Lamp\n- Shop Lamps Made in Kent\n- Bring Home a Nook Lamp\n- Green or Cream Linen Shade\n- Need a Brass Lamp?"),
        ('Write a title.\nFacts: Dune pan; cast iron; 26 cm; two spouts\nUse: "frying pan"\n2 headlines.', "- Dune 26 cm Cast Iron Frying Pan\n- Cast Iron Frying Pan With Two Spouts"),
    ),
}  # fmt: skip


def telling(request: Request, unit: str, count: int) -> list[Message]:
    """For so many of a `unit`, which is "sentence", "bullet" or "headline"."""
    facts = "; ".join(each_fact(stated_facts(request) or "")).replace(".; ", ". ")
    keywords = ", ".join(f'"{keyword.text}"{place_of(keyword)}' for keyword in in_text_order(request))
    has_limit = unit != "sentence" and request.max_chars and (request.each or not request.items)
    lines = [
        " ".join(filter(None, [unstated_prompt(request), reader_of(request)])),
        f"Facts: {facts}",
        keywords and f"Use{' in each' * request.each}: {keywords}",
        request.avoid and f"Never say: {', '.join(request.avoid[:12])}",
        f"{count} {unit}{'s' * (count > 1)}{f', of up to {request.max_chars} characters' * bool(has_limit)}.",
    ]
    messages = [Message("system", _TELLER)]
    for question, answer in _EXAMPLES[unit]:
        messages += [Message("user", question), Message("assistant", answer)]
    return [*messages, Message("user", "\n".join(line for line in lines if line and isinstance(line, str)))]
