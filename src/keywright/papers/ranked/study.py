"""What the paper's experiment trains, asks, writes and judges."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from tqdm import tqdm

from keywright.engines.locating import locate
from keywright.errors import InputError
from keywright.evaluation.measures import JUDGE, load_judge, passages
from keywright.files.corpus import Corpus, flowing_text
from keywright.files.journal import Journal
from keywright.files.lock import locked
from keywright.keywords.rake import MOST_KEYWORDS, paper_keywords
from keywright.papers.models import Corpora, Trainee, read_corpora
from keywright.papers.pplm import method as pplm
from keywright.papers.ranked import published
from keywright.papers.ranked.findings import answered, stored_readings
from keywright.papers.ranked.report import write_report
from keywright.papers.ranked.systems import (
    FINE_TUNED,
    SYSTEMS,
    USUAL,
    Study,
    System,
    begun_systems,
    journal,
    paper_settings,
    recipe_of,
)
from keywright.papers.reports import load_json, save_json
from keywright.papers.runner import Assignment, Runner
from keywright.rules.parsing import parse_request, parse_words
from keywright.rules.request import MAX_BEAMS
from keywright.training.settings import Settings, setting

log = logging.getLogger(__name__)

_USUAL_STORIES = 200
_STEERED = tuple(name for name, system in SYSTEMS.items() if "attribute" in system.fields)
_FOR_EVERY_MODEL = ("seed", "device", "precision", "micro_batch", "checkpoint_seconds")
_CASES = [{"id": name, "seed": 0, "keywords": listed.split()} for name, listed in published.CASES.items()]


@dataclass(frozen=True)
class Options(Settings):
    stories: int | None = setting(None, int, "stories in a row (default: 200; with --preset paper, all)", least=1)
    guided: int | None = setting(None, int, "stories in the guided row, if fewer; 0 for no such row", least=0)
    guided_beams: int | None = setting(None, int, "beams of the guided row", least=1, most=MAX_BEAMS)
    guided_words: str = setting("35-60", str, "the length of the guided row's stories")
    generation_batch: int = setting(50, int, "unenforced stories written at once", least=1)
    max_tokens: int = setting(100, int, "the most tokens of an unenforced story", least=1)
    zero_shot_tokens: int | None = setting(None, int, "the same for the zero-shot rows, which seldom stop", least=1)
    seq2seq_minutes: float | None = setting(None, float, "stop training the Bi-LSTM after this much time", above=0)
    seq2seq_steps: int | None = setting(None, int, "stop training the Bi-LSTM after this many steps", least=1)
    perplexity: bool = setting(True, bool, "judge the texts now; a later command can do it instead")
    judge: str | None = setting(None, str, f"the model that judges perplexity (default: the last used, or {JUDGE})")
    sweep_row: str = setting("zero-shot-weighted", str, "the row that --sweep varies", choices=_STEERED)
    sweep_setting: str = setting("step-size", str, "what --sweep varies", choices=("step-size", "kl-scale", "gamma"))
    sweep_stories: int | None = setting(None, int, "stories at each point of the sweep, if fewer", least=1)


def reproduce(
    data: Path,
    out: Path,
    options: Options,
    training: Mapping[str, Any],
    rows: Sequence[str] = USUAL,
    checkpoints: Sequence[int] = (),
    sweep: Sequence[float] = (),
) -> Path:
    """Do what is left to do, and return the report's path. `training` holds the settings that the user chose."""
    if any(step < 1 for step in checkpoints):
        raise InputError(f"--checkpoints takes steps from 1, not {min(checkpoints)}.")
    sized = [(SYSTEMS[name], options.guided if name.endswith("guided") else None) for name in rows]
    sized += [(SYSTEMS[FINE_TUNED].at_step(step), None) for step in checkpoints]
    sized += [(SYSTEMS[options.sweep_row].swept(options.sweep_setting, v), options.sweep_stories) for v in sweep]
    if not (chosen := {system.name: (system, most) for system, most in sized if most != 0}):
        raise InputError("--guided 0 leaves no row to work on. Raise it, or choose other --rows.")
    if options.judge:
        locate(options.judge)
    corpora = read_corpora(data, "rocstories", "story")
    everything = len(corpora.test) if training.get("preset") == "paper" else None
    drawn = _draw(corpora.test, options.stories or everything or _USUAL_STORIES)
    training = {**training, "keep_steps": ",".join(map(str, sorted(set(checkpoints)))) or None}
    work = {name: _assignments(out, system, corpora, options, training) for name, (system, _) in chosen.items()}

    with Runner(training.get("device")) as runner:
        for system, most in chosen.values():
            request = parse_request({"keywords": []} | system.fields)  # refuses a swept value that is out of range
            if not system.model:
                runner.reserve(journal(out, "rows", system).path)
            elif request.method == "pplm" and len(list(journal(out, "rows", system))) < len(drawn[:most]):
                pplm.check(request)
        runner.admit([assignment for assignments in work.values() for assignment in assignments])
        study = _join(out, corpora.test, drawn, options.judge)
        judge = cache(lambda: load_judge(study.judge, training.get("device")))
        for system, most in chosen.values():
            asked, origin = drawn[:most], {}
            for assignment in work[system.name]:
                runner.train(assignment)
                origin = assignment.origin()
            plan = {"row": asdict(system), "size": len(asked), "origin": origin}
            save_json(out / "plans" / f"{system.name}.json", plan)
            for assignment, requests in zip(work[system.name], (asked, _CASES), strict=False):
                runner.write(assignment, requests)
            if not system.model:
                stories = journal(out, "rows", system)
                for record in asked[len(list(stories)) :]:
                    stories.append({"id": record["id"], "text": record["reference"], "method": "human"})
            if options.perplexity:
                _judge(out, system, study.judge, judge)
            report = write_report(out)
    return report


