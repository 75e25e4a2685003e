"""Choosing and doubting an accelerator. It is a fake: torch is told of cards whose tensors stay on the CPU."""

import pytest
import tiny_models
import torch
from engines.contract import PROMPT
from engines.subjects import saved, varied
from torch.overrides import TorchFunctionMode

from keywright import ModelError, Writer
from keywright.engines.pytorch.devices import memory_of
from keywright.engines.pytorch.health import require_sound_output
from keywright.engines.pytorch.loading import engine_around, load_engine


class Cards(TorchFunctionMode):
    """`fault` may raise, or change the result of, each call to torch from a card's use until its cache is emptied."""

    def __init__(self):
        super().__init__()
        self.free, self.fault, self.in_use = [24e9], lambda name, result: result, False

    def __torch_function__(self, function, types, args=(), kwargs=None):
        def moved(value):
            if not (isinstance(value, torch.device) and value.type == "cuda"):
                return value
            self.in_use = True
            return torch.device("cpu")

        result = function(*map(moved, args), **{key: moved(value) for key, value in (kwargs or {}).items()})
        return self.fault(function.__name__, result) if self.in_use else result


@pytest.fixture
def cards(monkeypatch):
    fake = Cards()
    calls = {
        "current_accelerator": lambda check_available=False: torch.device("cuda"),
        "device_count": lambda: len(fake.free),
        "get_memory_info": lambda device: (fake.free[device.index or 0], 24e9),
        "empty_cache": lambda: setattr(fake, "in_use", False),
    }
    for name, call in calls.items():
        monkeypatch.setattr(torch.accelerator, name, call)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: False)
    with fake:
        yield fake


def raising(error, at):
    def fault(name, result):
        if name == at:
            raise error
        return result

    return fault


def changing(change):
    return lambda name, result: change(result) if name == "linear" else result


def test_the_first_card_with_room_is_used(cards, tiny_folder, caplog):
    assert (load_engine(tiny_folder).card.device, caplog.messages) == ("cuda:0", [])
    cards.free = [0.5e9, 4e9]
    assert load_engine(tiny_folder).card.device == "cuda:1"


@pytest.mark.parametrize(
    ("free", "fault", "reason"),
    [
        (0.5e9, changing(lambda logits: logits), r"needs about 0\.9 GB of memory on cuda:0, which has 0\.5 GB free"),
        (24e9, raising(RuntimeError("no kernel image is available\nAdvice"), "ones"), r"cuda:0 \(no kernel image.*e\)"),
        (24e9, raising(torch.OutOfMemoryError("CUDA"), "to"), "ran out of memory on cuda:0"),
        (24e9, raising(NotImplementedError("no such operator"), "hypot_"), "torch cannot run .*no such operator"),
        (24e9, changing(lambda product: product * torch.inf), "unsound numbers"),
        (24e9, changing(torch.zeros_like), "unsound numbers"),
        (24e9, changing(lambda product: product.flip(0)), "unsound numbers"),
    ],
    ids=["full", "too old", "filled meanwhile", "lacks an operator", "overflows", "gives zeros", "mixes up rows"],
)
def test_an_unfit_card_gives_way_to_the_cpu_unless_it_was_named(cards, tiny_folder, caplog, free, fault, reason):
    cards.free, cards.fault = [free], fault
    assert load_engine(tiny_folder).card.device == "cpu"
    assert caplog.messages[0].endswith("; trying cpu instead")
    with pytest.raises(ModelError, match=f"{reason}.*; use --device cpu"):
        load_engine(tiny_folder, "cuda:0")


@pytest.mark.parametrize("kind", ["llama", "gpt2", "bart", "t5", "lfm2"])
def test_rounding_to_16_bits_is_sound(kind):
    require_sound_output(engine_around(varied(kind).bfloat16(), tiny_models.tokenizer()))


def test_a_mac_has_what_metal_allows_less_what_is_in_use(monkeypatch):
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 5_000)
    monkeypatch.setattr(torch.mps, "current_allocated_memory", lambda: 1_000)
    assert memory_of(torch.device("mps")) == 4_000


def allocate_too_much(*_, **__):
    torch.empty(2**60, dtype=torch.uint8)


def test_running_out_of_memory_is_said_plainly_and_other_faults_are_not_disguised(tmp_path, monkeypatch):
    network = tiny_models.network("gpt2")
    hook = network.register_forward_pre_hook(allocate_too_much)
    writer = Writer(network, tiny_models.tokenizer())
    with pytest.raises(ModelError, match=r"ran out of memory; .* smaller model"):
        writer.story(["cat"], words=6)
    hook.remove()
    assert writer.story(["cat"], words=6, seed=1).satisfied

    network.register_forward_pre_hook(lambda *_: torch.ones(2) @ torch.ones(3))
    with pytest.raises(RuntimeError, match="size"):
        engine_around(network, tiny_models.tokenizer()).start(PROMPT)

    monkeypatch.setattr("keywright.engines.pytorch.pretrained._network", allocate_too_much)
    with pytest.raises(ModelError, match=r'^"[^"]+" ran out of memory'):
        load_engine(saved(tmp_path, network), "cpu")
