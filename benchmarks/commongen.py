"""Coverage and BLEU on CommonGen (Lin et al., 2020): one sentence from a set of concepts, in any inflection.

python benchmarks/commongen.py DEV.jsonl [--count N]

Each line holds "concepts" and "references". No model is trained on CommonGen.
"""

import argparse
import json
from pathlib import Path

from nltk.tokenize import wordpunct_tokenize
from nltk.translate.bleu_score import corpus_bleu

from keywright import Writer

PROMPT = "Write one short sentence that describes an everyday scene."


def main(file: Path, count: int) -> None:
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    rows = [rows[number * len(rows) // count] for number in range(count)]  # the file is sorted by the sets' size
    options = {"task": "text", "prompt": PROMPT, "inflect": True, "unranked": True, "words": [8, 16]}
    requests = ({"keywords": row["concepts"], "seed": seed, **options} for seed, row in enumerate(rows))
    results = []
    for (result,) in Writer().run_many(requests):
        results.append(result)
        print([keyword.text for keyword in result.keywords], result.text, flush=True)
    present = [keyword.matched is not None for result in results for keyword in result.keywords]
    bleu = corpus_bleu(
        [[wordpunct_tokenize(text.lower()) for text in row["references"]] for row in rows],
        [wordpunct_tokenize(result.text.lower()) for result in results],
    )
    print(f"{count} sets: coverage {100 * sum(present) / len(present):.1f}%, BLEU-4 {100 * bleu:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--count", type=int, default=200)
    main(**vars(parser.parse_args()))
