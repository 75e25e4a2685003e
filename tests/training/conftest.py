from random import Random

import pytest
from training.toys import save_base, toy_story, toy_tale, write_rows

from keywright.training.plan import plan_training


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    return {family: save_base(tmp_path_factory.mktemp(family), family) for family in ("gpt2", "llama", "bart")}


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("corpora"), Random(0)
    stories = list(dict.fromkeys(toy_story(random, range(4, 14)) for _ in range(60)))[:43]
    summaries = [{"document": f"{story}.\n{toy_story(random)}.", "summary": story} for story in stories]
    return {
        "story": write_rows(folder / "stories.jsonl", [{"text": story} for story in stories]),
        "tales": write_rows(folder / "tales.jsonl", [{"text": toy_tale(random)} for _ in range(240)]),
        "summary": write_rows(folder / "summaries.jsonl", summaries),
    }


@pytest.fixture
def make_plan(bases, corpora, tmp_path):
    def make(family="gpt2", out="out", **overrides):
        usual = {"model": bases[family], "max_steps": 3, "frequent_limit": 0, "precision": "fp32", "device": "cpu"}
        data = overrides.pop("data", corpora["summary" if family == "bart" else "story"])
        return plan_training("positions", data, tmp_path / out, **(usual | overrides))

    return make


@pytest.fixture
def tale_plan(bases, corpora, tmp_path):
    """A plan for one of the recipes that learn stories alone."""

    def make(recipe, out="out", **overrides):
        usual = {"max_steps": 3, "valid_size": 4, "precision": "fp32", "device": "cpu"}
        usual |= {"width": 16, "batch_size": 8} if recipe == "seq2seq" else {"model": bases["gpt2"]}
        settings = {name: value for name, value in (usual | overrides).items() if value is not None}
        return plan_training(recipe, settings.pop("data", corpora["tales"]), tmp_path / out, **settings)

    return make
