"""Tiny corpora and models with random weights."""

import json
from random import Random

import pytest
import torch
from peft import PeftConfig, PeftModel
from safetensors.torch import load_file
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    BartConfig,
    BartForConditionalGeneration,
    GPT2Config,
    GPT2LMHeadModel,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
)

from keywright.engines.manifest import read_manifest
from keywright.training.loop import Loop
from keywright.training.trainer import train

NOUNS = ["violin", "harbor", "lantern", "pepper", "saddle", "comet"]
WINDOW = 96


def toy_story(random, lengths=(10,)):
    """One noun at a random place among stop words: only the controls can tell which, and where."""
    words = ["the"] * random.choice(lengths)
    words[random.randrange(len(words))] = random.choice(NOUNS)
    return " ".join(words)


def toy_tale(random):
    """Two nouns, which either ranking finds, and nothing else to know."""
    return "The {} and the {}.".format(*random.sample(NOUNS, 2))


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def toy_tokenizer():
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator([" the " + " ".join(NOUNS)], min_frequency=1, special_tokens=["<s>", "</s>"])
    return PreTrainedTokenizerFast(tokenizer_object=trained._tokenizer, bos_token="<s>", eos_token="</s>")


def save_base(folder, family, width=16):
    torch.manual_seed(0)
    tokenizer = toy_tokenizer()
    shared = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 1, "max_position_embeddings": WINDOW}
    if family == "gpt2":
        model = GPT2LMHeadModel(GPT2Config(n_embd=48, n_layer=2, n_head=4, initializer_range=0.1, **shared))
    elif family == "llama":  # its head is not tied to its embeddings
        sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        model = LlamaForCausalLM(LlamaConfig(**sizes, **shared))
    else:
        tokenizer.add_tokens(["<mask>"], special_tokens=True)  # beyond the matrix, as in bart-large-cnn
        sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
        sides = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
        ends = {"decoder_start_token_id": 1, "forced_eos_token_id": 1, "pad_token_id": 2}
        config = BartConfig(d_model=width, init_std=0.1, scale_embedding=True, **sides, **ends, **shared)
        model = BartForConditionalGeneration(config)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def load_trained(folder):
    """By the libraries' standard calls alone."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    loader = AutoModelForSeq2SeqLM if read_manifest(folder).task == "summary" else AutoModelForCausalLM
    if not (folder / "adapter_config.json").exists():
        return loader.from_pretrained(folder), tokenizer
    base = loader.from_pretrained(PeftConfig.from_pretrained(folder).base_model_name_or_path)
    base.resize_token_embeddings(len(tokenizer))
    return PeftModel.from_pretrained(base, folder).merge_and_unload(), tokenizer


def plain_loss(model, tokenizer, plan):
    """The validation loss the slow, obvious way: one example at a time, through the model's own `labels`."""
    total = tokens = 0
    for number, record in enumerate(plan.validation):
        example = plan.recipe.example(record, tokenizer, WINDOW, Random(number))
        inputs, labels = example.prompt, example.target
        if record.document is None:
            inputs, labels = inputs + labels, [-100] * len(inputs) + labels
        total += model(torch.tensor([inputs]), labels=torch.tensor([labels])).loss.item() * len(example.target)
        tokens += len(example.target)
    return total / tokens


class Killed(BaseException):
    pass


def weights(folder):
    (path,) = folder.glob("*.safetensors")
    return load_file(path)


def kill_after(steps, plan, monkeypatch):
    step = Loop._step

    def mortal_step(self, *arguments):
        if self._progress.steps == steps:
            raise Killed
        step(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Loop, "_step", mortal_step)
        train(plan)
