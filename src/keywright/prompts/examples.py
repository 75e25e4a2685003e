"""The worked examples that a chat model reads before it drafts. Everything in them is made up."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Example:
    request: dict[str, Any]
    sentences: tuple[str, ...]
    hero: str | None = None


# Plain on purpose. A small model copies the shape of a twist or a joke, but not its sense.
_STORIES = (
    Example(
        {"keywords": ["wallet@start", "embarrassed@middle", "car@end"]},
        (
            "Tom took his sister to a cafe, but left his wallet at home.",
            "The bill came, and he had no way to pay it.",
            "He felt embarrassed and asked his sister for help.",
            "She kindly paid for them both and drove him home in her car.",
        ),
        "Tom",
    ),
    Example(
        {"keywords": ["beekeeper", "honey", "canoe", "flood", "worry"]},
        (
            "Ruth was a beekeeper who lived beside a river.",
            "One spring there was a flood, and she began to worry about her hives.",
            "She asked her neighbor for help, and he came over in his canoe.",
            "Together they moved the hives to a dry hill.",
            "The bees were safe, and Ruth thanked him with a jar of honey.",
        ),
        "Ruth",
    ),
    Example(
        {"keywords": ["magnet@end"]},
        (
            "Ben dropped his house key down a drain.",
            "He tried to reach it, but his arm was too short.",
            "Luckily, his sister fished it out with a magnet on a string.",
        ),
        "Ben",
    ),
    Example(
        {"keywords": ["plumber@start", "fireworks@middle", "admitted@end"]},
        (
            "Dev was a plumber, and he was working late in a customer's kitchen.",
            "He had nearly finished fitting the new sink.",
            "Suddenly some fireworks went off outside, and he dropped his wrench.",
            "It left a long crack in the sink.",
            "Dev admitted his mistake and replaced the sink for free.",
        ),
        "Dev",
    ),
    Example(
        {
            "keywords": ["borrow", "anxious", "although", "narrow", "honest", "tools"],
            "prompt": "A story for nine-year-olds.",
        },
        (
            "Nadia was late for football practice, so she asked to borrow her brother's new bike.",
            '"Be careful with it," Sami said.',
            "On the way home, she took a narrow path through the woods and hit a root.",
            "The front wheel was bent, and Nadia felt anxious as she pushed the bike home.",
            "Although she was afraid that Sami would be angry, she decided to be honest.",
            "She told him what had happened and said that she was sorry.",
            "Sami fetched his tools and showed her how to fix the wheel.",
            "By supper, it was as good as new, and Nadia was glad that she had told the truth.",
        ),
    ),
    Example(
        {
            "keywords": ["harbor@start", "key@middle", "footprints@end"],
            "prompt": "A mystery, in the present tense.",
        },
        (
            "Ida is the night guard at the harbor, and somebody keeps taking a boat out after dark.",
            "Tonight she hides behind the nets and waits.",
            "At two o'clock, an old man comes down the steps and unlocks the boat with his own key.",
            '"It used to be mine," he says when she stops him, "and I miss the sea."',
            "Ida feels sorry for him, so she lets him row around the bay one last time.",
            "When he has gone home, she sweeps away his footprints and keeps his secret.",
        ),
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

BY_TASK = {"story": _STORIES, "text": _TEXTS, "summary": _SUMMARIES}
