import json
import os
import shutil
import socket
import subprocess
import sys
from itertools import count, islice
from types import SimpleNamespace

import pytest
import torch
from training.toys import Killed, kill_after, load_trained, plain_loss, weights, write_rows

from keywright.engines.manifest import read_manifest
from keywright.errors import InputError, KeywrightError, ModelError
from keywright.training import loop
from keywright.training.batches import training_batches
from keywright.training.checkpoint import Checkpoint
from keywright.training.loop import Loop, rate_factor
from keywright.training.output import CHECKPOINT_FILE
from keywright.training.recipe import Example
from keywright.training.student import Student
from keywright.training.trainer import train


@pytest.mark.parametrize("tuning", ["lora", "full"])
@pytest.mark.parametrize("family", ["gpt2", "llama", "bart"])
def test_standard_loading_gives_the_trained_model(make_plan, family, tuning):
    plan = make_plan(family, tuning=tuning, max_steps=8, learning_rate=0.02, embedding_rate=0.05)
    run = train(plan).run
    model, tokenizer = load_trained(plan.out)

    assert run["validation_loss"] < run["validation"][0][1] - 0.01
    # An untied head's rows for the new tokens are made afresh when an adapter is loaded.
    tolerance = 0.005 if (family, tuning) == ("llama", "lora") else 1e-4
    assert plain_loss(model, tokenizer, plan) == pytest.approx(run["validation_loss"], abs=tolerance)
    assert model.generation_config.eos_token_id == tokenizer.eos_token_id
    assert {path.suffix for path in plan.out.iterdir()} == {".json", ".safetensors"}
    assert len({path.stat().st_mode for path in plan.out.iterdir()}) == 1
    if tuning == "lora":
        assert all("lora_" in name or "trainable_tokens" in name for name in weights(plan.out))


@pytest.mark.parametrize("family", ["gpt2", "bart"])
def test_an_adapter_trained_in_bf16_loads_in_fp32(make_plan, family):
    plan = make_plan(family, precision="bf16", learning_rate=0.02, embedding_rate=0.05)
    run = train(plan).run
    assert run["precision"] == "bf16"
    assert plain_loss(*load_trained(plan.out), plan) == pytest.approx(run["validation_loss"], abs=0.02)


def test_the_manifest_records_the_run(make_plan):
    plan = make_plan(max_steps=None, epochs=2)
    train(plan)
    manifest = read_manifest(plan.out)
    assert (manifest.recipe, manifest.task, manifest.source_tokens) == ("positions", "story", None)
    assert (manifest.run["steps"], manifest.run["examples"]) == (12, 2 * 41)
    assert manifest.decoding["temperature"] == 0.1


@pytest.mark.parametrize(
    ("text", "message"), [('{"format_version": 2}', "Upgrade"), ("{", "damaged"), ("[]", "damaged")]
)
def test_an_unreadable_manifest_is_refused(tmp_path, text, message):
    assert read_manifest(tmp_path) is None
    (tmp_path / "keywright.json").write_text(text)
    with pytest.raises(ModelError, match=message):
        read_manifest(tmp_path)


@pytest.mark.parametrize("tuning", ["lora", "full"])
def test_resuming_is_exact(make_plan, monkeypatch, tuning):
    settings = {"tuning": tuning, "max_steps": 10, "model_dropout": True, "checkpoint_seconds": 0}
    whole, broken = make_plan(out="whole", **settings), make_plan(out="broken", **settings)
    expected = train(whole).run
    kill_after(2, broken, monkeypatch)
    kill_after(7, broken, monkeypatch)  # in the second epoch
    assert read_manifest(broken.out) is None
    resumed = train(make_plan(out="broken", **settings)).run

    torch.testing.assert_close(weights(broken.out), weights(whole.out), rtol=0, atol=0)
    assert (resumed["examples"], resumed["training_loss"]) == (expected["examples"], expected["training_loss"])


def test_a_kill_while_saving_loses_nothing(make_plan, monkeypatch):
    def die(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Student, "save", die)
        train(make_plan())
    monkeypatch.setattr(Loop, "_step", die)
    assert train(make_plan()).run["steps"] == 3


def test_a_foreign_or_damaged_checkpoint_is_refused(make_plan, monkeypatch):
    plan = make_plan(checkpoint_seconds=0)
    kill_after(1, plan, monkeypatch)
    with pytest.raises(InputError, match=r"different run \(seed was 0\)"):
        train(make_plan(seed=1))
    (plan.out / CHECKPOINT_FILE).write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        train(make_plan())
    assert train(make_plan(overwrite=True)).run["steps"] == 3


