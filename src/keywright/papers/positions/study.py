"""What the paper's experiment trains, asks and writes."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from keywright.engines.manifest import read_manifest
from keywright.errors import InputError
from keywright.evaluation.drawing import draw_requests, redrawn, reference_request
from keywright.evaluation.locating import aimed_at_reference
from keywright.extras import require
from keywright.files.corpus import Corpus
from keywright.files.journal import Journal
from keywright.keywords.phrases import PhraseSampler
from keywright.papers.models import Trainee, read_corpora, with_defaults
from keywright.papers.positions import published
from keywright.papers.positions.report import write_report
from keywright.papers.positions.systems import CORPORA, GUIDED, KEYWORD_COUNTS, SHARED_SETTINGS, Study, System
from keywright.papers.reports import save_json
from keywright.papers.runner import Assignment, Runner
from keywright.prompts.control_tokens import CONDITIONS
from keywright.rules.request import MAX_BEAMS, Request
from keywright.training.settings import Settings, TrainerSettings, setting

log = logging.getLogger(__name__)

_USUAL_SIZE = {"story": 300, "summary": 60}
_USUAL_BATCH = {"story": 32, "summary": 8}
_CASE_STORY_WORDS = (45, 49)  # about 50 of the paper's words, the usual length in ROCStories
_CASE_POSITIONS = (0, 40, 90)


@dataclass(frozen=True)
class Options(Settings):
    runs: int = setting(1, int, "training runs to average over; the paper has 3", least=1)
    stories: int | None = setting(None, int, "stories in a row (default: 300; with --preset paper, all)", least=1)
    summaries: int | None = setting(None, int, "summaries in a row (default: 60; with --preset paper, all)", least=1)
    guided: int | None = setting(None, int, "texts in a guided row, if fewer; 0 for no guided rows", least=0)
    beams: int | None = setting(None, int, "beams of the unenforced summary rows", least=1, most=MAX_BEAMS)
    guided_beams: int | None = setting(None, int, "beams of the guided rows", least=1, most=MAX_BEAMS)
    generation_batch: int | None = setting(
        None, int, "unenforced texts written at once (default: 32 stories or 8 summaries)", least=1
    )


def reproduce(
    data: Path, out: Path, options: Options, training: Mapping[str, Any], corpora: Sequence[str] = tuple(CORPORA)
) -> Path:
    """Do what is left to do, and return the report's path. `training` holds the settings that the user chose."""
    require("reproducing the paper", "nltk", "rouge_score", "matplotlib", extra="evaluate")
    if "model" in training and len({CORPORA[name].task for name in corpora}) > 1:
        raise InputError("One --model cannot write both stories and summaries. Choose one kind with --corpora.")
    parts = dict(_describe(data, out / name, options, training) for name in corpora)
    with Runner(training.get("device")) as runner:
        runner.admit([assignment for work in parts.values() for _, assignment in work])
        for study in parts:
            save_json(study.folder / "study.json", {k: v for k, v in asdict(study).items() if k != "folder"})

        for study, work in parts.items():
            for _, assignment in work:
                runner.train(assignment)
            _draw(study, work[0][1].model)
            for system, assignment in work:
                if system.control != GUIDED:
                    runner.write(assignment, study.asked(system))
            report = write_report(out)
        for study, work in parts.items():
            for system, assignment in work:
                if system.control == GUIDED and runner.write(assignment, study.asked(system)):
                    write_report(out)
    return report


