"""Tiny networks with random weights, and tokenizers of both families, built without a download."""

from functools import cache

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, PreTrainedTokenizerFast

# Holds the traps: keywords inside longer words, contractions, numbers, titles, quotes and split characters.
PROSE = """
The cat sat by the catalog, and the dog-eared dog can't find 5,000 cans of ice cream. "Can I?" said Dr. Bob.
Bob's cats ran to the US with us... Then the ice melted; cream cheese is $4.99 (or 5) at Zoë’s café!
A big red dog runs, a red cat is running — the end? Yes: the art of the party is to start again.
Quick jazz, very wax; PACK MY BOX WITH FIVE DOZEN LIQUOR JUGS & 12367 8% +
"""
SPECIAL = {"pad_token": "<pad>", "eos_token": "</s>", "bos_token": "<s>", "unk_token": "<unk>"}

_DECODER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
SHAPES = {
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 4},
    "bart": {
        "d_model": 32,
        **{
            f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in [("layers", 2), ("ffn_dim", 64)]
        },
        **{f"{side}_attention_heads": 4 for side in ("encoder", "decoder")},
        "decoder_start_token_id": 1,
    },
    "t5": {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0},
    "opt": {**_DECODER, "ffn_dim": 64, "word_embed_proj_dim": 32},
    "gpt_neox": _DECODER,
    "phi": _DECODER,
    "mistral": {**_DECODER, "num_key_value_heads": 2, "sliding_window": None},
    **{kind: {**_DECODER, "num_key_value_heads": 2} for kind in ("llama", "olmo2", "qwen2", "qwen3")},
}


@cache
def tokenizer(family="bytes"):
    """`bytes` is byte-level BPE, `pieces` is SentencePiece, and `fallback` is SentencePiece with byte tokens."""
    options = {"vocab_size": 420, "special_tokens": list(SPECIAL.values()), "show_progress": False}
    backend = Tokenizer(models.BPE(unk_token="<unk>"))
    if family == "bytes":
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        backend.decoder = decoders.ByteLevel()
        options["initial_alphabet"] = pre_tokenizers.ByteLevel.alphabet()
    else:
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        options["vocab_size"] = 220
    backend.train_from_iterator([" ".join(PROSE.split())] * 2, trainers.BpeTrainer(**options))
    if family == "fallback":
        pieces = sorted(backend.get_vocab(), key=backend.token_to_id) + [f"<0x{byte:02X}>" for byte in range(256)]
        backend.model = models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3, byte_fallback=True)
    return PreTrainedTokenizerFast(tokenizer_object=backend, **SPECIAL)


def network(kind, family="bytes", window=1024):
    ids = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 2}
    size = {"n_positions" if kind == "t5" else "max_position_embeddings": window}
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer(family)), **ids, **size, **SHAPES[kind])
    torch.manual_seed(0)
    built = (AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM).from_config(config)
    with torch.no_grad():  # fresh weights give a flat distribution that hardly depends on the text
        for weight in built.parameters():
            if weight.dim() == 2 and kind != "t5":
                weight.normal_(std=0.25)
    return built.eval()


def cat_after_the(the, cat):
    """A network of a few equally likely words, with these logits for "the" and, only after it, for "cat"."""
    built, to_id = network("llama"), tokenizer().convert_tokens_to_ids

    def bigram(module, args, inputs, output):
        previous = inputs["input_ids"][:, -output.logits.shape[1] :]
        output.logits[:] = -20
        output.logits[..., to_id([".", "Ġdog", "Ġred", "Ġice", "Ġof", "Ġto"])] = 0
        output.logits[..., to_id("Ġthe")] = the
        output.logits[..., to_id("Ġcat")] = torch.where(previous == to_id("Ġthe"), cat, -14.0)

    built.register_forward_hook(bigram, with_kwargs=True)
    return built


def save(folder, kind, family="bytes", window=1024):
    network(kind, family, window).save_pretrained(folder)
    tokenizer(family).save_pretrained(folder)
    return str(folder)
