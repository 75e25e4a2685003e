"""IFEval's strict pass rate, with and without enforcement, on prompts whose every constraint is one of our rules.

python benchmarks/ifeval.py input_data.jsonl --out ifeval

The data and the definitions in `follows` are those of Zhou et al. (2023), "Instruction-Following Evaluation for Large
Language Models". The prompts are a seeded sample of those that need at most 200 words. Both arms get the same request:
one by the method "guided", the other by "sample", which enforces nothing. A request that fails counts as a failure.
Each arm's texts are written to a file of its own, for a reader to judge whether they do what was asked.
"""

import argparse
import json
import random
import re
import time
from pathlib import Path

from keywright import KeywrightError
from keywright.cli.model_options import add_model_flags, writer_from

MOST_WORDS_NEEDED = 200
USUAL_WORDS = (20, 80)
MARGIN = 0.9  # below an upper limit, since IFEval counts "don't" and "well-known" as two words


def follows(kind, given, text):
    def within(count, limit):
        return count < limit if given["relation"] == "less than" else count >= limit

    match kind:
        case "keywords:existence":
            return all(re.search(word, text, re.IGNORECASE) for word in given["keywords"])
        case "keywords:forbidden_words":
            return not any(re.search(rf"\b{word}\b", text, re.IGNORECASE) for word in given["forbidden_words"])
        case "keywords:frequency":
            return within(len(re.findall(given["keyword"].strip(), text, re.IGNORECASE)), given["frequency"])
        case "length_constraints:number_words":
            return within(len(re.findall(r"\w+", text)), given["num_words"])
        case "punctuation:no_comma":
            return "," not in text
    raise ValueError(f"no definition of {kind}")


def constraints(row):
    return zip(row["instruction_id_list"], row["kwargs"], strict=True)


def request_for(row):
    """None if our rules cannot express it. They give all keywords one range of uses, and cannot cap any other word."""
    least_uses, most_uses, avoid, shortest, longest = {}, {}, [], None, None
    for kind, given in constraints(row):
        match kind, given.get("relation"):
            case "keywords:existence", _:
                least_uses = dict.fromkeys(given["keywords"], 1) | least_uses
            case "keywords:forbidden_words", _:
                avoid += given["forbidden_words"]
            case "keywords:frequency", "at least":
                least_uses[given["keyword"]] = given["frequency"]
            case "keywords:frequency", "less than":
                most_uses[given["keyword"]] = given["frequency"] - 1
            case "length_constraints:number_words", "at least":
                shortest = given["num_words"]
            case "length_constraints:number_words", "less than":
                longest = int(MARGIN * given["num_words"])
            case "punctuation:no_comma", _:
                avoid.append(",")
            case _:
                return None
    uses = {(least, most_uses.get(word)) for word, least in least_uses.items()} or {(None, None)}
    if len(uses) > 1 or most_uses.keys() - least_uses.keys() or (shortest or 0) > MOST_WORDS_NEEDED:
        return None
    usual_longest = shortest + 30 if shortest else USUAL_WORDS[1]
    longest = min(longest or usual_longest, usual_longest)
    return {
        "id": row["key"],
        "task": "text",
        "prompt": row["prompt"],
        "keywords": [{"text": word} for word in least_uses],
        "avoid": avoid,
        "words": [shortest or min(USUAL_WORDS[0], longest // 2), max(longest, shortest or 0)],
        **dict(zip(("min_uses", "max_uses"), uses.pop(), strict=True)),
    }


def scored(row, outcome):
    record = {"id": row["key"], "prompt": row["prompt"]}
    if isinstance(outcome, KeywrightError):
        return record | {"error": str(outcome), "strict": False}
    text = outcome[0].text
    broken = [kind for kind, given in constraints(row) if not (text.strip() and follows(kind, given, text))]
    return record | {"text": text, "strict": not broken, "broken": broken, "written_by": outcome[0].written_by}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--out", type=Path, default=Path("ifeval"), metavar="DIR")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", default="normal")
    parser.add_argument("--methods", nargs="+", default=["guided", "sample"], help="an endpoint has only guided")
    add_model_flags(parser)
    args = parser.parse_args()

    every = list(map(json.loads, args.data.read_text(encoding="utf-8").splitlines()))
    expressible = list(filter(request_for, every))
    rows = random.Random(args.seed).sample(expressible, min(args.count, len(expressible)))
    writer = writer_from(args)
    print(f"{len(rows)} of {len(expressible)} eligible prompts, of {len(every)}; {writer.load().name}")
    args.out.mkdir(parents=True, exist_ok=True)
    for method in args.methods:
        requests = [request_for(row) | {"method": method, "seed": args.seed, "effort": args.effort} for row in rows]
        passed, started = 0, time.perf_counter()
        with (args.out / f"{method}.jsonl").open("w", encoding="utf-8") as file:
            for row, outcome in zip(rows, writer.run_many(requests), strict=True):
                record = scored(row, outcome)
                passed += record["strict"]
                print(json.dumps(record, ensure_ascii=False), file=file, flush=True)
        print(f"{method}: {passed} of {len(rows)} pass strictly, in {time.perf_counter() - started:.0f} s; {file.name}")


if __name__ == "__main__":
    main()
