"""Early stopping, and models kept along the way."""

import pytest
import torch
from training.toys import kill_after, load_trained, plain_loss, weights

from keywright.engines.manifest import read_manifest
from keywright.training.loop import Loop
from keywright.training.output import OverwriteNeededError
from keywright.training.trainer import train


@pytest.mark.parametrize(("tuning", "precision"), [("lora", "fp32"), ("lora", "bf16"), ("full", "fp32")])
def test_kept_steps_are_models_of_their_own_and_leave_the_run_unchanged(tale_plan, caplog, tuning, precision):
    settings = {"tuning": tuning, "precision": precision, "learning_rate": 0.02, "max_steps": 4}
    plain, keeping = tale_plan("ranked", "plain", **settings), tale_plan("ranked", keep_steps="1, 3,9", **settings)
    train(plain)
    with caplog.at_level("INFO", "keywright"):
        losses = dict(train(keeping).run["validation"])

    torch.testing.assert_close(weights(keeping.out), weights(plain.out), rtol=0, atol=0)
    assert sorted(path.name for path in keeping.out.iterdir() if path.is_dir()) == ["step-1", "step-3"]
    assert "Step 9 was not kept: the run ended before it" in caplog.text
    for step in (1, 3):
        folder = keeping.out / f"step-{step}"
        assert read_manifest(folder).run["steps"] == step
        tolerance = 0.02 if precision == "bf16" else 1e-4
        assert plain_loss(*load_trained(folder), keeping) == pytest.approx(losses[step], abs=tolerance)


def test_kept_steps_survive_a_resume_and_are_not_replaced_unasked(tale_plan, monkeypatch):
    plan = tale_plan("ranked", keep_steps="1")
    kill_after(2, plan, monkeypatch)
    assert train(tale_plan("ranked", keep_steps="1,3")).run["kept_steps"] == [1, 3]
    for path in plan.out.glob("*.*"):
        path.unlink()
    with pytest.raises(OverwriteNeededError, match="step-1 already holds a model"):
        tale_plan("ranked", keep_steps="1")


@pytest.mark.parametrize("recipe", ["ranked", "seq2seq"])
@pytest.mark.parametrize("killed", [False, True])
def test_early_stopping_saves_the_best_model(tale_plan, monkeypatch, recipe, killed):
    losses = {2: 3.0, 4: 3.1, 6: 2.0, 8: 2.5, 10: 2.0, 12: 1.0}
    monkeypatch.setattr(Loop, "_validation_loss", lambda loop, _: losses[loop._progress.steps])
    plan = tale_plan(recipe, max_steps=12, valid_steps=2, patience=2, keep_steps="6", checkpoint_seconds=0)
    if killed:
        kill_after(9, plan, monkeypatch)
    run = train(plan).run
    assert (run["steps"], run["saved_step"], run["validation_loss"]) == (10, 6, 2.0)
    torch.testing.assert_close(weights(plan.out), weights(plan.out / "step-6"), rtol=0, atol=0)


def test_the_last_step_is_always_validated(tale_plan):
    run = train(tale_plan("seq2seq", max_steps=5, valid_steps=2)).run
    assert [step for step, _ in run["validation"]] == [2, 4, 5]
