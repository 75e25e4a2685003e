"""Prompting alone: one sample, whatever it holds."""

from engine import Engine
from harness import rival_parser, run

if __name__ == "__main__":
    args = rival_parser(__doc__).parse_args()
    engine = Engine(args.folder, args.tuned)
    run(args.folder, "prompting", lambda job, deadline: list(engine.sample(job, 1, deadline)), args.limit)
