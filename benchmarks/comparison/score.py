"""Print a Markdown table of every system that has run."""

import argparse
from pathlib import Path
from statistics import fmean

from harness import read_jobs, read_lines

from keywright.evaluation.measures import JUDGE, passages, text_samples
from keywright.evaluation.pairing import Pair
from keywright.evaluation.tables import table
from keywright.rules.checking import Rules
from keywright.rules.parsing import parse_request
from keywright.rules.result import Verdict

SYSTEMS = {
    "keywright": "Keywright",
    "prompting": "Prompting alone",
    "retries": "Prompting with retries",
    "masking": "Masking (llguidance)",
    "genlm": "genlm-control",
    "force_words": "`force_words_ids`",
}
HEADER = ["System", "All rules", "Keywords", "Perplexity", "Seam", "Repeats", "Seconds", "Cut short"]


def count(flags: list[bool]) -> str:
    return f"{sum(flags)}/{len(flags)}"


def best(rules: Rules, texts: list[str]) -> Verdict:
    """The first of those that miss the fewest keywords and then have the fewest faults."""
    verdicts = map(rules.check, texts)
    return min(verdicts, key=lambda verdict: (sum(not k.matched for k in verdict.keywords), len(verdict.faults)))


def score(folder: Path, judge_name: str) -> str:
    requests = {job["request"]["id"]: parse_request(job["request"]) for job in read_jobs(folder)}
    from keywright.evaluation.judge import Judge

    judge = Judge(judge_name)
    systems = {title: read_lines(folder / f"{name}.jsonl") for name, title in SYSTEMS.items()}
    systems["References"] = [{"id": key, "text": asked.reference} for key, asked in requests.items() if asked.reference]
    rows = []
    for title, results in systems.items():
        if not results:
            continue
        asked = [requests[result["id"]] for result in results]
        verdicts = [best(Rules(requests[row["id"]]), [row["text"], *row.get("others", [])]) for row in results]
        pairs = [Pair(request, (verdict.text,)) for request, verdict in zip(asked, verdicts, strict=True)]
        samples = text_samples(pairs, dict(judge.read(passages(pairs))))
        timed = "seconds" in results[0]
        rows.append(
            [
                title,
                count([verdict.satisfied for verdict in verdicts]),
                count([all(keyword.matched for keyword in verdict.keywords) for verdict in verdicts]),
                f"{samples['perplexity'].score():.1f}" if "perplexity" in samples else "",
                f"{samples['seam'].score():.2f}" if "seam" in samples else "",
                count([bool(repeats) for repeats, _ in samples["repeat4"].parts]),
                f"{fmean(result['seconds'] for result in results):.1f}" if timed else "",
                count([result["cut"] for result in results]) if timed else "",
            ]
        )
    return table(HEADER, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as given to export.py")
    parser.add_argument("--judge", default=JUDGE)
    args = parser.parse_args()
    print(score(args.folder, args.judge))
