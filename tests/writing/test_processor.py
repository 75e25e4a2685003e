import re
from copy import deepcopy
from functools import cache
from pathlib import Path

import pytest
import tiny_models
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from request_strategies import ENTANGLED, OTHER_SCRIPTS, SEPARATE, is_feasible, limited_requests
from tokenizers import decoders

import keywright
from keywright import ImpossibleRequestError, InputError, KeywordProcessor

network = cache(tiny_models.network)
TOKENIZER = tiny_models.tokenizer()
PROMPTS = ["The cat sat by the catalog.", "Bob ran."]
DECODINGS = [
    {},
    {"do_sample": True, "temperature": 3.0, "top_k": 5, "top_p": 0.8, "num_return_sequences": 2},
    {"num_beams": 3, "num_return_sequences": 3},
    {"num_beams": 2, "do_sample": True},
]
BANS = [
    {},
    {"no_repeat_ngram_size": 1, "min_new_tokens": 500, "remove_invalid_values": True},
    {"forced_bos_token_id": 2, "forced_eos_token_id": 1, "no_repeat_ngram_size": 2},
]


@cache
def tokenizer_of(family):
    tokenizer = deepcopy(tiny_models.tokenizer(family))
    if family == "fallback":  # which would otherwise decode a byte token as its name
        steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
        tokenizer.backend_tokenizer.decoder = decoders.Sequence(steps)
    return tokenizer


def generate(processor, budget, prompts=PROMPTS[:1], kind="llama", family="bytes", **options):
    model, tokenizer = network(kind, family), tokenizer_of(family)
    seq2seq = model.config.is_encoder_decoder
    inputs = tokenizer(prompts, padding=True, padding_side="right" if seq2seq else "left", return_tensors="pt")
    output = model.generate(**inputs, max_new_tokens=budget, logits_processor=[processor], **options)
    return tokenizer.batch_decode(output[:, 0 if seq2seq else inputs.input_ids.shape[1] :], skip_special_tokens=True)


def smallest_budget(tokenizer, row):
    with pytest.raises(InputError, match="max_new_tokens is 1, ") as refusal:
        KeywordProcessor(tokenizer, [row], max_new_tokens=1)
    return int(re.search(r"at least (\d+)", str(refusal.value))[1])