def _assignments(
    out: Path, system: System, corpora: Corpora, options: Options, training: Mapping[str, Any]
) -> list[Assignment]:
    """Its row and, if it shows them, the paper's examples."""
    if not system.model:
        return []
    name, _, step = system.model.partition("/step-")
    settings = _training_settings(name, options, training) | {"ranking": "paper"}
    model = Trainee(out / "models" / name, recipe_of(name), corpora, settings, ["ranking"])
    fields: dict[str, Any]
    if guided := system.fields["method"] == "guided":
        fields = {"words": "{}-{}".format(*parse_words(options.guided_words)), "beams": options.guided_beams}
        flags = {f"--guided-{field}": value for field, value in fields.items()}
    else:
        fields = {"max_tokens": (name == "zero-shot" and options.zero_shot_tokens) or options.max_tokens}
        flags = {"--zero-shot-tokens" if name == "zero-shot" else "--max-tokens": fields["max_tokens"]}
    begun = begun_systems(out).get(system.name)
    return [
        Assignment(
            journal(out, part, system).path,
            model,
            system.fields | fields,
            flags,
            options.generation_batch,
            step=int(step) if step else None,
            tuned=guided,  # PPLM needs plain weights, and sampling must differ from it in nothing else
            assumed_origin=begun.origin if begun else {},
        )
        for part in ("rows", "cases")[: 1 + system.shows_cases]
    ]


def _training_settings(model: str, options: Options, given: Mapping[str, Any]) -> dict[str, Any]:
    """Most of the user's settings are for the fine-tuned model alone."""
    if model == FINE_TUNED:
        return dict(given)
    own = "preset" if model == "seq2seq" else "model"
    shared = {name: value for name, value in given.items() if name in (*_FOR_EVERY_MODEL, own)}
    if model == "seq2seq":
        budget = {"minutes": options.seq2seq_minutes, "max_steps": options.seq2seq_steps}
        return shared | {name: value for name, value in budget.items() if value}
    return (paper_settings(model) if given.get("preset") == "paper" else {}) | shared | {"preset": model}


def _draw(corpus: Corpus, size: int) -> list[dict[str, Any]]:
    """Up to `size` requests, of stories that have a keyword. A larger sample begins with the smaller one."""
    order = Random(0).sample(range(len(corpus)), len(corpus))
    requests = (
        {"id": f"test-{number}", "seed": number, "keywords": keywords[:MOST_KEYWORDS], "reference": story}
        for number, story in ((place + 1, flowing_text(corpus[place])) for place in order)
        if (keywords := paper_keywords(story))
    )
    if not (drawn := list(islice(requests, size))):
        raise InputError(f"RAKE finds no keyword in any story of {corpus.name}. Give --data stories in English.")
    return drawn


def _join(out: Path, test: Corpus, drawn: list[dict[str, Any]], judge: str | None) -> Study:
    """Take up the folder's study, and add the requests that earlier commands did not draw."""
    with locked(out / "study.json"):
        before = load_json(out / "study.json", Study)
        if before and before.test_corpus != test.digest:
            raise InputError(f"{out} was made for other test texts than {test.name}. Give --data that corpus.")
        requests = Journal(out / "requests.jsonl")
        for request in drawn[len(list(requests)) :]:
            requests.append(request)
        study = Study(test.digest, len(test), judge or (before.judge if before else JUDGE))
        save_json(out / "study.json", study._asdict())
    return study


def _judge(out: Path, system: System, name: str, judge: Callable[[], Any]) -> None:
    """Readings are kept, so that no text is judged twice. The judge loads only if one is left."""
    known, texts = stored_readings(out, name), passages(answered(out, system)[0])
    if left := [passage for passage in texts if passage not in known]:
        log.info(f"Judging {system.name}: {len(left):,} of {len(texts):,} texts to go.")
        judged, readings, clock = journal(out, "judged", system), judge().read(left), time.monotonic()
        judged.path.parent.mkdir(exist_ok=True)
        for passage, fluency in tqdm(readings, total=len(left), leave=False, disable=None):
            before, clock = clock, time.monotonic()
            seconds = round(clock - before, 3)
            judged.append({"judge": name, **passage._asdict(), "fluency": asdict(fluency), "seconds": seconds})
