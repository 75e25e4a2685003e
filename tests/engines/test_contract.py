from functools import partial

import pytest
import tiny_models
from engines.contract import PROMPT, Contract, Subject
from engines.subjects import plain_logits, saved, varied
from fake_engine import FakeEngine, random_logits

from keywright.engines.decoder import Decoder
from keywright.engines.pytorch.loading import engine_around, load_engine
from keywright.engines.pytorch.row_decoder import RowDecoder

EXACT = 1e-6
ROWS = ("bart", "t5", "opt", "gemma2", "lfm2", "qwen3_5_text")


class TestFake(Contract):
    @pytest.fixture(params=[False, True], ids=["plain", "chat"])
    def subject(self, request):
        engine = FakeEngine(chats=request.param)
        return Subject(engine, lambda prompt, written: random_logits(engine, prompt + written), EXACT)


class TestCallersNetwork(Contract):
    @pytest.fixture(scope="class", params=["gpt2", "gpt_neox", "phi", "smollm3", *ROWS])
    @classmethod
    def subject(cls, request):
        network = varied(request.param)
        engine = engine_around(network, tiny_models.tokenizer())
        assert isinstance(engine.decoder, RowDecoder if request.param in ROWS else Decoder)
        return Subject(engine, partial(plain_logits, network), EXACT)


class TestTuned(Contract):
    """In whichever number format suits this processor."""

    @pytest.fixture(scope="class", params=["smollm3", "qwen3", "gpt2", *ROWS])
    @classmethod
    def subject(cls, request, tmp_path_factory):
        network = varied(request.param)
        engine = load_engine(saved(tmp_path_factory.mktemp("model"), network, chats=True), "cpu")
        # SmolLM3 and Qwen3 are in int8. A few of Qwen3.5's rows magnify bf16's rounding; in fp32, above, it is exact.
        most_kl = {"smollm3": 0.05, "qwen3": 0.05, "qwen3_5_text": 0.1}.get(request.param, 0.005)
        return Subject(engine, partial(plain_logits, network), most_kl)


@pytest.fixture
def tokens_run():
    def watched(engine):
        run, network = [], engine.decoder.network
        own = network.run
        network.run = lambda extensions: (run.append(sum(len(tokens) for _, tokens in extensions)), own(extensions))[1]
        return run

    return watched


def test_a_fixed_preamble_is_run_once(tiny_folder, tokens_run):
    engine = load_engine(tiny_folder, "cpu")
    run = tokens_run(engine)
    for last in (40, 41, 42):
        engine.start([*PROMPT, last], fixed=len(PROMPT))
    assert run == [len(PROMPT), 1, 1, 1]


def test_states_of_different_prompts_take_one_pass(tiny_folder, tokens_run):
    engine = load_engine(tiny_folder, "cpu")
    states, run = [engine.start(PROMPT[:size]) for size in (3, 9)], tokens_run(engine)
    engine.advance([(states[0], [5]), (states[1], [6, 7]), (states[0], [8])])
    assert run == [4]


def test_the_cache_grows_with_what_is_kept_and_not_with_what_was_tried(tiny_folder):
    engine = load_engine(tiny_folder, "cpu", tuned=False)
    state = engine.start(PROMPT)
    for _ in range(100):
        state = engine.advance([(state, [token]) for token in range(10, 30)])[7]
    assert state.tree.layers[0].shape[2] < 3 * len(state.slots)
