"""How a reproduction differs from the paper, read from its models and results."""

from collections.abc import Iterator
from dataclasses import asdict

from keywright.evaluation.positions.departures import changes
from keywright.evaluation.ranked import published
from keywright.evaluation.ranked.findings import Findings
from keywright.evaluation.ranked.layout import MODELS
from keywright.evaluation.ranked.models import paper_settings
from keywright.evaluation.ranked.sections import model_name
from keywright.training.settings import TrainerSettings

_ALWAYS = (
    "PPLM steps against the gradient and has the KL term in its loss, as PPLM's own code does. The paper's equations "
    "add the gradient, which would steer away from the keywords.",
    "The paper does not give RBO's p, nor say how it averages perplexity or counts a story's words.",
    "Each request has its own seed, the same in every row. The paper used one seed for all, so its zero-shot stories "
    "are nearly identical, and their Distinct-4 is low.",
    "The Bi-LSTM is not OpenNMT's. Where the paper gives no size for it, OpenNMT's default is called the paper's.",
    "Obscene synonyms are left out of the bag of words.",
    "Table 3, the paper's human rating, is not made here. `keywright rate` writes its sheets from these rows.",
)
_BUDGETS = ("minutes", "max_steps", "epochs")
_BILSTM_SETTINGS = ("minutes", "max_steps", "width", "vocabulary", "dropout", "batch_size")


def departures(findings: Findings) -> Iterator[str]:
    if sizes := sorted({len(written.pairs) for written in findings.rows.values() if not written.row.varies}):
        span = f"{sizes[0]:,} to {sizes[-1]:,}" if len(sizes) > 1 else f"{sizes[0]:,}"
        yield (
            f"A row has {span} of the test file's {findings.study.test_stories:,} stories (paper: all "
            f"{published.TEST_STORIES:,} of its own split). Distinct-4 falls as stories are added, so compare it only "
            "between rows of one size."
        )
    defaults = asdict(TrainerSettings())
    for name, manifest in findings.models.items():
        model = MODELS[name]
        paper = {setting: defaults[setting] for setting in _BUDGETS} | paper_settings(name)
        used = defaults | manifest.settings
        if model.recipe == "ranked":
            paper["model"], used["model"] = defaults["model"], model_name(manifest.base_model)
        else:
            paper = {setting: paper[setting] for setting in _BILSTM_SETTINGS}
        if changed := changes(used, paper):
            yield f"{model.title} model: {changed}."
        if model.preset is None and (records := manifest.run["records"]) != published.TRAINING_STORIES:
            yield f"{model.title} model: {records:,} training stories (paper: {published.TRAINING_STORIES:,})."
    yield from _decoding(findings)
    yield from _ALWAYS


def _decoding(findings: Findings) -> Iterator[str]:
    origins = {name: written.plan.origin for name, written in findings.rows.items() if name in published.TABLE_2}
    if limits := sorted(
        {origin["--zero-shot-tokens"] for origin in origins.values() if "--zero-shot-tokens" in origin}
    ):
        yield (
            f"Zero-shot stories stop at {' or '.join(map(str, limits))} tokens; the paper's average 87 words. The "
            "limit bears on every measure of those rows."
        )
    if used := next((origin["decoding"] for origin in origins.values() if "fusion" in origin["decoding"]), None):
        yield (
            f"The paper does not give PPLM's iterations or fusion weight; here they are {used['iterations']} and "
            f"{used['fusion']}, with step size {used['step_size']}, KL scale {used['kl_scale']}, gamma {used['gamma']} "
            f"and top-k {used['top_k']}."
        )
