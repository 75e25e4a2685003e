"""Random requests with every rule mixed, through a writer. KEYWRIGHT_TEST_REQUESTS gives their seeds, as "0-100"."""

import os
from collections import Counter
from random import Random

import pytest
from request_strategies import mixed_request
from writing.babbler import PLAIN, TRAPS, Babbler

import keywright
from keywright import InputError, KeywrightError

SEEDS = range(*map(int, os.environ.get("KEYWRIGHT_TEST_REQUESTS", "0-60").split("-")))


def text_to_fit(random):
    def sentence():
        words = " ".join(random.choices(random.choice([PLAIN, PLAIN * 3 + TRAPS]), k=random.randint(2, 8)))
        return f"{words[0].upper()}{words[1:]}{random.choice(['.', '.', '.', '!', ''])}"

    return "".join(sentence() + random.choice([" ", " ", "  ", "\n", "\n\n"]) for _ in range(random.randint(1, 5)))


def any_request(seed):
    random = Random(seed)
    record = mixed_request(random) | {
        "beams": random.choice([1, 1, 2]),
        "temperature": random.choice([0, 0.8, 0.8, 3]),
        "effort": random.choice(["fast", "normal"]),
    }
    if random.random() < 0.1:
        record["n"] = 2
    if random.random() < 0.03:  # long enough for paragraphs
        record["words"] = [112, 125]
    if random.random() < 0.25:
        record.pop("prompt", None)
        record |= {"task": "fit", "text": text_to_fit(random)}
        if random.random() < 0.4:  # few rules, so that some fits succeed
            record = {"task": "fit", "text": record["text"], "keywords": [], "avoid": ["!"], "seed": seed}
    elif "facts" in record and random.random() < 0.3:
        del record["facts"]
    return record


@pytest.mark.parametrize("chats", [False, True])
def test_no_false_success_and_no_dead_end(writer_of, chats):
    writer, seen, faults = writer_of(Babbler(chats=chats), Babbler(chats=True)), Counter(), []
    for seed in SEEDS:
        record = any_request(2 * seed + chats)
        try:
            drafts = writer.run(record)
        except InputError:
            seen["refused"] += 1
            continue
        seen["accepted"] += 1
        rules = {name: value for name, value in record.items() if name != "text"} | {"allow_new": True}
        try:
            for result in drafts:
                assert result.satisfied
                assert keywright.check(result.text, **rules | {"task": None, "document": None}).faults == ()
                assert all(claim.supported for claim in result.claims)
                seen.update([record.get("task", "story"), *("by " + by.partition(":")[0] for by in result.written_by)])
        except (KeywrightError, AssertionError) as error:
            # A tester may doubt every try, a request may have just one text, and a fit never retells.
            excuses = ("keeps to its source", "distinct texts", "cannot be fitted")
            excuses += ("mixes up facts",) * (chats and "document" in record)  # nor does a small model's summary
            if excuse := next((text for text in excuses if text in str(error)), None):
                seen[excuse] += 1
            if not excuse or "only 0" in str(error):
                faults.append(f"{error!r} from {record}")
    print(dict(seen), *faults, sep="\n")
    assert not faults
    assert {"story", "text", "summary", "by search", *["by draft", "fit"] * chats} <= set(seen)
    assert seen["keeps to its source"] + seen["distinct texts"] < seen["accepted"] / 5
