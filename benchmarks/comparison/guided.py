"""Keywright, with its default settings."""

import argparse
from pathlib import Path

from harness import read_jobs, run

from keywright import Writer

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as given to export.py")
    folder = parser.parse_args().folder
    writer = Writer(read_jobs(folder)[0]["model"], device="cpu")
    writer.story(words=4)  # loading is not timed
    run(folder, "keywright", lambda job, _: [next(writer.run(job["request"])).text])
