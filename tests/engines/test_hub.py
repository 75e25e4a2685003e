"""Downloads, and a cache that other programs share, against a mock Hub and its real client."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
import tiny_models
from engines.subjects import mean_divergence, saved
from huggingface_hub import HfApi, constants, hf_hub_download, snapshot_download
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM

from keywright import InputError, ModelError, Writer
from keywright.engines import defaults
from keywright.engines.downloading import hub_cache
from keywright.engines.locating import locate
from keywright.engines.manifest import Manifest, write_manifest
from keywright.engines.pytorch.loading import load_engine

NAME = "some/model"
LATER = {"notes.txt": b"a later commit"}


@pytest.fixture(scope="module")
def chat_folder(tmp_path_factory):
    return tiny_models.save(tmp_path_factory.mktemp("chat"), "llama", chats=True)


@pytest.fixture
def commit(hub, chat_folder):
    return hub.publish(NAME, chat_folder, {"pytorch_model.bin": b"pickle", "model.py": b"code", "onnx/a.json": b"{}"})


def test_a_model_is_fetched_once_without_pickles_or_code(hub, commit):
    assert load_engine(NAME).card.revision == commit
    assert not {"pytorch_model.bin", "model.py", "onnx/a.json"} & set(hub.sent())
    hub.requests.clear()
    assert load_engine(NAME).card.revision == commit
    assert not hub.requests


def test_the_size_is_said_before_the_weights_are_sent(hub, tiny_folder, caplog):
    hub.publish(NAME, tiny_folder, {"model.safetensors": bytes(3_000_000)})
    said = []
    hub.on_weights = lambda: said.extend(caplog.messages)
    locate(NAME)
    assert said == [f"downloading {NAME} (3 MB) into {hub_cache()}, once"]


def test_telemetry_is_off_and_the_callers_setting_is_kept(hub, commit, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    Writer(NAME).load()
    assert hub.requests
    assert not [request for request in hub.requests if re.search("torch/|agent|telemetry", repr(request))]
    assert not constants.HF_HUB_DISABLE_TELEMETRY


def test_a_cache_that_holds_only_the_network_is_filled_up(hub, commit, caplog):
    for file in ("config.json", "model.safetensors"):  # all that a bare `from_pretrained` of a model fetches
        hf_hub_download(NAME, file)
    assert load_engine(NAME).card.chats
    assert hub.sent().count("model.safetensors") == 1
    assert "downloading" not in caplog.text


def test_a_chat_template_that_never_came_is_fetched(commit):
    snapshot_download(NAME, ignore_patterns="*.jinja")
    assert load_engine(NAME).card.chats


def test_a_missing_shard_is_fetched(hub, tmp_path):
    tiny_models.network("llama").save_pretrained(tmp_path / "shards", max_shard_size="100KB")
    tiny_models.tokenizer().save_pretrained(tmp_path / "shards")
    hub.publish(NAME, tmp_path / "shards")
    snapshot_download(NAME, ignore_patterns="model-00002*")
    assert mean_divergence(load_engine(NAME), tiny_models.network("llama")) < 0.02


def test_a_model_still_loads_offline_after_another_program_has_moved_main(hub, commit, chat_folder, monkeypatch):
    locate(NAME)
    later = hub.publish(NAME, chat_folder, LATER)
    assert later in hf_hub_download(NAME, "config.json")
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        assert load_engine(NAME).card.revision == commit
    snapshot_download(NAME)
    assert load_engine(NAME).card.revision == later


def test_a_model_still_loads_offline_when_main_names_no_snapshot(hub, commit, chat_folder, monkeypatch):
    locate(NAME)
    later = hub.publish(NAME, chat_folder, LATER)
    assert HfApi().resolve_revision(NAME).resolved == later  # as transformers does before it fetches anything
    assert next(hub_cache().glob("*/refs/main")).read_text() == later
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert locate(NAME)[1] == commit


def test_the_default_keeps_to_its_pinned_revision(hub, commit, chat_folder, monkeypatch):
    assert re.fullmatch("[0-9a-f]{40}", defaults.PINNED_REVISIONS[defaults.DEFAULT_MODEL])
    monkeypatch.setitem(defaults.PINNED_REVISIONS, NAME, commit)
    hub.publish(NAME, chat_folder, LATER)
    snapshot_download(NAME)
    assert load_engine(NAME).card.revision == commit


def test_an_adapter_gets_the_base_on_which_it_was_trained(hub, commit, tmp_path):
    base, adapter = tiny_models.network("llama"), tmp_path / "adapter"
    adapted = get_peft_model(base, LoraConfig(r=2, target_modules=["v_proj"], init_lora_weights=False)).eval()
    adapted.peft_config["default"].base_model_name_or_path = NAME
    adapted.save_pretrained(adapter, save_embedding_layers=False)
    hub.publish(NAME, saved(tmp_path / "other", tiny_models.network("qwen2")))
    snapshot_download(NAME)

    write_manifest(adapter, Manifest("story", "story", NAME, run={"base_revision": commit}))
    assert mean_divergence(load_engine(str(adapter)), adapted) < 0.02
    write_manifest(adapter, Manifest("story", "story", NAME, run={"base_revision": "0" * 40}))
    with pytest.raises(ModelError, match="no longer has revision 0000"):
        load_engine(str(adapter))


def test_a_loaded_models_revision_is_given_unless_it_is_in_doubt(hub, commit, chat_folder):
    locate(NAME)
    network = AutoModelForCausalLM.from_pretrained(NAME, cache_dir=hub_cache(), local_files_only=True)
    assert Writer(network, tiny_models.tokenizer()).load().revision == commit
    hub.publish(NAME, chat_folder, LATER)
    snapshot_download(NAME)
    assert Writer(network, tiny_models.tokenizer()).load().revision is None


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_leaves_no_partial_file(hub, commit, tmp_path):
    reached, ended = threading.Event(), threading.Event()
    hub.on_weights = lambda: (reached.set(), ended.wait(120))
    # The command's own handler, around a download that need not wait for torch's import.
    program = "from keywright import cli, engines; import keywright.cli.main, keywright.engines.locating\n"
    program += f"cli.main.run = lambda _: engines.locating.locate('{NAME}'); cli.main.main()"
    places = {"HF_ENDPOINT": hub.address, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(hub_cache())}
    environment = os.environ | places | {"HF_HUB_OFFLINE": "0"}
    with subprocess.Popen([sys.executable, "-c", program], env=environment, stderr=subprocess.PIPE) as process:
        assert reached.wait(120)
        assert list(hub_cache().rglob("*.incomplete"))
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].endswith(b"keywright: interrupted\n")
    ended.set()
    assert not list(hub_cache().rglob("*.incomplete"))
    assert load_engine(NAME).card.revision == commit


def test_a_failed_download_names_the_fix(hub, commit, monkeypatch):
    with pytest.raises(InputError, match="check the spelling"):
        locate("some/other")
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(ModelError, match="unset HF_HUB_OFFLINE"):
            locate(NAME)
    shutil.rmtree(hub_cache(), ignore_errors=True)
    hub_cache().write_text("a file")
    with pytest.raises(ModelError, match="set HF_HOME"):
        locate(NAME)


def test_a_model_with_only_pickled_weights_is_refused(hub, tmp_path):
    tiny_models.network("gpt2").config.save_pretrained(tmp_path / "old")
    hub.publish(NAME, tmp_path / "old", {"pytorch_model.bin": b"never read"})
    with pytest.raises(ModelError, match="safetensors"):
        load_engine(NAME)
    assert hub.sent() == ["config.json"]


@pytest.mark.parametrize("kind", ["mistral3", "vit", "not_yet_invented"])
def test_an_unsupported_architecture_is_refused_before_its_weights_are_fetched(hub, tiny_folder, kind):
    hub.publish(NAME, tiny_folder, {"config.json": json.dumps({"model_type": kind}).encode()})
    with pytest.raises(ModelError, match=f'architecture "{kind}".*GGUF'):
        load_engine(NAME)
    assert "model.safetensors" not in hub.sent()


@pytest.mark.parametrize(
    ("lack", "scarce", "message"),
    [
        ("keywright.engines.pytorch.room.memory_of", 0.5e9, r"0\.9 GB of memory, and there is 0\.5 GB"),
        ("shutil.disk_usage", SimpleNamespace(free=100_000), "of disk, .* HF_HOME to another disk"),
    ],
)
def test_a_model_without_room_is_refused_before_its_weights_are_fetched(
    hub, commit, lack, scarce, message, monkeypatch
):
    monkeypatch.setattr(lack, lambda _: scarce)
    with pytest.raises(ModelError, match=message):
        load_engine(NAME, "cpu")
    assert "model.safetensors" not in hub.sent()
