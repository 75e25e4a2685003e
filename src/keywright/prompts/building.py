"""The tokens that a model reads before it writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from keywright.engines.protocol import Engine, Message
from keywright.errors import ModelError
from keywright.keywords.passages import select_passages
from keywright.keywords.topic import topic_of
from keywright.prompts.control_tokens import control_prompt_ids
from keywright.prompts.instructions import EXAMPLES, HEADLINE_CUE, LONGEST_WITH_EXAMPLES, continuation, instruction
from keywright.prompts.ranked_prompt import ranked_prompt_ids
from keywright.prompts.story_prompt import story_prompt_ids
from keywright.rules.languages import ENGLISH
from keywright.rules.request import Request
from keywright.rules.text import count_words, normalize

_MOST_DOCUMENT_TOKENS = 4096  # a prompt's cost grows with its square, so even a huge window is not filled
_FEWEST_DOCUMENT_TOKENS = 16
_TOKENS_KEPT_PER_WORD = 2
_STAND_IN = "\ue000"  # for a message, to find where a template puts it


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    fixed: int = 0  # leading tokens that other requests share
    notes: tuple[str, ...] = ()


def build_prompt(engine: Engine, request: Request, lengths: tuple[int, int]) -> Prompt:
    """For a whole text. A trained model is told the `lengths` to aim for only if the request has `words`."""
    card = engine.card
    if card.manifest and request.task not in (card.manifest.task, "fit"):
        raise ModelError(
            f'"{card.name}" was trained to write a {card.manifest.task}, not a {request.task}; '
            "choose another model, or leave out --model"
        )
    if request.source is not None:
        prompt = _with_source(engine, request, lengths)
    else:
        prompt = _encode(engine, request, lengths, "", examples=lengths[1] <= LONGEST_WITH_EXAMPLES)
        if card.room_after(len(prompt.tokens)) < _TOKENS_KEPT_PER_WORD * lengths[1]:
            prompt = _encode(engine, request, lengths, "")
    if not card.room_after(len(prompt.tokens)):
        raise _too_long(engine, prompt)
    if request.prompt and (card.manifest or _reads_document_alone(engine, request)):
        return replace(prompt, notes=(*prompt.notes, f'"{card.name}" takes no instructions; the prompt was not used'))
    return prompt


def chat_prompt(engine: Engine, messages: Sequence[Message], cue: str = "") -> Prompt:
    """All but the last message are fixed. `cue` opens the answer."""
    preamble = engine.chat([*messages[:-1], Message("user", _STAND_IN)]).partition(_STAND_IN)[0]
    return _sharing(engine, engine.chat(messages) + cue, preamble)


def stem_size(engine: Engine, messages: Sequence[Message], prompt: Prompt) -> int:
    """How many of its prompt's tokens come before a conversation's last line."""
    context = messages[-1].content.rpartition("\n")[0]
    if not context:
        return prompt.fixed
    stem = engine.chat([*messages[:-1], Message("user", f"{context}\n{_STAND_IN}")]).partition(_STAND_IN)[0]
    return shared_size([prompt.tokens, engine.encode(stem)])


def shared_size(prompts: Sequence[Sequence[int]]) -> int:
    """How many leading tokens they all have in common."""
    return len(list(takewhile(lambda tokens: len(set(tokens)) == 1, zip(*prompts, strict=False))))


def next_turn(engine: Engine, message: str) -> list[int]:
    """The tokens that end the model's answer, give it another message, and open its next answer."""
    turns = [Message("user", "."), Message("assistant", _STAND_IN), Message("user", message)]
    return engine.vocabulary.tokenize(engine.chat(turns).partition(_STAND_IN)[2])


def opening_tokens(engine: Engine, opening: str) -> tuple[int, ...]:
    """As if the model had written it."""
    if not (text := normalize(opening)):
        return ()
    tokens = (engine.card.chats and engine.vocabulary.spell(text)) or engine.vocabulary.spell(" " + text)
    if not tokens:
        raise ModelError(f'the vocabulary of "{engine.card.name}" cannot spell the opening; choose another model')
    return tokens


