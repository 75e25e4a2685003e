import json
from functools import partial
from itertools import count
from types import SimpleNamespace

import pytest

from keywright.cli.main import run
from keywright.errors import ModelError
from keywright.rules.checking import Rules
from keywright.rules.result import Result
from keywright.version import __version__


class Stopped(BaseException):
    """Stands for a kill."""


@pytest.fixture
def batch(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder of its own, with a writer that lists the keywords and never repeats a seed."""
    seeds = count(1)

    def call(*arguments, stop_after=None, stop=Stopped, remember=True, revision=None, fails=("unspellable",)):
        asked = []

        def run_many(model, requests, together):
            for number, request in enumerate(requests):
                if number == stop_after:
                    raise stop
                if "unloadable" in arguments:
                    raise ModelError("no such model")
                if remember:
                    asked.append(request)
                made = {"seed": next(seeds), "model": model, "revision": revision}
                yield ModelError("cannot spell") if request.id in fails else drafts(request, **made)

        def writer_from(args):
            model = args.model or "fake"
            return SimpleNamespace(model_name=model, run_many=partial(run_many, model))

        monkeypatch.setattr("keywright.cli.batch.writer_from", writer_from)
        try:
            status = run(["batch", *map(str, arguments)])
        except Stopped:
            status = None
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, asked=asked, err=err, results=list(map(json.loads, out.splitlines())))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.fsync", lambda _: None)
    return call


def drafts(request, **made):
    verdict = Rules(request).check(" ".join(keyword.text for keyword in request.keywords) + " café.")
    made |= {"method": "guided", "settings": {}, "version": __version__, "request": request.to_dict()}
    numbers = range(1, request.n + 1) if request.n else [None]
    return [Result(**vars(verdict), **made, id=request.id, draft=draft) for draft in numbers]
