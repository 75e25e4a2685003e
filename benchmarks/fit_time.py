"""Fitting's own processor time, at two lengths of text, with a model that answers at once.

    python benchmarks/fit_time.py ARTICLES.jsonl

Each line of the file has a `document`. Its sentences make the texts, which are cut to a third and lose one word.
"""

import argparse
import json
import re
import time
from pathlib import Path

from keywright.rules.manuscript import Manuscript
from keywright.rules.text import count_words, split_sentences
from keywright.writer import checked_plan

LENGTHS = (300, 2500)
TRIES = 3


def text_of(documents: list[str], words: int) -> str:
    sentences: list[str] = []
    for sentence in (own for document in documents for own in split_sentences(document)):
        if not re.search("[\"'“”‘’]", sentence) and sentence.endswith("."):
            sentences.append(sentence)
            if (words := words - count_words(sentence)) <= 0:
                break
    return " ".join(sentences)


def seconds_to_fit(text: str) -> float:
    """Every sentence is offered two shorter wordings, which is more than a model is asked for."""
    started = time.process_time()
    request = {"task": "fit", "text": text, "keywords": [], "avoid": ["actually"], "words": count_words(text) // 3}
    script = Manuscript(checked_plan(request))
    script.offer_small_edits()
    for number, sentence in enumerate(script.sentences):
        for word in (" the ", " a "):
            script.offer(number, sentence.plain.replace(word, " ", 1))
    assert not script.texts(1)
    script.offer_drops()
    script.notes(script.texts(1)[0])
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    documents = [json.loads(line)["document"] for line in parser.parse_args().articles.read_text().splitlines()]
    seconds_to_fit(text_of(documents, LENGTHS[0]))  # loads the dictionary
    rates = []
    for words in LENGTHS:
        texts = [text_of(documents[20 * number :], words) for number in range(1, TRIES + 1)]  # each new to the caches
        seconds = sum(map(seconds_to_fit, texts)) / TRIES
        rates.append(seconds / words)
        print(f"{words:,} words: {seconds:.2f} s")
    print(f"the time for each word grows {rates[1] / rates[0]:.1f} times")


if __name__ == "__main__":
    main()
