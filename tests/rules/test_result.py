import json
from dataclasses import replace

import pytest

from keywright import InputError, Result, check
from keywright.rules.result import Change, Claim

WRITTEN_BY_0_3_0 = json.loads(r"""
{"id": "a", "draft": 2, "text": "A cat.", "words": 2, "satisfied": false,
"keywords": [{"text": "cat", "matched": "cat", "start": 2, "end": 5, "word": 1, "percent": 50.0},
{"text": "dog", "matched": null, "start": null, "end": null, "word": null, "percent": null}],
"faults": [{"rule": "keyword", "message": "\"dog\" is missing"}],
"seed": 1, "model": "m", "revision": null, "method": "sample", "settings": {"top_k": 5},
"version": "0.3.0", "notes": ["A note."]}
""")


def test_a_record_of_0_3_0_opens_whole():
    faults = [fault | {"start": None, "end": None} for fault in WRITTEN_BY_0_3_0["faults"]]
    assert Result.from_dict(WRITTEN_BY_0_3_0).to_dict().items() >= (WRITTEN_BY_0_3_0 | {"faults": faults}).items()


def test_a_verdict_is_true_only_if_every_rule_is_met():
    assert check("The cat sat.", ["cat"])
    assert not check("The cat sat.", ["cat", "dog"])
    assert not Result.from_dict(WRITTEN_BY_0_3_0)


def test_a_result_survives_being_stored():
    plain = Result.from_dict(WRITTEN_BY_0_3_0)
    result = replace(
        plain,
        claims=(Claim(0, 6, True, 0.5, (2, 9), "the cat"),),
        changes=(Change(0, 6, "A dog."),),
        request={"keywords": [], "words": [2, 2], "seed": 1},
        written_by=("fit: m",),
        usage={"calls": 2},
    )
    record = json.loads(json.dumps(result.to_dict()))
    assert (record, Result.from_dict(record)) == (result.to_dict(), result)
    assert (record["format_version"], "usage" in plain.to_dict()) == (1, False)


@pytest.mark.parametrize(
    ("record", "message"),
    [(WRITTEN_BY_0_3_0 | {"format_version": 2}, "upgrade"), (WRITTEN_BY_0_3_0 | {"text": 5}, "text: "), ([], "record")],
)
def test_another_record_is_refused(record, message):
    with pytest.raises(InputError, match=message):
        Result.from_dict(record)
