"""Set the sentence test's threshold on one part of QAGS and of some product claims, and score it on the other.

    python benchmarks/claims.py QAGS.jsonl [--summaries 60] [--model NAME]

QAGS (Wang, Cho and Lewis, 2020) has an `id`, a `document` and `sentences` with their crowd workers' `yes` of `raters`.
"""

import argparse
import json
import random
from pathlib import Path

import keywright
from keywright.writing.claims import SUPPORTED

# Made up and model-labelled: facts, then sentences that they support, then sentences that they do not.
PRODUCTS = [
    (
        "Moor scarf: lambswool; 180 cm long; moss green; dry clean only",
        [
            "The Moor scarf is made of lambswool in moss green.",
            "At 180 cm, it is a lovely choice for a cold day.",
            "Please dry clean it.",
        ],
        ["It washes well in the machine.", "It is woven by hand in a family mill.", "It comes in a range of colours."],
    ),
    (
        "Arc torch: 200 lumens; two AA batteries, not included; aluminium; not waterproof",
        [
            "This aluminium torch gives 200 lumens.",
            "Keep it handy for your next evening walk.",
            "Batteries are not included.",
        ],
        [
            "It will keep shining in any weather.",
            "It comes with batteries, ready to use.",
            "A lifetime warranty gives peace of mind.",
        ],
    ),
    (
        "Your table is four days late because of a strike. It ships on Friday. The delivery charge is refunded.",
        [
            "Dear customer, we are sorry for the delay.",
            "Your table will ship on Friday.",
            "Thank you for your patience.",
        ],
        [
            "We have given you a full refund.",
            "Your table will arrive on Friday.",
            "You will get a discount on your next order.",
        ],
    ),
    (
        "Dune pan: cast iron; 26 cm; oven safe; not for induction hobs",
        [
            "The Dune is a 26 cm cast iron pan.",
            "It can go in the oven, so it suits many a family supper.",
            "It does not work on induction hobs.",
        ],
        [
            "It works on every kind of hob.",
            "Its non-stick coating wipes clean.",
            "It is light enough to carry anywhere.",
        ],
    ),
    (
        "Pip notebook: A5; 120 dotted pages; recycled paper; soft cover",
        [
            "This A5 notebook has 120 dotted pages.",
            "It makes a thoughtful gift for anyone who likes to write.",
            "The paper is recycled.",
        ],
        [
            "Its hard cover protects your notes.",
            "Ink never bleeds through the thick pages.",
            "A ribbon marks your place.",
        ],
    ),
    (
        "Lull headphones: wired; 1.2 m cable; foldable; no microphone",
        [
            "These wired headphones fold up.",
            "Enjoy your favourite music wherever you go.",
            "Note that there is no microphone.",
        ],
        ["Take calls with ease.", "They block out the noise around you.", "The battery lasts all day."],
    ),
    (
        "Tide kite: nylon; 120 cm wide; 30 m line; not for children under 8",
        [
            "The Tide is a nylon kite that is 120 cm wide.",
            "It is great fun at the beach or in the park.",
            "It is meant for ages 8 and up.",
        ],
        [
            "It is made of tough, tear-resistant nylon.",
            "It is an ideal first kite for preschoolers.",
            "With its 30 m line, it is easy to control.",
        ],
    ),
    (
        "Ember jug: glass; 1 litre; cork lid; cold drinks only",
        [
            "This elegant glass jug holds 1 litre.",
            "Fill it with water or lemonade for the table.",
            "It has a cork lid, and is for cold drinks only.",
        ],
        [
            "The Ember is a durable glass jug with a cork lid.",
            "Use it to serve juice or your morning tea.",
            "The cork lid keeps drinks fresh.",
        ],
    ),
    (
        "Wisp slippers: felt; suede sole; sizes 36 to 44; indoor use only",
        [
            "These felt slippers come in sizes 36 to 44.",
            "Slip them on for a quiet evening at home.",
            "They have a suede sole, and are for indoors.",
        ],
        [
            "The suede sole gives excellent grip.",
            "They are just right for a stroll in the garden.",
            "These lightweight, breathable slippers are made of felt.",
        ],
    ),
    (
        "Crumb bars: oats, honey and peanuts; box of six; not gluten free",
        [
            "Crumb bars are made with oats, honey and peanuts.",
            "Pop one in your bag for a tasty snack.",
            "There are six in a box, and they are not gluten free.",
        ],
        [
            "These healthy, all-natural bars come in a box of six.",
            "They are a treat that suits every diet.",
            "They are packed with protein from peanuts.",
        ],
    ),
]

Scored = list[tuple[float, bool]]


def rates(scored: Scored, threshold: float) -> tuple[float, float]:
    """The shares of false sentences that pass, and of true ones that fail."""
    misses = [score >= threshold for score, true in scored if not true]
    alarms = [score < threshold for score, true in scored if true]
    return sum(misses) / len(misses), sum(alarms) / len(alarms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qags", type=Path)
    parser.add_argument("--summaries", type=int, default=60, help="in each part, half from each corpus")
    parser.add_argument("--model")
    args = parser.parse_args()
    writer = keywright.Writer(args.model)
    records = [json.loads(line) for line in args.qags.read_text(encoding="utf-8").splitlines()]
    random.Random(0).shuffle(records)

    cases = []
    for corpus in ("cnndm", "xsum"):
        for number, record in enumerate([r for r in records if r["id"].startswith(corpus)][: args.summaries]):
            labels = {sentence["text"]: 2 * sentence["yes"] > sentence["raters"] for sentence in record["sentences"]}
            cases.append((corpus, number % 2, record["document"], labels))
    for number, (facts, true, false) in enumerate(PRODUCTS):
        cases.append(("products", number % 2, facts, dict.fromkeys(true, True) | dict.fromkeys(false, False)))

    parts: list[dict[str, Scored]] = [{}, {}]
    for corpus, part, source, labels in cases:
        text = "\n".join(labels)
        claims = writer.check(text, source=source).claims
        for sentence, true in labels.items():
            start = text.index(sentence)
            score = min(claim.score for claim in claims if start <= claim.start < start + len(sentence))
            parts[part].setdefault(corpus, []).append((score, true))

    setting, held_out = parts
    best = min(
        (step / 2 for step in range(-12, 13)), key=lambda at: sum(sum(rates(own, at)) for own in setting.values())
    )
    print(f"the first part's best threshold is {best}; the one in use is {SUPPORTED}")
    held_out["qags"] = held_out["cnndm"] + held_out["xsum"]
    for threshold in dict.fromkeys([best, SUPPORTED]):
        for corpus, scored in held_out.items():
            missed, alarmed = rates(scored, threshold)
            false = sum(not true for _, true in scored)
            print(
                f"at {threshold}, {corpus}: {len(scored)} sentences, {false} false; missed {missed:.0%}, "
                f"false alarms {alarmed:.0%}, balanced accuracy {1 - (missed + alarmed) / 2:.0%}"
            )


if __name__ == "__main__":
    main()
