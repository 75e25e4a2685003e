"""Training, writing and judging the chosen rows, going on from whatever an earlier command left."""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from keywright.engines.locating import locate
from keywright.engines.manifest import Manifest, read_manifest
from keywright.errors import InputError
from keywright.evaluation.journal import append_journal, read_journal
from keywright.evaluation.measures import JUDGE, passages
from keywright.evaluation.positions.data import find_files, read_for_task
from keywright.evaluation.ranked.findings import read_row
from keywright.evaluation.ranked.layout import Folder, Row, RowPlan, Study
from keywright.evaluation.ranked.models import Models
from keywright.evaluation.ranked.options import Options
from keywright.evaluation.ranked.readings import Reader
from keywright.evaluation.ranked.report import write_report
from keywright.evaluation.ranked.requests import CASE_REQUESTS, draw_requests
from keywright.evaluation.workspace import Loader, claim, fingerprint
from keywright.extras import require
from keywright.files.corpus import Corpus
from keywright.keywords.synonyms import require_wordnet
from keywright.papers.pplm.settings import pplm_settings
from keywright.rules.parsing import parse_request
from keywright.writing.settings import guided_settings, sample_settings

log = logging.getLogger(__name__)


def reproduce(
    data: Path,
    out: Path,
    options: Options,
    training: Mapping[str, Any],
    preset: str | None = None,
    *,
    rows: Sequence[str] | None = None,
    checkpoints: Sequence[int] = (),
    sweep: Sequence[float] = (),
) -> Path:
    """Do what is left to do for these rows, and return the report's path. Progress goes to `logging`."""
    require("reproducing the paper", "filelock", extra="evaluate")
    folder, chosen = Folder(out), options.rows(rows, checkpoints, sweep)
    files = find_files(data, ["stories"])["stories"]
    test = read_for_task(files.test, "story")
    log.info(test.describe())
    drawn = draw_requests(test, options.size(preset, len(test)))
    with contextlib.ExitStack() as claims:
        for row, most in chosen:
            busy = f"Another process is working on {row.name} in {out}. Wait for it, or choose other --rows."
            claims.enter_context(claim(folder.lock(row.name), busy))
            _check_texts(folder, row, options)
            unfinished = len(read_journal(folder.results(row))) < len(drawn[:most])
            if unfinished and row.method == "pplm" and pplm_settings(row.request(), None).needs_synonyms:
                require_wordnet()
        if options.judge:
            locate(options.judge)
        models = Models(folder, files, options, training, preset)
        needed = [row.model for row, _ in chosen if row.model]
        models.check([name for model in needed for name in (model.partition("/")[0], model)], checkpoints)
        study, requests = _join_study(folder, test, drawn, options.judge)

        loader, reader = Loader(training.get("device")), Reader(folder, study.judge, training.get("device"))
        for row, most in chosen:
            asked = requests[: len(drawn)][:most]
            manifest = models.finished(row.model) if row.model else None
            folder.save(RowPlan(row, len(asked), _origin(row, manifest, options)))
            _write(folder, row, asked, options, loader)
            if options.perplexity:
                pairs, _ = read_row(folder, row, map(parse_request, requests))
                reader.read(row, passages(pairs))
            report = write_report(out)
    return report


def _join_study(
    folder: Folder, test: Corpus, drawn: list[dict[str, Any]], judge: str | None
) -> tuple[Study, list[dict[str, Any]]]:
    """The study, and its requests: those that earlier commands drew, and any more that this one needs."""
    with claim(folder.lock()):
        before = folder.study()
        if before and before.test_corpus != test.digest:
            raise InputError(
                f"{folder.path} was made for other test texts than {test.name}. Give --data that corpus, "
                "or choose another --out."
            )
        known = {request.get("id") for request in read_journal(folder.requests)}
        append_journal(folder.requests, (request for request in drawn if request["id"] not in known))
        study = Study(test.digest, len(test), judge or (before.judge if before else JUDGE))
        folder.save(study)
        return study, read_journal(folder.requests)


def _write(folder: Folder, row: Row, requests: list[dict[str, Any]], options: Options, loader: Loader) -> None:
    """Write what the row lacks. The paper's examples share its first batch, and are kept apart from its scores."""
    done = {result.get("id") for path in (folder.cases(row), folder.results(row)) for result in read_journal(path)}
    cases = CASE_REQUESTS if row.shows_cases else []
    left = [row.request(request) for request in [*cases, *requests] if request["id"] not in done]
    if not row.model:
        append_journal(folder.results(row), ({"id": r.id, "text": r.reference, "method": "human"} for r in left))
    elif left:
        from keywright.evaluation.ranked.generation import write_batches

        log.info(f"Writing {row.name}: {len(left):,} of {len(cases) + len(requests):,} texts to go.")
        model = loader.load(folder.model(row.model), tuned=row.method == "guided")
        case_ids = {case["id"] for case in cases}
        for results in write_batches(model, left, options.token_limit(row), options.generation_batch):
            append_journal(folder.cases(row), (result for result in results if result["id"] in case_ids))
            append_journal(folder.results(row), (result for result in results if result["id"] not in case_ids))


def _origin(row: Row, manifest: Manifest | None, options: Options) -> dict[str, Any]:
    if manifest is None:
        return {}
    request, model = row.request(), {"model": fingerprint(manifest)}
    if row.method == "guided":
        settings, words = guided_settings(request), "{}-{}".format(*row.fields["words"])
        return model | {"--guided-beams": settings.beams, "--guided-words": words, "decoding": asdict(settings)}
    limit = {"--zero-shot-tokens" if row.model == "zero-shot" else "--max-tokens": options.token_limit(row)}
    decoding = (pplm_settings if row.method == "pplm" else sample_settings)(request, manifest)
    return model | limit | {"decoding": asdict(decoding)}


def _check_texts(folder: Folder, row: Row, options: Options) -> None:
    """Refuse to add to a row's texts under other conditions than theirs."""
    files = [path for path in (folder.results(row), folder.cases(row)) if read_journal(path)]
    if not (files and row.model):
        return
    plan, now = folder.plans().get(row.name), _origin(row, read_manifest(folder.model(row.model)), options)
    before = plan.origin if plan else {}
    if not now or before.get("model") != now["model"]:
        cause = f"by another model than is now in {folder.model(row.model)}. Put that model back"
    elif flag := next((name for name in now if name.startswith("--") and before[name] != now[name]), None):
        cause = f"with {flag} {before[flag]}, not {now[flag]}. Pass {flag} {before[flag]}"
    elif before != now:
        cause = f"with other decoding settings ({before['decoding']}). Use that version of Keywright"
    else:
        return
    raise InputError(f"{row.name} was written {cause} to go on, or delete {' and '.join(map(str, files))}.")
