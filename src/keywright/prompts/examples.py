"""The worked examples that a chat model reads before it drafts. Everything in them is made up."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Example:
    request: dict[str, Any]
    passages: tuple[str, ...]
    plot: str | None = None


_SHORT_STORIES = (
    Example(
        {"keywords": ["wallet@start", "embarrassed@middle", "car@end"]},
        (
            "Tom could not find his wallet when the bill came for his sister's birthday lunch.",
            "He searched every pocket twice while the waiter stood and watched.",
            "Seeing how embarrassed he was, his sister laughed and paid for them both.",
            "That evening he found it in his car and paid her back.",
        ),
    ),
    Example(
        {"keywords": ["beekeeper", "honey", "canoe", "flood", "worry"]},
        (
            "Ruth, a beekeeper, woke one spring to see a flood creeping toward her hives.",
            "She could not carry them through the deep water, and she began to worry.",
            "Then her neighbor paddled up in his canoe and offered to help.",
            "Together they moved every hive to the top of the hill.",
            "In August, she gave him the first jar of honey.",
        ),
    ),
    Example(
        {"keywords": ["magnet@end"]},
        (
            "Ben dropped his house key down a drain, far out of reach.",
            "His sister thought for a moment and ran next door.",
            "She fished it out with a magnet on a string.",
        ),
    ),
    Example(
        {"keywords": ["plumber@start", "fireworks@middle", "admitted@end"]},
        (
            "Dev was a new plumber, working late on his first job alone.",
            "When the fireworks went off outside, he jumped and cracked the sink.",
            "The owner never noticed, but Dev could not sleep that night.",
            "In the morning he admitted everything and fitted a new one.",
        ),
    ),
)
_LONG_STORIES = (
    Example(
        {
            "keywords": ["harbor@start", "key@middle", "footprints@end"],
            "prompt": "A mystery, in the first person and the present tense.",
        },
        (
            "I am the night guard at the harbor, and every morning one boat is tied up with a different knot.",
            "Tonight I hide behind the nets and wait. At two, an old man in slippers comes down the steps.",
            "He has his own key. I know him now: he sold that boat last year, after his wife died.",
            "He rows out to the buoy, drops a rose on the water, and rows slowly back. I stay where I am.",
            "When he has gone, I tie the knot the usual way. Then I take my broom and sweep away his footprints.",
        ),
        "A harbor guard noticed that someone took a boat out each night. He watched, and saw its old owner row out to mourn his wife. He kept the secret and swept away the footprints.",
    ),
    Example(
        {
            "keywords": ["borrow", "anxious", "repair", "give back", "narrow", "honest"],
            "prompt": "A story for nine-year-olds.",
        },
        (
            'Nadia was late for football practice, so she asked to borrow her brother\'s new bike. "Be careful with it," Sami said.',
            "On the way home, she took a narrow path through the woods. The front wheel hit a root and bent.",
            "Nadia felt anxious as she pushed it up their street. She did not want to give back a broken bike.",
            "She thought about hiding it in the shed, but she decided to be honest. She found Sami and told him everything.",
            "Sami frowned, then fetched his tools and showed her how to repair the wheel. By supper, it was spinning straight again.",
        ),
        "Nadia borrowed her brother's new bike and bent its wheel in the woods. She was afraid to tell him, but she did. He showed her how to fix it.",
    ),
)
_TEXTS = (
    Example(
        {
            "task": "text",
            "keywords": ["canvas tote bag@start", "shopping", "everyday@end"],
            "prompt": "Describe this for an online shop.",
            "facts": "Quay tote: cotton canvas; 18 litres; inside zip pocket; navy; not machine washable",
        },
        (
            "The Quay is a canvas tote bag, made of cotton in a classic navy.",
            "It holds 18 litres of shopping, and has a zip pocket on the inside.",
            "Please note that it is not machine washable.",
            "If you like to keep things simple, make it your everyday bag.",
        ),
    ),
    Example(
        {
            "task": "text",
            "keywords": ["thank you@start", "Tuesday"],
            "prompt": "Write a polite email to a guest, using only these facts. The pool is closed for repairs until Tuesday. Breakfast is free on those days.",
        },
        (
            "Dear guest, thank you for choosing to stay with us.",
            "We are writing to let you know that the pool is closed for repairs until Tuesday.",
            "We know that this is disappointing, so breakfast is free on those days.",
            "We appreciate your understanding, and we hope that you enjoy your stay.",
        ),
    ),
    Example(
        {"task": "text", "keywords": ["yeast@start", "oven@end"], "prompt": "Explain to a child why bread rises."},
        (
            "Bread rises because yeast, a tiny living thing, eats the sugar in the dough.",
            "As it eats, it makes bubbles of gas that puff the dough up.",
            "Those bubbles become the little holes in your slice once it leaves the oven.",
        ),
    ),
)
_SUMMARIES = (
    Example(
        {
            "task": "summary",
            "keywords": ["Eastmere@start", "cracks@middle", "ferry@end"],
            "document": "Drivers face months of delays. The council said on Monday that Eastmere's only bridge will close in June for repairs costing $4 million. Engineers found cracks in two of its pillars last winter, though they say that it is safe for now. Shop owners fear that they will lose summer trade. A free ferry will run until the bridge reopens, probably in October.",
        },
        (
            "The only bridge in Eastmere will close in June for $4 million of repairs, the council said.",
            "Engineers found cracks in two pillars last winter, but say that it is safe for now.",
            "Until it reopens, probably in October, there will be a free ferry.",
        ),
    ),
)

BY_KIND = {"short story": _SHORT_STORIES, "long story": _LONG_STORIES, "text": _TEXTS, "summary": _SUMMARIES}
