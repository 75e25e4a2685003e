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
# Like real ones, it thinks unless told not to, and states today's date.
CHAT_TEMPLATE = (
    "{{ strftime_now('%d %B %Y') }}"
    "{% for turn in messages %}<s>{{ turn.role }}\n{{ turn.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant{{ '\\n' if enable_thinking is false else '<think>' }}{% endif %}"
)
LLAMA_LIKE = ("granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3")

_DECODER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
_GROUPED = {**_DECODER, "num_key_value_heads": 2}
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
    **dict.fromkeys(("llama", "olmo2", "qwen2", "qwen3"), _GROUPED),
    "gemma2": {**_GROUPED, "head_dim": 8, "sliding_window": 16},
    "lfm2": {**_GROUPED, "layer_types": ["conv", "full_attention"]},
    "qwen3_5_text": {
        **_GROUPED,
        "head_dim": 16,
        "layer_types": ["linear_attention", "full_attention"],
        **{f"linear_{side}_head_dim": 8 for side in ("key", "value")},
        **{f"linear_num_{side}_heads": 2 for side in ("key", "value")},
    },
    "qwen3_moe": {**_GROUPED, "num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 64},
    "mistral": {**_GROUPED, "sliding_window": None},
    "smollm3": {**_GROUPED, "no_rope_layer_interval": 2},
    "granite": {
        **_GROUPED,
        "embedding_multiplier": 3.0,
        "attention_multiplier": 0.2,
        "residual_multiplier": 0.6,
        "logits_scaling": 2.0,
    },
}


@cache
def tokenizer(family="bytes", chats=False):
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
    return PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=CHAT_TEMPLATE if chats else None, **SPECIAL)


def network(kind, family="bytes", window=1024, **settings):
    ids = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 2}
    size = {"n_positions" if kind == "t5" else "max_position_embeddings": window}
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer(family)), **ids, **size, **SHAPES[kind] | settings)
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


def save(folder, kind, family="bytes", window=1024, chats=False):
    network(kind, family, window).save_pretrained(folder)
    tokenizer(family, chats).save_pretrained(folder)
    return str(folder)


@torch.no_grad()
def save_answering(folder, answer):
    """A chat model whose likeliest next token is always the first of `answer`."""
    built = network("gpt2", window=8192, n_layer=1, n_head=1)
    built.transformer.ln_f.weight.zero_()
    built.transformer.ln_f.bias.copy_(torch.eye(32)[0])
    built.lm_head.weight[tokenizer().encode(answer)[0], 0] = 10
    built.save_pretrained(folder)
    tokenizer(chats=True).save_pretrained(folder)
    return str(folder)
