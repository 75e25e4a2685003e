"""The prompt of a `positions` model, built the same way in training and in use.

default layout  BOS <length_50> <keyword> <position_20> " violin" ... <text>     keywords in order of position
paper layout        <length_50> <keyword> "violin" <position_20> ... <text>      keywords in the order given

For a summary the document and EOS follow, and the whole is the encoder's input.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from keywright.errors import ModelError
from keywright.keywords.counting import Counting, paper_words
from keywright.rules.text import normalize

LENGTH_STEP = 5
LENGTHS = range(0, 1001, LENGTH_STEP)
POSITIONS = range(0, 100, 10)
KEYWORD_TOKEN = "<keyword>"
TEXT_TOKEN = "<text>"

# The controls that a model of each of the paper's five conditions reads.
CONDITIONS = {
    "none": (),
    "keyword": ("keyword",),
    "len": ("keyword", "length"),
    "pos": ("keyword", "position"),
    "pos+len": ("keyword", "position", "length"),
}


def length_token(length: int | None) -> str:
    return "<length_none>" if length is None else f"<length_{min(length - length % LENGTH_STEP, LENGTHS[-1])}>"


def position_token(percent: int | None) -> str:
    return "<position_none>" if percent is None else f"<position_{min(int(percent // 10) * 10, POSITIONS[-1])}>"


CONTROL_TOKENS = (
    KEYWORD_TOKEN,
    TEXT_TOKEN,
    *map(position_token, (None, *POSITIONS)),
    *map(length_token, (None, *LENGTHS)),
)


def text_ids(tokenizer: Any, text: str) -> list[int]:
    """Encode text as text, even where it spells a special token."""
    return tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True, verbose=False)


def control_prompt_ids(
    tokenizer: Any,
    manifest_settings: Mapping[str, Any],
    keywords: Sequence[tuple[str, int | None]],
    length: int | None,
    document: str | None = None,
    *,
    counting: Counting = "contract",
) -> list[int]:
    """The whole decoder prompt for a story, or encoder input for a summary.

    A keyword is its text and the lower edge of its tenth, in percent. `counting` says how `length` was counted; it is
    converted to the model's own way. Controls that the model was not trained to read are left out. Nothing is cut:
    shorten the document first.
    """
    controls = CONDITIONS[manifest_settings["condition"]]
    paper_layout = manifest_settings["layout"] == "paper"
    keywords = [(text, at if "position" in controls else None) for text, at in keywords if "keyword" in controls]
    if length is not None and counting != manifest_settings["counting"]:
        ratio = manifest_settings["paper_words_per_word"]
        length = round(length * ratio if counting == "contract" else length / ratio)

    ids = [control_id(tokenizer, length_token(length if "length" in controls else None))]
    if not paper_layout:
        keywords = sorted(keywords, key=lambda keyword: 100 if keyword[1] is None else keyword[1])
        if tokenizer.bos_token_id is not None:  # a model's first token is a sink for attention, and hard to read
            ids.insert(0, tokenizer.bos_token_id)
    for text, percent in keywords:
        text = " ".join(word.text for word in paper_words(text)) if paper_layout else normalize(text)
        spelled = text_ids(tokenizer, " " + text if manifest_settings["keyword_space"] else text)
        position = [control_id(tokenizer, position_token(percent))]
        # With the position first, a left-to-right model knows it while it reads the keyword.
        ids += [control_id(tokenizer, KEYWORD_TOKEN), *(spelled + position if paper_layout else position + spelled)]
    ids.append(control_id(tokenizer, TEXT_TOKEN))
    if document is not None:
        ids += [*text_ids(tokenizer, " " + " ".join(document.split())), tokenizer.eos_token_id]
    return ids


def control_id(tokenizer: Any, token: str) -> int:
    number = tokenizer.convert_tokens_to_ids(token)
    if number is None or number == tokenizer.unk_token_id:
        raise ModelError(f"The tokenizer has no {token} token. Use the tokenizer saved in the trained model's folder.")
    return number
