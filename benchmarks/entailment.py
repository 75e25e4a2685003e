"""The share of summary sentences that their documents entail, by facebook/bart-large-mnli.

python benchmarks/entailment.py REQUESTS.jsonl RESULTS.jsonl [MORE_RESULTS.jsonl ...]

The judge was trained on short premises, so each summary sentence is judged against the three sentences of the document
that cover most of its words. It is entailed if that is the likeliest label. Keywright itself never uses this model.
"""

import argparse

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from keywright.evaluation.intervals import Sample
from keywright.evaluation.pairing import pair_up, read_requests, read_results
from keywright.rules.inflection import content_words
from keywright.rules.text import split_sentences

JUDGE = "facebook/bart-large-mnli"
PREMISE_SENTENCES = 3


def premise(document: str, claim: str) -> str:
    """Each sentence is the one that holds most of the claim's words not yet covered."""
    sentences, uncovered, chosen = split_sentences(document), set(content_words(claim)), set()
    words = [set(content_words(sentence)) for sentence in sentences]
    for _ in range(PREMISE_SENTENCES):
        best = max(range(len(sentences)), key=lambda number: len(words[number] & uncovered))
        if words[best] & uncovered or not chosen:
            chosen.add(best)
            uncovered -= words[best]
    return " ".join(sentences[number] for number in sorted(chosen))


def main(requests: str, results: list[str]) -> None:
    tokenizer, judge = AutoTokenizer.from_pretrained(JUDGE), AutoModelForSequenceClassification.from_pretrained(JUDGE)

    @torch.no_grad()
    def entailed(document: str, claim: str) -> bool:
        inputs = tokenizer(premise(document, claim), claim, truncation="only_first", return_tensors="pt")
        verdict = judge.config.id2label[int(judge(**inputs).logits.argmax())]
        if verdict != "entailment":
            print(f"  {verdict}: {claim}", flush=True)
        return verdict == "entailment"

    for name in results:
        counts = []
        for pair in pair_up(read_requests(requests), read_results(name)).pairs:
            claims = split_sentences(pair.texts[0] or "")
            counts.append((100 * sum(entailed(pair.request.document, claim) for claim in claims), len(claims)))
        score = Sample(np.array(counts, dtype=float)).score()
        print(f"{name}: {score}% of {sum(size for _, size in counts)} sentences in {score.n} summaries")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("requests")
    parser.add_argument("results", nargs="+")
    main(**vars(parser.parse_args()))
