"""A word's synonyms, from WordNet through NLTK."""

import io
import os
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from keywright.errors import KeywrightError
from keywright.extras import require
from keywright.rules.matching import letter_runs
from keywright.rules.obscenities import OBSCENITIES

_SYSTEM_FOLDERS = ("/usr/share/wordnet", "/usr/local/WordNet-3.0/dict")
_OFFENSIVE_USAGES = {"obscenity", "ethnic_slur", "disparagement"}
_OBSCENE = frozenset(OBSCENITIES)
_READING = threading.Lock()  # NLTK's reader seeks in files that it keeps open


def require_wordnet() -> None:
    """Find WordNet or fetch it, or else say how to get it."""
    with _READING:
        _wordnet()


def synonyms(word: str) -> list[str]:
    """The other single words, names apart, that share a sense with this word or phrase in any inflection.

    An offensive sense is left out whole: the mild words in it would steer a text the same way as the obscene ones.
    """
    word = "_".join(word.lower().split())
    with _READING:
        senses = [sense for sense in _wordnet().synsets(word) if not _is_offensive(sense)]
    names = dict.fromkeys(name for sense in senses for name in sense.lemma_names())
    return [name for name in names if name != word and name.islower() and "_" not in name]


def _is_offensive(sense: Any) -> bool:
    usages = {name for usage in sense.usage_domains() for name in usage.lemma_names()}
    return bool(usages & _OFFENSIVE_USAGES or _OBSCENE.intersection(letter_runs(" ".join(sense.lemma_names()))))


@cache
def _wordnet() -> Any:
    require("steering with synonyms", "nltk", extra="pplm")
    root = _nltk_copy() or _system_copy() or _fetched_copy()
    if root is None:
        raise KeywrightError(
            "synonyms need WordNet, which is not on this machine and could not be fetched. Run "
            "`python -m nltk.downloader wordnet` when online (behind a proxy that you trust, with "
            "NLTK_ALLOW_PROXIED_URLOPEN=1 set), or install Debian's wordnet-base, or set WNSEARCHDIR to "
            'the folder that holds its data.noun; the attributes "pop" and "weighted" need no WordNet'
        )
    try:
        return _read(root)
    except Exception as error:  # a damaged file can fail anywhere inside NLTK
        raise KeywrightError(f"the WordNet in {root} cannot be read ({error}); install it again") from error


def _nltk_copy() -> Any:
    import nltk

    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return nltk.data.find(name)
        except LookupError:
            continue
    return None


def _system_copy() -> str | None:
    import nltk

    named = os.environ.get("WNSEARCHDIR")
    for folder in [named] if named else _SYSTEM_FOLDERS:
        if Path(folder, "data.noun").is_file():
            root = str(Path(folder).resolve())
            nltk.data.path.append(root)  # NLTK reads a corpus only from a folder on this list
            return root
    if named:
        raise KeywrightError(f"WNSEARCHDIR is {named}, which has no data.noun; set it to WordNet's folder, or unset it")
    return None


def _fetched_copy() -> Any:
    import nltk

    return _nltk_copy() if nltk.download("wordnet", quiet=True) else None


def _read(root: Any) -> Any:
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishReader(WordNetCorpusReader):
        """Does without two files that Debian's copy lacks and synonyms do not need."""

        def open(self, file: str) -> Any:
            if file == "lexnames":  # the names of WordNet's 45 topics
                return io.StringIO("".join(f"{number} topic{number} 0\n" for number in range(45)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            """It would read index.sense, to line up other languages."""

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return EnglishReader(root, None)