@pytest.mark.filterwarnings("ignore:Unfeasible length")
@pytest.mark.parametrize(("kind", "family"), [("llama", "bytes"), ("gpt2", "fallback"), ("bart", "bytes")])
@settings(max_examples=15)
@given(
    rows=st.tuples(*[limited_requests(SEPARATE + ENTANGLED + OTHER_SCRIPTS, most_words=9).filter(is_feasible)] * 2),
    decoding=st.sampled_from(DECODINGS),
    bans=st.sampled_from(BANS),
    spare_tokens=st.sampled_from([0, 20]),
)
def test_each_row_meets_its_own_rules(kind, family, rows, decoding, bans, spare_tokens):
    torch.manual_seed(rows[0]["seed"])
    rows = [{name: value for name, value in row.items() if name != "seed"} for row in rows]
    tokenizer = tokenizer_of(family)
    budget = max(smallest_budget(tokenizer, row) for row in rows) + spare_tokens
    processor = KeywordProcessor(tokenizer, rows, max_new_tokens=budget, candidates=12)
    texts = generate(processor, budget, PROMPTS, kind, family, **decoding, **bans)
    copies = decoding.get("num_return_sequences", 1)
    assert len(texts) == 2 * copies
    for number, text in enumerate(texts):
        assert keywright.check(text, **rows[number // copies]).faults == ()


def test_one_list_of_keywords_serves_rows_that_start_alike_but_read_different_sources():
    processor = KeywordProcessor(TOKENIZER, ["cat@50"], words=8, max_new_tokens=30)
    together = generate(processor, 30, PROMPTS, "t5")
    assert together == [generate(processor, 30, [prompt], "t5")[0] for prompt in PROMPTS]
    assert all(keywright.check(text, ["cat@50"], words=8).satisfied for text in together)


@pytest.mark.parametrize("beams", [1, 3])
def test_a_processor_can_be_used_again_even_on_its_own_output(beams):
    processor = KeywordProcessor(TOKENIZER, ["cat"], words=5, max_new_tokens=20)
    tokens = TOKENIZER(PROMPTS[1], return_tensors="pt").input_ids
    for _ in range(3):
        given = tokens.shape[1]
        tokens = network("llama").generate(tokens, max_new_tokens=20, num_beams=beams, logits_processor=[processor])
        text = TOKENIZER.decode(tokens[0, given:], skip_special_tokens=True)
        assert keywright.check(text, ["cat"], words=5).satisfied


def prefers(scores_after):
    """Stands for a model that reads only the last token, as a processor that comes first."""

    def replace_scores(input_ids, scores):
        scores = torch.full_like(scores, -30)
        for token, score in scores_after(TOKENIZER.convert_ids_to_tokens(input_ids[0, -1].item())).items():
            scores[:, TOKENIZER.convert_tokens_to_ids(token)] = score
        return scores

    return replace_scores


def generate_with(model, processor, **options):
    output = network("llama").generate(
        torch.tensor([[2]]), max_new_tokens=80, logits_processor=[model, processor], **options
    )
    return TOKENIZER.decode(output[0], skip_special_tokens=True)


def test_a_keyword_goes_where_it_is_plausible_and_the_text_ends_with_a_sentence():
    cycle = ["Ġto", "Ġthe", "Ġdog", "Ġof", "Ġred", "Ġice", "."]

    def scores_after(token):
        following = cycle[(cycle.index(token) + 1) % len(cycle)] if token in cycle else cycle[0]
        return {following: 0, "Ġcat": -5 if token == "Ġthe" else -14} | ({"Ġof": 1} if token == "Ġcat" else {})

    processor = KeywordProcessor(TOKENIZER, ["cat@10-80"], words=(10, 14), max_new_tokens=80)
    text = generate_with(prefers(scores_after), processor)
    assert "the cat of" in text
    assert text.endswith("red ice.")


def test_a_keyword_cannot_earn_its_bonus_again_by_growing():
    def scores_after(token):
        return {"Ġcat": {"s": 0, "Ġof": -3}, "Ġof": {"Ġred": 0}, "Ġred": {".": 0}, ".": {"</s>": 0}}.get(
            token, {"Ġcat": -1, "Ġthe": 0}
        )

    processor = KeywordProcessor(TOKENIZER, ["cat"], max_new_tokens=80)
    assert generate_with(prefers(scores_after), processor).strip() == "cat of red."


def test_a_model_may_spell_a_character_in_several_tokens():
    first, second = TOKENIZER.convert_ids_to_tokens(TOKENIZER.encode("ж"))
    scores_after = {"<s>": {first: 0}, first: {second: 0}, second: {".": 0}, ".": {"</s>": 0}}
    assert generate_with(prefers(scores_after.get), KeywordProcessor(TOKENIZER, max_new_tokens=80)) == "ж."


@pytest.mark.parametrize("candidates", [1, 50])
def test_a_model_that_would_stop_at_once_on_another_end_token_still_writes(candidates):
    processor = KeywordProcessor(TOKENIZER, ["cat"], max_new_tokens=80, candidates=candidates)
    text = generate_with(prefers(lambda token: {"<pad>": 0}), processor, eos_token_id=[1, 0])
    assert keywright.check(text, ["cat"]).satisfied


def test_any_special_token_shows_that_the_model_is_done():
    scores_after = {"<s>": {"Ġcat": 0}, "Ġcat": {".": 0}, ".": {"<pad>": 0, "Ġcat": -3}}
    processor = KeywordProcessor(TOKENIZER, ["cat"], max_new_tokens=80)
    assert generate_with(prefers(scores_after.get), processor, eos_token_id=[1, 0]) == " cat."


@pytest.mark.parametrize("beams", [1, 3])
def test_a_forced_first_token_is_let_through(beams):
    processor = KeywordProcessor(TOKENIZER, ["cat"], words=5, max_new_tokens=20)
    options = {"max_new_tokens": 20, "num_beams": beams, "forced_bos_token_id": 2}
    (output,) = network("bart").generate(torch.tensor([[30, 40]]), logits_processor=[processor], **options)
    assert output[1] == 2
    assert keywright.check(TOKENIZER.decode(output, skip_special_tokens=True), ["cat"], words=5).satisfied


def test_a_text_repeats_neither_its_prompt_nor_itself():
    cycle = ["Ġthe", "Ġdog", "Ġof", "Ġred", "Ġice"]

    def scores_after(token):
        return dict.fromkeys([*cycle, "."], -4) | {cycle[(cycle.index(token) + 1) % 5 if token in cycle else 0]: 0}

    prompt = torch.tensor([TOKENIZER.convert_tokens_to_ids(cycle)])
    processors = [prefers(scores_after), KeywordProcessor(TOKENIZER, words=(20, 24), max_new_tokens=80)]
    (output,) = network("llama").generate(prompt, max_new_tokens=80, logits_processor=processors)
    words = re.findall(r"\w+", TOKENIZER.decode(output, skip_special_tokens=True))
    runs = [tuple(words[at : at + 4]) for at in range(len(words) - 3)]
    assert len(set(runs)) == len(runs)


def test_what_cannot_be_guaranteed_is_refused():
    with pytest.raises(InputError, match="max_new_tokens is 20, but these keywords in 45 or more words need at least"):
        KeywordProcessor(TOKENIZER, ["cat"], words=50, max_new_tokens=20)
    with pytest.raises(ImpossibleRequestError, match="row 1: impossible"):
        KeywordProcessor(TOKENIZER, [["dog"], ["cat@50"]], words=(3, 3), max_new_tokens=20)
    with pytest.raises(InputError, match='"temperature" is not a rule'):
        KeywordProcessor(TOKENIZER, ["cat"], temperature=0.5, max_new_tokens=20)
    two_rows = KeywordProcessor(TOKENIZER, [["cat"], ["dog"]], max_new_tokens=20)
    for prompts in (PROMPTS[:1], PROMPTS * 2):
        with pytest.raises(InputError, match="keywords for 2 rows"):
            generate(two_rows, 20, prompts)
    with pytest.raises(InputError, match="assisted"):
        generate(KeywordProcessor(TOKENIZER, ["cat"], words=9, max_new_tokens=30), 30, assistant_model=network("gpt2"))


def test_the_manuals_examples():
    page = (Path(__file__).parents[2] / "docs" / "generate.md").read_text(encoding="utf-8")
    names = {"model": network("gpt2"), "tokenizer": deepcopy(TOKENIZER)}
    torch.manual_seed(0)
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert keywright.check(names["text"], ["violin", "storm"]).satisfied
    assert keywright.check(names["texts"][0], ["violin@start", "storm@end"], words=(20, 30)).satisfied
    assert keywright.check(names["texts"][1], ["harbour"], words=(10, 15), avoid=["sea"]).satisfied
