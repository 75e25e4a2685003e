"""Training, writing and scoring every row, going on from whatever an earlier command left."""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from keywright.engines.manifest import Manifest, read_manifest
from keywright.errors import InputError
from keywright.evaluation.journal import append_journal, read_journal
from keywright.evaluation.pairing import read_requests
from keywright.evaluation.positions.data import Files, find_files, read_for_task, write_requests
from keywright.evaluation.positions.layout import CORPORA, Row, Study
from keywright.evaluation.positions.models import Models, finished_models
from keywright.evaluation.positions.report import write_report
from keywright.evaluation.workspace import Loader, claim, fingerprint
from keywright.extras import require
from keywright.rules.request import MAX_BEAMS, Decoding, Request
from keywright.training.settings import Settings, setting
from keywright.writing.settings import guided_settings, sample_settings

log = logging.getLogger(__name__)

_USUAL_SIZE = {"story": 300, "summary": 60}
_USUAL_BATCH = {"story": 32, "summary": 8}


@dataclass(frozen=True)
class Budget(Settings):
    runs: int = setting(1, int, "training runs to average over; the paper has 3", least=1)
    stories: int | None = setting(None, int, "stories in a row (default: 300; with --preset paper, all)", least=1)
    summaries: int | None = setting(None, int, "summaries in a row (default: 60; with --preset paper, all)", least=1)
    guided: int | None = setting(None, int, "texts in a guided row, if fewer; 0 for no guided rows", least=0)
    beams: int | None = setting(
        None, int, "beams of the unenforced summary rows (default: the paper's)", least=1, most=MAX_BEAMS
    )
    guided_beams: int | None = setting(
        None, int, "beams of the guided rows (default: the task's own)", least=1, most=MAX_BEAMS
    )
    generation_batch: int | None = setting(
        None, int, "unenforced texts written at once (default: 32 stories or 8 summaries)", least=1
    )


def reproduce(
    data: Path,
    out: Path,
    corpora: Sequence[str],
    budget: Budget,
    training: Mapping[str, Any],
    preset: str | None = None,
) -> Path:
    """Do what is left to do for these corpora, and return the report's path. Progress goes to `logging`.

    `training` holds the training settings that the user chose. A preset of None is that of the models found.
    """
    require("reproducing the paper", "nltk", "rouge_score", "matplotlib", "filelock", extra="evaluate")
    if "model" in training and len({CORPORA[name].task for name in corpora}) > 1:
        raise InputError("One --model cannot write both stories and summaries. Choose one kind with --corpora.")
    files = find_files(data, list(corpora))
    with contextlib.ExitStack() as claims:
        for name in files:
            busy = f"Another process is working in {out / name}. Wait for it, or choose other --corpora."
            claims.enter_context(claim(out / name / ".lock", busy))
        parts = [_Part(out / name, files[name], budget, training, preset) for name in files]
        loader = Loader(training.get("device"))
        for part in parts:
            part.study.save()
        for part in parts:
            loader.release()
            part.prepare()
            for run, row in part.study.work():
                if not row.guided:
                    part.write(run, row, loader)
            report = write_report(out)
        for part in parts:
            for run, row in part.study.work():
                if row.guided and part.write(run, row, loader):
                    write_report(out)
    return report


class _Part:
    """The work on one corpus. All that can be refused is refused on construction, before any model loads."""

    def __init__(
        self, folder: Path, files: Files, budget: Budget, training: Mapping[str, Any], preset: str | None
    ) -> None:
        self._budget = budget
        self._task = CORPORA[folder.name].task
        self._test = read_for_task(files.test, self._task)
        log.info(self._test.describe())
        found = next(iter(finished_models(folder).values()), None)
        found_preset = found.settings.get("preset") if found else None
        if preset and found_preset not in (None, preset):
            raise InputError(
                f"The models in {folder} were trained with --preset {found_preset}. Leave out --preset to reuse them, "
                "or choose another --out."
            )
        preset = preset or found_preset or "default"
        size = budget.stories if self._task == "story" else budget.summaries
        size = size or (len(self._test) if preset == "paper" else _USUAL_SIZE[self._task])
        guided_size = size if budget.guided is None else min(budget.guided, size)
        self.study = Study(folder, preset, budget.runs, size, guided_size, len(self._test))
        for run, row in self.study.work():
            self._check_results(run, row)
        self._models = Models(self.study, files, training)

    def prepare(self) -> None:
        """Train the models that are missing, and draw the requests with the stop words that they were taught."""
        manifests = [self._models.finished(folder) for folder in self.study.models()]
        write_requests(self.study, self._test, manifests[0].settings["frequent_words"])

    def write(self, run: int, row: Row, loader: Loader) -> bool:
        """Write the row's missing results; False if there were none."""
        path, folder = self.study.results_file(run, row), self.study.model_folder(run, row)
        requests = read_requests(str(self.study.requests_file(row.keywords)))[: self.study.row_size(row)]
        done = {result.get("id") for result in read_journal(path)}
        left = [self._as_written(request, row) for request in requests if request.id not in done]
        if not left:
            return False
        from keywright.evaluation.positions.generation import guided_results, unenforced_results

        log.info(f"Writing {path}: {len(left):,} of {len(requests):,} texts to go.")
        model, batch = loader.load(folder), self._budget.generation_batch or _USUAL_BATCH[self._task]
        results = guided_results(model, left) if row.guided else unenforced_results(model, left, row, batch)
        origin = {"origin": self._origin(self._models.finished(folder), row)}
        append_journal(path, (result | origin for result in tqdm(results, total=len(left), leave=False, disable=None)))
        return True

    def _as_written(self, request: Request, row: Row) -> Request:
        if row.guided:
            return replace(request, decoding=Decoding(beams=self._budget.guided_beams))
        beams = self._budget.beams if self._task == "summary" else None
        return replace(request, method="sample", decoding=Decoding(beams=beams))

    def _origin(self, manifest: Manifest, row: Row) -> dict[str, Any]:
        """What all the results of one file must share."""
        request = self._as_written(Request((), self._task), row)
        return {
            "model": fingerprint(manifest),
            "test_corpus": self._test.digest[:16],
            "decoding": asdict(guided_settings(request) if row.guided else sample_settings(request, manifest)),
        }

    def _check_results(self, run: int, row: Row) -> None:
        path, folder = self.study.results_file(run, row), self.study.model_folder(run, row)
        manifest = read_manifest(folder)
        now = self._origin(manifest, row) if manifest else None
        for result in read_journal(path):
            before = result.get("origin", {})
            if before == now:
                continue
            if now is None or before.get("model") != now["model"]:
                cause = f"was not written by the model now in {folder}. Put that model back"
            elif before["test_corpus"] != now["test_corpus"]:
                cause = f"was written for other test texts than {self._test.name}. Give --data that corpus"
            elif (beams := before["decoding"]["beams"]) != now["decoding"]["beams"]:
                flag = "--guided-beams" if row.guided else "--beams"
                cause = f"was written with {flag} {beams}, not {now['decoding']['beams']}. Pass {flag} {beams}"
            else:
                cause = (
                    f"was written with other decoding settings ({before['decoding']}). Use that version of Keywright"
                )
            raise InputError(f"{path} {cause} to go on, or delete that file and its like to write them again.")