def test_a_newer_checkpoint_asks_for_an_upgrade(make_plan, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("keywright.training.checkpoint.FORMAT_VERSION", 2)
        kill_after(1, make_plan(checkpoint_seconds=0), monkeypatch)
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        train(make_plan())


@pytest.mark.parametrize("failing", ["checkpoint", "model"])
def test_a_file_that_cannot_grow_is_a_plain_error_and_the_run_goes_on_later(make_plan, monkeypatch, failing):
    resource, plan = pytest.importorskip("resource"), make_plan(checkpoint_seconds=0)
    kill_after(2, plan, monkeypatch)
    if failing == "model":
        monkeypatch.setattr(Checkpoint, "save", lambda *_: None)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, usual[1]))
    try:
        with pytest.raises(OSError, match="File too large"):
            train(plan)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [path for path in plan.out.rglob("*") if path.is_file()] == [plan.out / CHECKPOINT_FILE]
    assert train(plan).run["steps"] == 3


def test_a_bases_careless_generation_settings_are_saved_as_they_are(make_plan, bases, tmp_path):
    base = shutil.copytree(bases["gpt2"], tmp_path / "base")
    (base / "generation_config.json").write_text('{"temperature": 0.6, "top_p": 0.9}')
    train(plan := make_plan(model=str(base), tuning="full", max_steps=1))
    assert load_trained(plan.out)[0].generation_config.temperature == 0.6


def test_no_validation_text_is_trained_on(make_plan, corpora, tmp_path):
    twice = make_plan(data=[corpora["story"]] * 2)
    held_out = {record.text for record in twice.validation}
    assert held_out.isdisjoint(twice.corpus[number].text for number in twice.training_numbers)
    valid = write_rows(tmp_path / "valid.jsonl", [{"text": twice.corpus[0].text.upper() + "!"}])
    assert 0 not in make_plan(valid=valid).training_numbers
    assert make_plan(valid=corpora["story"]).validation == []


def test_a_finished_model_is_replaced_only_when_asked(make_plan):
    plan = make_plan()
    train(plan)
    (plan.out / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        make_plan()
    train(make_plan(overwrite=True, tuning="full"))
    assert not list(plan.out.glob("adapter*"))
    assert (plan.out / "model.safetensors").exists()
    assert (plan.out / "notes.txt").read_text() == "mine"


def test_a_time_budget_sets_the_end_and_the_rates(make_plan, monkeypatch):
    clock, factors = count(0, 6), []
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(loop, "rate_factor", lambda *at: factors.append(rate_factor(*at)) or factors[-1])
    run = train(make_plan(max_steps=None, minutes=1, warmup=0.4)).run
    assert (run["steps"], run["seconds"]) == (10, 60)
    assert factors == pytest.approx([0, 0.5, 0.75, 1, 1, 5 / 6, 4 / 6, 3 / 6, 2 / 6, 1 / 6])


def test_divergence_is_reported_and_saves_no_model(make_plan):
    plan = make_plan(tuning="full", learning_rate=1e30)
    with pytest.raises(KeywrightError, match="Lower --learning-rate"):
        train(plan)
    assert read_manifest(plan.out) is None


def test_the_wrong_kind_of_model_is_refused(make_plan, bases):
    with pytest.raises(InputError, match="decoder-only"):
        train(make_plan(model=bases["bart"]))


def test_batches_hold_like_lengths_and_each_record_once_an_epoch():
    def batches(first_step):
        return training_batches(
            lambda n, random: Example([n], [0] * (n % 50), [random.random()]), 300, 4, 0, first_step
        )

    two_epochs = list(islice(batches(0), 150))
    for epoch in (two_epochs[:75], two_epochs[75:]):
        assert sorted(example.prompt[0] for batch in epoch for example in batch) == list(range(300))
    padding = sum(len(batch[-1].target) - len(example.target) for batch in two_epochs for example in batch)
    assert padding < 0.05 * sum(len(example.target) for batch in two_epochs for example in batch)
    for step in (1, 32, 70, 75, 110):
        assert list(islice(batches(step), 150 - step)) == two_epochs[step:]


def test_micro_batches_add_up_to_the_batch(make_plan):
    whole, parts = make_plan(out="whole"), make_plan(out="parts", micro_batch=3)
    train(whole)
    train(parts)
    torch.testing.assert_close(weights(parts.out), weights(whole.out), rtol=0, atol=1e-4)


def test_two_processes_train_the_same_model_as_one(make_plan, bases, corpora, tmp_path):
    one = make_plan(max_steps=7)  # an epoch's last batch is a single record, which leaves one process idle
    expected = train(one).run
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    command = "-m keywright train positions --max-steps 7 --frequent-limit 0 --precision fp32 --device cpu"
    paths = ["--model", bases["gpt2"], "--data", corpora["story"], "--out", tmp_path / "two"]
    finished = subprocess.run(
        [sys.executable, *launcher.split(), *command.split(), *paths],
        env=os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.count("Saved the model") == 1

    run = json.loads((tmp_path / "two" / "keywright.json").read_text())["run"]
    assert (run["processes"], run["examples"]) == (2, expected["examples"])
    assert run["validation_loss"] == pytest.approx(expected["validation_loss"], abs=1e-4)
    torch.testing.assert_close(weights(tmp_path / "two"), weights(one.out), rtol=0, atol=1e-4)
