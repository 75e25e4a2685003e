"""Masking alone: one sample, with llguidance hiding every token that the grammar forbids."""

from engine import Engine
from grammar import Masks
from harness import Job, rival_parser, run
from llguidance.hf import from_tokenizer

if __name__ == "__main__":
    args = rival_parser(__doc__).parse_args()
    engine = Engine(args.folder, args.tuned)
    tokenizer = from_tokenizer(engine.tokenizer)

    def write(job: Job, deadline: float) -> list[str]:
        return list(engine.sample(job, 1, deadline, Masks(tokenizer, job).allowed))

    run(args.folder, "masking", write, args.limit)
