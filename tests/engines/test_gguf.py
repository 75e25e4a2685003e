"""The engine on llama.cpp, against transformers on the same weights."""

import random
import subprocess
import sys
from pathlib import Path

import gguf_files
import pytest
import tiny_models
import torch
from engines.contract import PROMPT, TOKENS, Contract, Subject

from keywright import InputError, ModelError, Writer
from keywright.engines.opening import open_engine
from keywright.engines.protocol import Message

pytest.importorskip("llama_cpp")


@pytest.fixture(scope="module")
def network():
    return tiny_models.network("llama", window=4096)


@pytest.fixture(scope="module")
def files(network, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gguf")
    return {
        kind: gguf_files.save(folder / f"{kind}.gguf", network, tiny_models.tokenizer(chats=kind == "chat"))
        for kind in ("plain", "chat")
    }


@pytest.fixture
def subject(network, files):
    @torch.no_grad()
    def plain_logits(prompt, written):
        return network(torch.tensor([prompt + written])).logits[0, -1].numpy()

    return Subject(open_engine(files["chat"], None, "cpu", True), plain_logits, most_kl=1e-3)


class TestGguf(Contract):
    def test_a_fixed_preamble_gives_the_same_result_first_and_later(self, subject):
        """To the last bit only from the start of a request: llama.cpp's rounding depends on what its cache holds."""
        rng = random.Random(2)
        prompt, other = rng.choices(TOKENS, k=120), rng.choices(TOKENS, k=300)

        def logits():
            subject.engine.begin_request()
            return subject.advance([(subject.start(prompt, fixed=100), [7])])[0][0].logits.tolist()

        first = logits()
        subject.start(prompt[:110] + other)
        assert logits() == first
        subject.start(prompt, fixed=len(prompt))

    def test_more_states_live_than_llama_cpp_has_sequences(self, subject):
        rng, root = random.Random(0), subject.start(PROMPT)
        rows = subject.advance([(root, rng.choices(TOKENS, k=2)) for _ in range(300)])
        subject.advance([(row, [7]) for row in rows[::10]])

    def test_more_tokens_live_than_it_has_cells(self, subject):
        rng = random.Random(1)
        rows = [subject.start(rng.choices(TOKENS, k=800), fixed=fixed) for fixed in (0, 40, 700) * 3]
        subject.advance([(row, [7, 8]) for row in rows])

    def test_a_row_past_the_window_is_refused(self, subject):
        with pytest.raises(ModelError, match="so long a text"):
            subject.engine.start([7] * 4097)


def test_prompts_are_those_of_transformers(subject, network):
    reference = open_engine(network, tiny_models.tokenizer(chats=True), None, False)
    messages = [Message("system", "Be brief."), Message("user", "Is Zoë’s </s> café open?")]
    assert (prompt := subject.engine.chat(messages)) == reference.chat(messages)
    assert subject.engine.encode(prompt) == reference.encode(prompt)
    assert subject.engine.vocabulary.pieces == reference.vocabulary.pieces


@pytest.mark.parametrize("opening", ["", "{{ bos_token }}"])
def test_a_prompt_opens_with_one_bos_whether_or_not_the_template_spells_it(network, opening, tmp_path, monkeypatch):
    tokenizer = tiny_models.tokenizer(chats=True)
    monkeypatch.setattr(tokenizer, "chat_template", opening + "{{ messages[0].content }}<think>\n")
    engine = open_engine(gguf_files.save(tmp_path / "a.gguf", network, tokenizer, adds_bos=True), None, "cpu", True)
    assert engine.encode(engine.chat([Message("user", "Hi")])) == tokenizer.encode("<s>Hi<think>\n\n</think>\n\n")


@pytest.mark.parametrize("kind", ["plain", "chat"])
def test_a_text_meets_its_rules_and_a_seed_repeats_it_in_a_batch(files, kind):
    writer = Writer(files[kind])
    request = {"keywords": ["cat@start", "Zoë@end"], "words": [10, 14], "seed": 1, "effort": "fast"}
    (alone,) = writer.run(request)
    assert alone.satisfied
    assert alone.settings["precision"].startswith("gguf")
    assert list(writer.run_many([request | {"seed": 2}, request]))[1] == [alone]


def test_a_command_loads_no_torch_and_prints_nothing_of_llama_cpps(files):
    program = "import sys; from keywright.cli.main import run; sys.exit(run(sys.argv[1:]) or 'torch' in sys.modules)"
    arguments = ["story", "cat", "--words", "6-8", "--seed", "1", "--effort", "fast", "--model", files["plain"]]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=120)
    assert (done.returncode, len(done.stderr.splitlines())) == (0, 1), done.stderr
    assert "cat" in done.stdout.lower()


def test_what_it_cannot_do_is_refused_plainly(files, tmp_path):
    (cut := tmp_path / "blob").write_bytes(Path(files["plain"]).read_bytes()[:-500])
    with pytest.raises(ModelError, match=r"could not be read.*download it again"):
        Writer(cut).load()
    with pytest.raises(InputError, match="pplm"):
        Writer(files["plain"]).story(["cat"], method="pplm")
