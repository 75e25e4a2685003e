from collections import Counter
from dataclasses import asdict
from random import Random

import pytest
import torch
from training.toys import toy_tokenizer

from keywright.errors import ModelError
from keywright.files.corpus import Record
from keywright.prompts.control_tokens import CONTROL_TOKENS, control_prompt_ids
from keywright.rules.text import count_words, split_sentences
from keywright.training.positions import PositionsRecipe, PositionsSettings

STORY = "Marcia took her violin to the harbor. She played all night. A comet passed over the quiet boats."
KEYWORDS = [("comet.", 70), ("violin", 10)]


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = toy_tokenizer()
    tokenizer.add_tokens(list(CONTROL_TOKENS), special_tokens=True)
    return tokenizer


def stored(**changes):
    return asdict(PositionsSettings(**changes)) | {"paper_words_per_word": 1.2}


def examples(tokenizer, record, number=1, window=400, **changes):
    task = "story" if record.document is None else "summary"
    recipe, random = PositionsRecipe(PositionsSettings(frequent_limit=0, **changes), task, [record]), Random(0)
    return [recipe.example(record, tokenizer, window, random) for _ in range(number)]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "<s><length_50><keyword><position_10> violin<keyword><position_70> comet.<text>"),
        ({"condition": "pos"}, "<s><length_none><keyword><position_10> violin<keyword><position_70> comet.<text>"),
        ({"condition": "len"}, "<s><length_50><keyword><position_none> comet.<keyword><position_none> violin<text>"),
        ({"condition": "none"}, "<s><length_none><text>"),
        (
            {"layout": "paper", "keyword_space": False},
            "<length_50><keyword>comet .<position_70><keyword>violin<position_10><text>",
        ),
    ],
)
def test_prompt_layouts(tokenizer, changes, expected):
    assert (
        tokenizer.decode(control_prompt_ids(tokenizer, stored(**changes), KEYWORDS, 54, counting="paper")) == expected
    )


def test_a_length_is_converted_to_the_models_counting(tokenizer):
    def token(model, **caller):
        return tokenizer.decode(control_prompt_ids(tokenizer, stored(counting=model), [], 50, **caller)[1])

    assert token("paper") == "<length_60>"
    assert token("contract") == "<length_50>"
    assert token("contract", counting="paper") == "<length_40>"


def test_text_that_spells_a_control_token_stays_text(tokenizer):
    sly = "Type <keyword> <position_20> </s> here"
    special = {*tokenizer.convert_tokens_to_ids(list(CONTROL_TOKENS)), tokenizer.eos_token_id}
    prompt = control_prompt_ids(tokenizer, stored(), [(sly, None)], None, sly)
    (example,) = examples(tokenizer, Record(sly))
    kept = "<length_none><keyword><position_none><text></s>"
    assert tokenizer.decode([token for token in prompt if token in special]) == kept
    assert [token for token in example.target if token in special] == [tokenizer.eos_token_id]


def test_a_tokenizer_without_control_tokens_is_refused():
    with pytest.raises(ModelError, match="<length_none>"):
        control_prompt_ids(toy_tokenizer(), stored(), [], None)


def test_dropout_shows_one_model_all_five_conditions(tokenizer):
    prompts = [tokenizer.decode(example.prompt) for example in examples(tokenizer, Record(STORY), 400)]
    seen = Counter(
        ("<keyword>" in p, p.count("<position_none>") < p.count("<keyword>"), "<length_none>" not in p) for p in prompts
    )
    assert {prompt.count("<keyword>") for prompt in prompts} == {0, 1, 2, 3}
    assert seen.keys() >= {(False, False, False)} | {(True, at, size) for at in (False, True) for size in (False, True)}
    assert seen.most_common(1)[0][0] == (True, True, True)


def test_only_the_keywords_tokens_weigh_more(tokenizer):
    record = Record("the the violin")
    for example in examples(tokenizer, record, 30):
        assert tokenizer.decode(example.target) == " the the violin</s>"
        assert example.weights == [1, 1, 3 if "violin" in tokenizer.decode(example.prompt) else 1, 1]


def test_a_long_text_keeps_whole_sentences_and_is_counted(tokenizer):
    for example in examples(tokenizer, Record(STORY), 20, text_tokens=30):
        assert tokenizer.decode(example.target) == " Marcia took her violin to the harbor.</s>"
        assert "comet" not in tokenizer.decode(example.prompt)
        assert example.notes == ("texts shortened",)