def _describe(
    data: Path, folder: Path, options: Options, given: Mapping[str, Any]
) -> tuple[Study, list[tuple[System, Assignment]]]:
    _, stem, task = CORPORA[folder.name]
    corpora = read_corpora(data, stem, task)
    settings: dict[str, Any] = {"preset": "default", "seed": TrainerSettings.seed}
    binding = ["preset", "condition", *({"seed"} & given.keys())]
    # Further models are trained like the first that is there.
    if path := min(filter(read_manifest, folder.glob("run-[0-9]*/model*")), default=None):
        used = with_defaults("positions", getattr(read_manifest(path), "settings", {}))
        settings = {name: used[name] for name in ("preset", *SHARED_SETTINGS)}
        settings["seed"] = used["seed"] - (int(path.parent.name.removeprefix("run-")) - 1)
        binding += SHARED_SETTINGS
    settings |= given

    size = options.stories if task == "story" else options.summaries
    size = size or (len(corpora.test) if settings["preset"] == "paper" else _USUAL_SIZE[task])
    guided_size = size if options.guided is None else min(options.guided, size)
    study = Study(folder, settings["preset"], options.runs, size, guided_size, len(corpora.test))

    def assignment(run: int, system: System) -> Assignment:
        own = settings | {"condition": study.condition(system), "seed": settings["seed"] + run - 1}
        model = Trainee(study.model(run, system), "positions", corpora, own, binding, given)
        results, batch = study.results(run, system), options.generation_batch or _USUAL_BATCH[task]
        if system.control == GUIDED:
            return Assignment(
                results, model, {"beams": options.guided_beams}, {"--guided-beams": options.guided_beams}, 1
            )
        beams = options.beams if task == "summary" else None
        fields = {"method": "sample", "beams": beams}
        return Assignment(results, model, fields, {"--beams": beams}, batch, told=partial(as_told, system, model))

    return study, [(system, assignment(run, system)) for run, system in study.work()]


def as_told(system: System, model: Trainee, request: Request) -> Request:
    """Only the controls of the system's condition. A hidden keyword does not choose the document's passages either."""
    manifest, controls = model.finished(), CONDITIONS[system.control]
    if system.keywords:  # the case study sets its own targets
        request = aimed_at_reference(request, "paper")
    words = sum(request.words or ()) // 2
    if system.keywords:  # to ordinary words, as in any request; the model is told them by its own counting
        words = round(words / manifest.settings["paper_words_per_word"])
    if request.document and manifest.settings["shorten"] == "cut":
        offsets = _tokenizer(model.folder).encode(" " + request.document, add_special_tokens=False).offsets
        request = replace(request, document=request.document[: offsets[: manifest.source_tokens][-1][1] - 1])
    keywords = [keyword if "position" in controls else replace(keyword, position=None) for keyword in request.keywords]
    return replace(
        request,
        keywords=tuple(keywords) if "keyword" in controls else (),
        words=(words, words) if "length" in controls else None,
    )


@lru_cache(maxsize=1)
def _tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    return tokenizer


def _draw(study: Study, model: Trainee) -> None:
    """Draw the requests, with the stop words that the model was taught."""
    sampler, test = PhraseSampler("paper", model.finished().settings["frequent_words"]), model.corpora.test
    for count in KEYWORD_COUNTS:
        requests, skipped = draw_requests(test, sampler, count, study.size)
        for reason, texts in skipped.items():
            log.info(f"{study.source.title}, {count} keywords: passed over {texts:,} test texts: {reason}")
        Journal(study.requests(count)).replace(requests)
        again = (redrawn(test, sampler, request) for request in requests[: study.guided_size])
        Journal(study.redrawn(count)).replace(filter(None, again))
        if count == 1 and study.folder.name in published.CASES:
            cases = ({**case, "id": f"case-{n}"} for n, case in enumerate(_cases(study, test, requests[0]), 1))
            Journal(study.requests(None)).replace(cases)


def _cases(study: Study, test: Corpus, first_request: dict[str, Any]) -> Iterable[dict[str, Any]]:
    """The paper's own examples; without its article, the first request's keyword moved through its summary."""
    cases = published.CASES[study.folder.name]
    if study.source.task == "story":
        return ({"task": "story", "seed": 0, "keywords": keywords, "words": _CASE_STORY_WORDS} for keywords in cases)
    if article := next((record for record in test if published.CASE_ARTICLE_HOLDS in (record.document or "")), None):
        return (reference_request(article, [], 0) | {"keywords": keywords} for keywords in cases)
    (keyword,) = first_request["keywords"]
    return (first_request | {"keywords": [keyword | {"position": [low, low + 10]}]} for low in _CASE_POSITIONS)
