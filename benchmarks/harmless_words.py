"""Find the words that a text may add to its facts without claiming anything, and write `keywords/harmless.txt`.

    python benchmarks/harmless_words.py

`data/marked_sentences.jsonl` has made-up facts, and sentences that the built-in model and a large chat model wrote from
them. The large model put asterisks round each word that claims what the facts do not state, so it is model-labelled.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from keywright.keywords import qualities
from keywright.rules.inflection import content_lemmas

FEWEST_TEXTS = 2  # in which a word was added, unmarked
UNMARKED_FOR_EACH_MARK = 8

Sentence = tuple[set[str], set[str]]  # the lemmas that it adds to its facts, and those of them that are marked


def sentences_of(record: dict) -> list[Sentence]:
    """ "Wash" is not taken as added to facts that say "washable"."""
    given = {lemma[:4] for lemma in content_lemmas(" ".join([record["facts"], *record["keywords"]]))}
    return [
        (
            {word for word in content_lemmas(own) if word[:4] not in given},
            set(content_lemmas(" ".join(re.findall(r"\*(.+?)\*", own)))),
        )
        for own in record["sentences"]
    ]


def harmless(texts: Sequence[list[Sentence]]) -> set[str]:
    unmarked = Counter(word for text in texts for word in {own for added, marked in text for own in added - marked})
    blamed = Counter(word for text in texts for word in {own for _, marked in text for own in marked})
    enough = (
        word for word, count in unmarked.items() if count >= max(FEWEST_TEXTS, UNMARKED_FOR_EACH_MARK * blamed[word])
    )
    return set(filter(str.isalpha, enough))


def main() -> None:
    lines = (Path(__file__).parent / "data/marked_sentences.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [sentences_of(json.loads(line)) for line in lines]
    passed, seen = Counter[bool](), Counter[bool]()
    for at, text in enumerate(texts):
        words = harmless(texts[:at] + texts[at + 1 :])
        seen.update(bool(marked) for _, marked in text)
        passed.update(bool(marked) for added, marked in text if added <= words)
    words = sorted(harmless(texts))
    Path(qualities.__file__).with_name("harmless.txt").write_text("\n".join(words) + "\n", encoding="utf-8")
    print(f"{len(words)} words. With each text left out in turn, those of the others pass:")
    print(f"{passed[True]} of {seen[True]} false sentences, and {passed[False]} of {seen[False]} true ones")


if __name__ == "__main__":
    main()
