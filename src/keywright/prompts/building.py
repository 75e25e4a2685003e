"""The tokens that a model reads before it writes."""

from dataclasses import dataclass, replace
from itertools import takewhile

from keywright.engines.pytorch.model import Model
from keywright.errors import ModelError
from keywright.keywords.counting import Counting
from keywright.keywords.passages import select_passages
from keywright.keywords.topic import topic_of
from keywright.prompts.control_tokens import control_prompt_ids, text_ids
from keywright.prompts.instructions import EXAMPLES, HEADLINE_CUE, LONGEST_WITH_EXAMPLES, continuation, instruction
from keywright.prompts.ranked_prompt import ranked_prompt_ids
from keywright.prompts.story_prompt import story_prompt_ids
from keywright.rules.request import Request
from keywright.rules.text import count_words, normalize

_MOST_DOCUMENT_TOKENS = 4096  # a prompt's cost grows with its square, so even a huge window is not filled
_FEWEST_DOCUMENT_TOKENS = 16
_TOKENS_KEPT_PER_WORD = 2


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    preamble_size: int = 0  # leading tokens that other requests share
    notes: tuple[str, ...] = ()
    opening: tuple[int, ...] = ()  # the request's `begin`, as if the model had written it


def build_prompt(model: Model, request: Request, lengths: tuple[int, int], counting: Counting = "contract") -> Prompt:
    """`lengths` is the range to aim for, by `counting`. A trained model is told it only if the request has `words`."""
    if model.manifest and model.manifest.task != request.task:
        raise ModelError(
            f'"{model.name}" was trained to write a {model.manifest.task}, not a {request.task}; '
            "choose another model, or leave out --model"
        )
    opening = _opening(model, request.begin) if request.begin else ()
    request = _defuse(model, request)
    if request.document is not None:
        prompt = _with_document(model, request, lengths, counting)
    else:
        prompt = _encode(model, request, lengths, counting, "", examples=lengths[1] <= LONGEST_WITH_EXAMPLES)
        if model.room_after(prompt.tokens) < _TOKENS_KEPT_PER_WORD * lengths[1]:
            prompt = _encode(model, request, lengths, counting, "")
    if not model.room_after(prompt.tokens):
        raise _too_long(model, prompt)
    if request.prompt and (model.manifest or _reads_document_alone(model, request)):
        prompt = replace(
            prompt, notes=(*prompt.notes, f'"{model.name}" takes no instructions; the prompt was not used')
        )
    return replace(prompt, opening=opening)


def _opening(model: Model, begin: str) -> tuple[int, ...]:
    starts_a_turn = not (model.manifest or model.is_encoder_decoder) and model.tokenizer.chat_template
    text = normalize(begin)
    tokens = (starts_a_turn and model.vocabulary.spell(text)) or model.vocabulary.spell(" " + text)
    if not tokens:
        raise ModelError(f'the vocabulary of "{model.name}" cannot spell the opening; choose another model')
    return tokens


def _with_document(model: Model, request: Request, lengths: tuple[int, int], counting: Counting) -> Prompt:
    document = request.document or ""
    frame = _encode(model, request, lengths, counting, "")
    allowed = model.window - (0 if model.is_encoder_decoder else _TOKENS_KEPT_PER_WORD * lengths[1])
    trained_on = model.manifest and model.manifest.source_tokens
    budget = min(allowed - len(frame.tokens), trained_on or _MOST_DOCUMENT_TOKENS)
    keywords = [keyword.text for keyword in request.keywords]

    def cost(sentence: str) -> int:
        return len(text_ids(model.tokenizer, " " + sentence))

    while budget >= _FEWEST_DOCUMENT_TOKENS:
        passages = select_passages(document, keywords, budget, cost)
        prompt = _encode(model, request, lengths, counting, " ".join(passages.split()))
        if (excess := len(prompt.tokens) - allowed) > 0:
            budget -= excess  # sentences can take a few more tokens together than apart
        elif passages != document:
            note = (
                f"the document is longer than this model reads; it was given the keywords' passages "
                f"and the main points, {len(passages):,} of {len(document):,} characters"
            )
            return replace(prompt, notes=(note,))
        else:
            return prompt
    raise _too_long(model, frame)