def _with_source(engine: Engine, request: Request, lengths: tuple[int, int]) -> Prompt:
    card, source = engine.card, request.source or ""
    frame = _encode(engine, request, lengths, "")
    allowed = card.window - (0 if card.is_encoder_decoder else _TOKENS_KEPT_PER_WORD * lengths[1])
    trained_on = card.manifest and card.manifest.source_tokens
    budget = min(allowed - len(frame.tokens), trained_on or _MOST_DOCUMENT_TOKENS)
    keywords = [keyword.text for keyword in request.keywords]

    def cost(sentence: str) -> int:
        return len(engine.vocabulary.tokenize(" " + sentence))

    while budget >= _FEWEST_DOCUMENT_TOKENS:
        passages = select_passages(source, keywords, budget, cost)
        prompt = _encode(engine, request, lengths, " ".join(passages.split()))
        if (excess := len(prompt.tokens) - allowed) > 0:
            budget -= excess  # sentences can take a few more tokens together than apart
        elif passages != source:
            note = (
                f"the document is longer than this model reads; it was given the keywords' passages "
                f"and the main points, {len(passages):,} of {len(source):,} characters"
            )
            return replace(prompt, notes=(note,))
        else:
            return prompt
    raise _too_long(engine, frame)


def _too_long(engine: Engine, prompt: Prompt) -> ModelError:
    return ModelError(
        f'the window of "{engine.card.name}" is too short: it holds {engine.card.window:,} tokens, and the prompt '
        f"takes {len(prompt.tokens):,} before any text; shorten the prompt or the length, or choose another model"
    )


def _encode(engine: Engine, request: Request, lengths: tuple[int, int], source: str, examples: bool = False) -> Prompt:
    card, words, defuse = engine.card, sum(lengths) // 2, engine.vocabulary.defuse
    is_like_them = request.task == "story" and request.language_code == ENGLISH and request.tense != "present"
    shown = EXAMPLES if examples and is_like_them and not request.headline else ()
    if card.manifest:
        return Prompt(_trained_tokens(engine, request, words, source))
    if card.is_encoder_decoder:
        text = source if _reads_document_alone(engine, request) else instruction(request, words, source)
        return Prompt(engine.encode(defuse(text)))
    if card.chats:
        messages = []
        for example, story in shown:
            messages += [
                Message("user", instruction(example, round(count_words(story), -1))),
                Message("assistant", story),
            ]
        asked = Message("user", instruction(request, words, source))
        return chat_prompt(engine, [*messages, asked], HEADLINE_CUE * request.headline)
    preamble = "".join(f"{continuation(example)} {story}\n\n" for example, story in shown)
    return _sharing(engine, preamble + defuse(continuation(request, source)), preamble)


def _sharing(engine: Engine, text: str, preamble: str) -> Prompt:
    tokens = engine.encode(text)
    # Its last token may join with what follows, and so differ from one request to the next.
    return Prompt(tokens, shared_size([tokens[:-1], engine.encode(preamble)[:-1]]))


def _reads_document_alone(engine: Engine, request: Request) -> bool:
    return request.document is not None and engine.card.copies_instructions


def _trained_tokens(engine: Engine, request: Request, words: int, source: str) -> list[int]:
    manifest, tokenizer = engine.card.manifest, engine.tokenizer
    assert manifest is not None
    if manifest.recipe == "story":
        listed = request.keywords if request.ordered else request.by_weight()
        placed = [(keyword.text, keyword.position and sum(keyword.position) / 2) for keyword in listed]
        topic = topic_of(request)
        return story_prompt_ids(tokenizer, placed, words, topic=topic.text if topic else None, ordered=request.ordered)
    if manifest.recipe in ("ranked", "seq2seq"):
        return ranked_prompt_ids(tokenizer, manifest.settings, [keyword.text for keyword in request.by_weight()])
    tenths = [(keyword.text, keyword.tenth) for keyword in request.keywords]
    document = source if manifest.task == "summary" else None
    return control_prompt_ids(tokenizer, manifest.settings, tenths, request.words and words, document)
