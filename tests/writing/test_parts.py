"""Lists, messages, closings and the fewest characters, through a writer. See `test_guarantee` for the seeds."""

import re
from collections import Counter
from random import Random

import pytest
from request_strategies import mixed_request
from writing.babbler import Babbler
from writing.scripted import Scripted
from writing.test_guarantee import SEEDS

import keywright
from keywright import InputError, KeywrightError, NoTextError
from keywright.keywords.facts import named_facts
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.writing.fact_shares import document_shares, fact_shares
from keywright.writing.fallback import Written

FACTS = "Quay tote: cotton canvas; 18 litres; inside zip pocket; not machine washable"


def shaped_request(seed):
    random = Random(seed)
    record = mixed_request(random) | {"beams": 1}
    record["keywords"] = record["keywords"][:3]
    if "facts" in record:
        record["facts"] += " Home was big and red."  # the qualities that the model babbles
    for rule in ("words", "max_chars", "begin", "level", "known"):
        if random.random() < 0.5:
            record.pop(rule, None)
    items = {"items": random.randint(1, 3), "form": random.choice(["bullets", "lines", "paragraphs"])}
    record |= random.choice([items, items, items | {"each": True}, {"per_word": True}, {"form": "message"}, {}])
    if random.random() < 0.4:
        record["end"] = random.choice(["| The Shop", "Come and see.", "and went home.", "The end"])
    if random.random() < 0.3:
        record["min_chars"] = max(record.get("max_chars", 90) - random.randint(8, 40), 1)
    if "words" not in record and not record.get("items") and not record.get("per_word"):
        record["words"] = [10, 30]
    return record


@pytest.mark.parametrize("chats", [False, True])
def test_a_text_in_parts_meets_every_rule(writer_of, chats):
    writer, seen, faults = writer_of(Babbler(chats=chats), Babbler(chats=True)), Counter(), []
    failed = 0
    for seed in SEEDS:
        record = shaped_request(2 * seed + chats)
        try:
            drafts = writer.run(record)
        except InputError:
            continue
        try:
            (result,) = drafts
            rules = record | {"allow_new": True, "task": None, "document": None}
            assert keywright.check(result.text, **rules).faults == ()
            assert len(result.items) == parse_request(record).item_count
            assert all(result.text[claim.start : claim.end].strip() for claim in result.claims)
            seen.update(name for name in ("items", "each", "per_word", "end", "min_chars") if name in record)
        except (KeywrightError, AssertionError) as error:
            if chats and "document" in record and "mixes up facts" in str(error):
                continue  # a small model's summary has only the document's sentences to choose from
            failed += 1
            if not re.search("keeps to its source|do not join|in so few words|only [1-9].* distinct", str(error)):
                faults.append(f"{error!r} from {record}")
    print(dict(seen), *faults, sep="\n")
    assert not faults
    assert len(seen) == 5
    assert failed <= len(SEEDS) / 10


def test_drafts_of_a_list_differ_and_a_seed_repeats_them(writer_of):
    writer = writer_of(Babbler())
    first, again = (writer.story(["cat"], items=2, words=(8, 20), n=2, seed=1, beams=1) for _ in range(2))
    assert first == again
    assert first[0].text != first[1].text
    assert first[0].text == "\n".join(f"• {item}" for item in first[0].items)
    assert keywright.Result.from_dict(first[0].to_dict()) == first[0]


def test_an_item_that_its_share_cannot_give_is_written_from_all_the_facts(writer_of, monkeypatch):
    def next_text(loop, rng):
        if (facts := loop.plan.request.facts) == "blue":
            raise NoTextError("no text was found")
        yield from ()
        return Written("It is red." if facts == "red" else "It is red and blue.", ())

    monkeypatch.setattr("keywright.writing.loop.Loop.next_text", next_text)
    result = writer_of(Babbler(), Babbler(chats=True)).write("Sell it.", facts=["red", "blue"], items=2)
    assert result.items == ("It is red.", "It is red and blue.")


def test_an_email_gets_a_greeting_and_a_sign_off_that_keep_to_the_rules(writer_of):
    write = writer_of(Babbler()).write
    email = write("Write a short email to Ms Rao about her order.", ["cat"], words=(20, 30), avoid=["kind"], beams=1)
    assert re.fullmatch(r"Dear Ms Rao,\n\n.*cat.*\n\nBest wishes\.", email.text, re.IGNORECASE)
    signed = write("Say sorry.", form="message", begin="Hi all, we", end="Yours,\nThe shop", words=20, beams=1)
    assert re.fullmatch(r"Hi all,\n\nwe.*\n\nYours,\nThe shop", signed.text)
    assert "\n" not in write("Write an email subject line.", words=8, beams=1).text


def test_a_fit_changes_only_the_item_that_breaks_a_rule(writer_of):
    writer = writer_of(Scripted(lambda message: "The dog and cat sat down.", knows="The dog and cat sat down"))
    fitted = writer.fit("Pets:\n\n1. A cat ran.\n2. The dog sat down.\n", ["cat"], items=2, each=True)
    assert fitted.text == "Pets:\n\n1. A cat ran.\n2. The dog and cat sat down.\n"


def test_each_word_gets_the_sentence_in_which_no_other_would_fit(writer_of):
    clear = {"dog": "The dog began to bark.", "sun": "The sun rose hot."}

    def script(sentences):
        def reply(message):
            last = message.rpartition("\n")[2]
            if "____" in last:
                return "sun" if "hot" in last or "saw" in last else "dog"
            return sentences(last.removeprefix("Word: "))

        return reply

    scripts = script(clear.get), script(lambda word: "I saw a big dog." if word == "dog" else "A dog likes the sun.")
    result = writer_of(Scripted(*scripts, knows="dog sun")).story(["dog", "sun"], per_word=True, words=(3, 8), seed=1)
    assert result.items == tuple(clear.values())


def shares(facts, keywords=(), **fields):
    planned = plan(
        parse_request({"task": "text", "prompt": "Sell it.", "facts": facts, "keywords": keywords, **fields})
    )
    return fact_shares(planned.parts, *named_facts(planned.request.facts))


def test_every_fact_goes_whole_to_one_bullet_and_a_keyword_goes_with_its_fact():
    assert shares(FACTS, ["zip", "pocket", "cotton"], items=3) == [
        "Name: Quay tote\ninside zip pocket\n18 litres",
        "Name: Quay tote\ncotton canvas",
        "Name: Quay tote\nnot machine washable",
    ]


def test_a_headline_has_the_name_and_one_fact_that_is_no_limit():
    facts = {"Weight": "900 g", "Name": "Ridge 28", "Waterproof": False, "Colours": ["red", "blue"]}
    assert shares(facts, items=3, headline=True) == [
        f"Name: Ridge 28\n{fact}" for fact in ("Weight: 900 g", "Colours: red, blue", "Weight: 900 g")
    ]


def test_the_items_of_a_summary_go_through_the_document():
    assert document_shares([None] * 2, "One ran. Two sat. Three hid.") == ["One ran.", "Two sat. Three hid."]
    assert document_shares([None] * 2, "One ran.") == ["One ran."] * 2