def test_the_papers_limit_includes_the_controls(tokenizer):
    for example in examples(tokenizer, Record(STORY * 2), 20, text_tokens=80, shorten="cut"):
        assert len(example.prompt) + len(example.target) == 80
        assert (example.target[-1], example.notes) == (tokenizer.eos_token_id, ("texts shortened",))


@pytest.mark.parametrize(("shorten", "keeps_the_passage"), [("sentences", True), ("cut", False)])
def test_a_long_document_is_shortened_and_counted(tokenizer, shorten, keeps_the_passage):
    record = Record("comet", "".join(f"Boat {number} sailed. " for number in range(40)) + "A comet fell.")
    drawn = examples(tokenizer, record, 10, source_tokens=60, shorten=shorten)
    example = next(example for example in drawn if "<keyword>" in tokenizer.decode(example.prompt))
    assert ("A comet fell." in tokenizer.decode(example.prompt)) == keeps_the_passage
    assert len(example.prompt) <= 60 + 8
    assert (tokenizer.decode(example.target), example.notes) == ("<s>comet</s>", ("documents shortened",))


ARTICLE = Record(
    "A comet fell. Boats sank. Marcia played.",
    "A comet fell on the harbor, which was quiet. Six small boats sank there. Marcia played her violin all night.",
)


@pytest.mark.parametrize(
    ("changes", "source"), [({"reordered": 1.0}, ARTICLE.text), ({"extracts": 1.0}, ARTICLE.document)]
)
def test_practice_pairs_vary_their_order_and_show_each_position(tokenizer, changes, source):
    drawn = examples(tokenizer, ARTICLE, 40, all_positions_dropout=0.0, position_dropout=0.5, **changes)
    texts = [split_sentences(tokenizer.decode(example.target, skip_special_tokens=True)) for example in drawn]
    assert len({sentences[0] for sentences in texts}) == 3
    assert all(sentence[:-1] in source and "which" not in sentence for sentences in texts for sentence in sentences)
    prompts = [tokenizer.decode(example.prompt) for example in drawn]
    assert all("<keyword>" in prompt and "<position_none>" not in prompt for prompt in prompts)


@pytest.mark.parametrize("changes", [{"reordered": 1.0}, {"extracts": 1.0}])
def test_practice_leaves_its_full_share_of_examples_with_positions_hidden_and_in_order(tokenizer, changes):
    drawn = examples(tokenizer, ARTICLE, 200, all_positions_dropout=0.3, **changes)
    hidden = [example for example in drawn if "<position_none>" in tokenizer.decode(example.prompt)]
    assert 40 < len(hidden) < 80
    assert all(tokenizer.decode(example.target).startswith("<s>A comet fell") for example in hidden)


def test_a_summary_of_one_sentence_is_never_replaced_by_several(tokenizer):
    record = Record("A comet sank six boats.", ARTICLE.document)
    drawn = examples(tokenizer, record, 40, extracts=1.0, reordered=1.0)
    assert {tokenizer.decode(example.target, skip_special_tokens=True) for example in drawn} == {record.text}
    assert any("<keyword>" not in tokenizer.decode(example.prompt) for example in drawn)


def test_a_model_that_is_told_no_positions_gets_no_practice_pairs(tokenizer):
    for example in examples(tokenizer, ARTICLE, 10, condition="keyword", extracts=1.0, reordered=1.0):
        assert tokenizer.decode(example.target, skip_special_tokens=True) == ARTICLE.text


def test_the_floor_on_a_summarys_length_is_the_papers_only_under_its_layout():
    def floor(layout):
        return PositionsRecipe(PositionsSettings(layout=layout), "summary", [Record(STORY * 3, STORY)]).decoding()

    assert (floor("paper")["min_tokens"], floor("default")["min_tokens"]) == (55, count_words(STORY * 3))


def test_decoding_suits_the_length_of_the_summaries():
    def beams(summary):
        return PositionsRecipe(PositionsSettings(), "summary", [Record(summary, STORY)]).decoding()["beams"]

    assert (beams(STORY), beams(STORY * 3)) == (6, 4)


def test_neighbouring_buckets_start_near_each_other(tokenizer):
    torch.manual_seed(0)
    recipe = PositionsRecipe(PositionsSettings(), "story", [Record(STORY)])
    base = torch.randn(len(tokenizer), 256)
    rows = dict(zip(CONTROL_TOKENS, recipe.initial_embeddings(tokenizer, base), strict=True))
    for token, near, far in [("<position_%d>", 30, 80), ("<length_%d>", 25, 75)]:
        assert rows[token % 20].dist(rows[token % near]) < 0.7 * rows[token % 20].dist(rows[token % far])