def _too_long(model: Model, prompt: Prompt) -> ModelError:
    return ModelError(
        f'the window of "{model.name}" is too short: it holds {model.window:,} tokens, and the prompt takes '
        f"{len(prompt.tokens):,} before any text; shorten the prompt or the length, or choose another model"
    )


def _encode(
    model: Model, request: Request, lengths: tuple[int, int], counting: Counting, document: str, examples: bool = False
) -> Prompt:
    tokenizer, words = model.tokenizer, sum(lengths) // 2
    shown = EXAMPLES if examples and request.task == "story" and not request.headline else ()
    if model.manifest and model.manifest.recipe == "story":
        return Prompt(_story_tokens(model, request, words))
    if model.manifest and model.manifest.recipe in ("ranked", "seq2seq"):
        return Prompt(ranked_prompt_ids(tokenizer, model.manifest.settings, [k.text for k in request.by_weight()]))
    if model.manifest:
        keywords = [(keyword.text, keyword.tenth) for keyword in request.keywords]
        source = document if request.task == "summary" else None
        settings, length = model.manifest.settings, request.words and words
        return Prompt(control_prompt_ids(tokenizer, settings, keywords, length, source, counting=counting))
    if model.is_encoder_decoder:
        text = document if _reads_document_alone(model, request) else instruction(request, words, document)
        return Prompt(tokenizer.encode(text, verbose=False))

    if tokenizer.chat_template:
        turns = [
            {"role": role, "content": content}
            for example, story in shown
            for role, content in (("user", instruction(example, round(count_words(story), -1))), ("assistant", story))
        ]
        ask = {"role": "user", "content": instruction(request, words, document)}
        preamble = tokenizer.apply_chat_template(turns, tokenize=False) if turns else ""
        text = tokenizer.apply_chat_template([*turns, ask], tokenize=False, add_generation_prompt=True)
        text += HEADLINE_CUE * request.headline
    else:
        preamble = "".join(f"{continuation(example)} {story}\n\n" for example, story in shown)
        text = preamble + continuation(request, document)
    tokens, shared = (
        tokenizer.encode(part, add_special_tokens=not tokenizer.chat_template, verbose=False)
        for part in (text, preamble)
    )
    common = takewhile(lambda pair: pair[0] == pair[1], zip(tokens[:-1], shared, strict=False))
    return Prompt(tokens, preamble_size=len(list(common)))


def _reads_document_alone(model: Model, request: Request) -> bool:
    """BART and its kin would copy an instruction into the summary; the T5 family expects one."""
    return request.task == "summary" and model.is_encoder_decoder and "t5" not in model.network.config.model_type


def _story_tokens(model: Model, request: Request, words: int) -> list[int]:
    listed = request.keywords if request.ordered else request.by_weight()
    keywords = [(keyword.text, keyword.position and sum(keyword.position) / 2) for keyword in listed]
    topic = topic_of(request)
    return story_prompt_ids(
        model.tokenizer, keywords, words, topic=topic.text if topic else None, ordered=request.ordered
    )


def _defuse(model: Model, request: Request) -> Request:
    """Break up special tokens in the user's text, so that it cannot end a turn or the document."""
    if model.manifest:  # control prompts encode text as text already
        return request
    special = [token.content for token in model.tokenizer.added_tokens_decoder.values() if token.special]

    def defused(text: str) -> str:
        for token in special:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    return replace(
        request,
        keywords=tuple(replace(keyword, text=defused(keyword.text)) for keyword in request.keywords),
        prompt=request.prompt and defused(request.prompt),
        document=request.document and defused(request.document),
    )
