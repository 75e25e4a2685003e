import errno
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tiny_models
import torch
from engines.contract import PROMPT
from engines.subjects import mean_divergence, saved

from keywright import ModelError, Writer
from keywright.engines import conversions
from keywright.engines.opening import open_engine
from keywright.engines.pytorch.converting import quantize
from keywright.engines.pytorch.loading import load_engine

pytestmark = pytest.mark.usefixtures("cache")

# Says that it has started and, if it is the one to convert, that it is half way. It goes on at a line of input.
CONVERTER = """
from keywright.engines.conversions import converted

def convert(folder):
    (folder / "0").write_text("first")
    print("half way", flush=True)
    maker = input()
    (folder / "1").write_text("second")
    return {"maker": maker}

print("started", flush=True)
print(converted("some/model", "stamp", convert)[1]["maker"])
"""


def converter():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", CONVERTER], **pipes, text=True)
    assert process.stdout.readline() == "started\n"
    return process


def convert(source):
    return conversions.converted(source, "stamp", lambda folder: {"size": (folder / "0").write_text("weights")})


@pytest.fixture
def model(tiny_folder, tmp_path):
    return str(shutil.copytree(tiny_folder, tmp_path / "model"))


def test_a_model_is_converted_once_for_every_kernel_and_every_way_to_name_it(model, caplog, monkeypatch):
    first = load_engine(model, "cpu")
    monkeypatch.chdir(model)
    again = load_engine(".", "cpu")
    assert (again.start(PROMPT).logits == first.start(PROMPT).logits).all()
    assert vars(again.card) == vars(first.card) | {"name": "."}
    monkeypatch.setenv("KEYWRIGHT_KERNEL", "portable")
    load_engine(model, "cpu")
    assert [message.split()[0] for message in caplog.messages] == ["converting"]


def test_a_converted_model_writes_the_same_without_torch(model):
    expected = Writer(model, device="cpu").story(["cat"], words=8, seed=1).text
    script = (
        "import sys, keywright; story = keywright.Writer(sys.argv[1], device='cpu').story(['cat'], words=8, seed=1); "
        "print(ascii([story.text, 'torch' in sys.modules]))"
    )
    done = subprocess.run([sys.executable, "-c", script, model], capture_output=True, text=True)
    assert done.stdout.strip() == ascii([expected, False]), done.stderr


def test_a_changed_source_is_converted_again(model):
    load_engine(model, "cpu")
    network = tiny_models.network("llama")
    network.lm_head.weight.data.neg_()  # its file keeps its size
    assert mean_divergence(open_engine(saved(model, network), None, "cpu", True), network) < 0.02
    assert len(conversions.conversions()) == 1


@pytest.mark.parametrize(("name", "keep"), [("1.safetensors", 900), ("0.safetensors", None), ("conversion.json", 9)])
def test_a_file_cut_short_or_lost_is_made_again(model, name, keep):
    expected = load_engine(model, "cpu").start(PROMPT).logits
    file = conversions.conversions()[0].folder / name
    content = file.read_bytes()
    file.unlink()
    if keep:
        file.write_bytes(content[:keep])
    assert (load_engine(model, "cpu").start(PROMPT).logits == expected).all()


def test_a_damaged_file_names_the_fix(model):
    load_engine(model, "cpu")
    file = conversions.conversions()[0].folder / "1.safetensors"
    file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(ModelError, match="keywright models --clear"):
        load_engine(model, "cpu")


def test_the_stored_form_of_a_weight_is_that_of_version_1():
    rounded, scales = quantize(torch.tensor([[1.0, 2.0, 3.0, 5.0]]))
    assert (conversions.FORMAT_VERSION, rounded.tolist()) == (1, [[-35, 127, 12, -58]])
    assert scales.tolist() == pytest.approx([5.5 / 127])


def test_a_second_process_waits_for_the_first():
    with converter() as first:
        assert first.stdout.readline() == "half way\n"
        with converter() as second:
            assert first.communicate("first\n", timeout=60)[0] == "first\n"
            assert second.communicate("second\n", timeout=60)[0] == "first\n"


def test_a_killed_conversion_is_never_used(keywright):
    with converter() as killed:
        assert killed.stdout.readline() == "half way\n"
        assert "is being converted" in keywright("models", "--clear")[2]
        killed.kill()
    assert "unfinished" in keywright("models")[1]
    with converter() as next_one:
        assert next_one.communicate("next\n", timeout=60)[0] == "half way\nnext\n"
    assert keywright("models")[1].split() == ["1", "MB", "some/model"]


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), ModelError)]
)
def test_a_failed_conversion_leaves_nothing(cache, failure, raised):
    def fail(folder):
        (folder / "0").write_text("first")
        raise failure

    with pytest.raises(raised):
        conversions.converted("some/model", "stamp", fail)
    assert not list(cache.iterdir())


def test_a_cache_that_cannot_be_made_names_the_fix(cache):
    cache.write_text("a file")
    with pytest.raises(ModelError, match="KEYWRIGHT_CACHE"):
        convert("some/model")


def test_models_lists_and_clears_its_own_folders_only(keywright, cache, tmp_path, monkeypatch):
    assert keywright("models")[:2] == (0, "")
    monkeypatch.chdir(tmp_path)
    Path("mine").mkdir()
    for source in ("a/model", "b/model", conversions.source_of("mine")):
        convert(source)
    shutil.copytree(conversions.folder_for("b/model"), cache / "int8-v9--model--0")
    (cache / "notes").mkdir()

    status, out, err = keywright("models")
    assert (status, len(out.splitlines()), out.count("another release")) == (0, 4, 1)
    assert str(cache) in err
    assert keywright("models", "--clear", "a/model", "c/model")[:2] == (2, "")
    assert keywright("models", "--clear", "a/model", "mine")[1].count("removed") == 2
    assert {conversion.name for conversion in conversions.conversions()} == {"b/model"}
    assert keywright("models", "--clear")[0] == 0
    assert [path.name for path in cache.iterdir()] == ["notes"]
