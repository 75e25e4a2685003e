"""The guarantee with every rule mixed, and no model. KEYWRIGHT_TEST_WALKS sets the number of requests."""

import os
from random import Random

from request_strategies import MIXED, SOURCE, mixed_request

from keywright import InputError
from keywright.rules.guard import Guard
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.resorts import LastResorts

WALKS = int(os.environ.get("KEYWRIGHT_TEST_WALKS", "500"))
PIECES = [
    *(f" {word}" for word in (*MIXED, *SOURCE.split(), "gave", "took", "off", "on", "put", "twenty", "five", "a.m.")),
    *(" world", " class", " Dr.", " The", " Enormous", " enorm", "ous", " Nick", "laus", " sh", "it", " '", ' "', " “"),
    *('?"', " said", " High St.", " 1.", " A.", " l'", "ice", "®", "²"),
    *("\n", " ", ",", ".", "!", "-", "—", '"', "'", "’s", "s", "0", ":", "(", "\u2011", "\u00ad", "ﬁ", "\u0301"),
]


def walk(planned, random):
    """Take any steps that the guard allows, then finish from the last safe text by last resorts, within their bound."""
    guard, resorts = Guard(planned.layout, planned.lengths), LastResorts(planned.layout)
    progress = guard.start()
    written = progress.text
    ahead, written_ahead = progress, written
    for _ in range(random.choice([0, 5, 20, 80])):
        piece = random.choice(PIECES)
        if after := guard.advance(ahead, piece.encode()):
            ahead, written_ahead = after, written_ahead + piece
            if after.safe:
                progress, written = ahead, written_ahead
        elif random.random() < 0.3:
            ahead, written_ahead = progress, written

    while not progress.complete:
        steps, bound = list(map("".join, resorts.steps(progress))), resorts.cost_to_finish(progress)
        for piece in random.sample(steps, len(steps)):
            after = guard.advance(progress, piece.encode())
            if after and after.safe and len(piece) + resorts.cost_to_finish(after) <= bound:
                progress, written = after, written + piece
                break
        else:
            raise AssertionError(f"a dead end after {written!r}")
    return written


def test_no_false_success_and_no_dead_end():
    walked = 0
    for seed in range(WALKS):
        random = Random(seed)
        record = mixed_request(random)
        try:
            planned = plan(parse_request(record))
        except InputError:
            continue
        try:
            text = walk(planned, random)
            assert planned.check(text).faults == (), text
        except Exception as error:
            error.add_note(f"seed {seed}: {record}")
            raise
        walked += 1
    assert walked > WALKS / 3
