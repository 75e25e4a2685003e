"""The two ways of dividing a text into words: the contract's, and the keyword-positions paper's."""

import re
from functools import cache
from typing import Any, Literal, NamedTuple

from keywright.errors import MissingExtraError
from keywright.rules.text import is_word, split_sentences

Counting = Literal["contract", "paper"]

_QUOTE_TOKENS = ("``", "''")
_QUOTE = re.compile("``|''|\"")


class Word(NamedTuple):
    text: str
    start: int
    end: int


def split_words(text: str, counting: Counting) -> list[Word]:
    return paper_words(text) if counting == "paper" else contract_words(text)


def contract_words(text: str) -> list[Word]:
    return [Word(run.group(), *run.span()) for run in re.finditer(r"[^\s—]+", text) if is_word(run.group())]


def paper_words(text: str) -> list[Word]:
    """NLTK's `word_tokenize` tokens: punctuation counts, and "didn't" is two.

    Sentences are found by rule instead of by Punkt, which would need a data download.
    """
    words, end = [], 0
    for sentence in split_sentences(text):
        for token in _treebank_tokenizer().tokenize(sentence):
            # Double quotes are the only characters that the tokenizer rewrites.
            if token in _QUOTE_TOKENS and (quote := _QUOTE.search(text, end)):
                start, end = quote.span()
            else:
                start = text.index(token, end)
                end = start + len(token)
            words.append(Word(token, start, end))
    return words


@cache
def _treebank_tokenizer() -> Any:
    try:
        from nltk.tokenize import NLTKWordTokenizer
    except ImportError as error:
        raise MissingExtraError("the paper's way of counting words", "nltk", "train") from error
    return NLTKWordTokenizer()
