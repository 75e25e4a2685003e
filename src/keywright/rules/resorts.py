"""Plain steps, of which one always leads from a safe text toward a complete one."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product
from string import ascii_lowercase

from keywright.errors import ModelError, TooTightError
from keywright.rules.characters import SMALLEST_WORD
from keywright.rules.guard import Progress
from keywright.rules.languages import ENGLISH, grammar_of, stop_words
from keywright.rules.layout import Layout
from keywright.rules.levels import SURE_STOPS
from keywright.rules.matching import letter_runs, members
from keywright.rules.source import QUOTE_CLOSERS
from keywright.rules.text import capitalize, ends_sentence

_FILLERS = ("again", "then", "now", "too", "there", "still", "once", "so", "on", "as", "we", "go")
_SEPARATORS = ",;:!?"
_ENDINGS = ".!?…。"


class LastResorts:
    """`cost` gives the tokens that spell a text, or 0 if none can."""

    def __init__(self, layout: Layout, cost: Callable[[str], int] = len) -> None:
        self._layout, self._cost = layout, cost
        self._rules = rules = layout.rules
        self._phrases = [form for forms in (*rules.forms, *rules.avoided) for form in forms]
        self._followed_by_space = " ".join([*self._phrases, ""]).replace("-", " ")
        self.endings = [] if rules.request.headline else self._marks(_ENDINGS, "end a sentence")
        self._closers = self._marks(QUOTE_CLOSERS, "close a quotation") if rules.source else []
        self._separators = self._marks(_SEPARATORS, "part two words")
        if rules.level:
            self._separators += [*["."] * bool(cost(".")), *self._marks(SURE_STOPS, "keep sentences short")]
        self.filler = self._choose_filler()

        separator = max(map(cost, self._separators))
        self._closer_cost = max(map(cost, self._closers), default=0)
        self._ending_cost = max(map(cost, self.endings), default=0)
        self._word_cost = cost(" " + self.filler) + separator * rules.fillers_need_marks
        self._keyword_costs = [0] * len(rules.keywords)
        for choice in layout.choices:
            spelled = separator + cost(" " + choice.text) + self._closer_cost
            for keyword in members(choice.mask):
                self._keyword_costs[keyword] = max(self._keyword_costs[keyword], spelled)

    def steps(self, progress: Progress) -> Iterator[list[str]]:
        """Each as parts that are spelled one by one, the more natural first. The guard tells which may be taken."""
        closers = self._closers if self._rules.in_quotation(progress.text) else []
        if not progress.wanted and progress.words == progress.shortest:
            yield from ([ending, *closer] for ending in self.endings for closer in (*closers[:1], ""))
        keywords = [choice.text for choice in self._layout.choices if choice.mask & progress.wanted]
        for words in (keywords, [self.filler]):
            for closer, mark, word in product(("", *closers), ("", *self._separators), words):
                opens = mark in _ENDINGS if mark else not progress.text or ends_sentence(progress.text)
                raised = [capitalize(word)] if opens and word.islower() else []
                for spelling in (*raised, *[word] * (mark != ".")):
                    if self._cost(" " + spelling):
                        yield [*closer, *mark, " " + spelling]

    def cost_to_finish(self, progress: Progress) -> int:
        """An upper bound. Some step that the guard allows lowers it by at least what that step costs."""
        if progress.complete:
            return 0
        keywords = sum(self._keyword_costs[keyword] for keyword in members(progress.owed))
        repeats = sum(self._keyword_costs[keyword] * count for keyword, count in progress.repeats)
        closing = self._ending_cost + self._closer_cost * self._rules.in_quotation(progress.text)
        return (progress.shortest - progress.words) * self._word_cost + keywords + repeats + closing

    def _marks(self, marks: str, job: str) -> list[str]:
        """Those worth trying, up to the first that ends no word of any phrase, and so always serves."""
        free = [mark for mark in marks if mark + " " not in self._followed_by_space]
        sure = self._first_spelled(free, f"mark to {job}", "")
        return [mark for mark in marks[: marks.index(sure) + 1] if self._cost(mark)]

    def _choose_filler(self) -> str:
        """A word that is no part of any keyword or avoided phrase, and so can stand anywhere."""
        rules = self._rules
        taken, stems = set(letter_runs(" ".join(self._phrases))), tuple(rules.avoided_finder.stems)
        letters = SMALLEST_WORD - 1 - rules.fillers_need_marks if rules.request.max_chars else 5
        invented = ("".join(word) for size in (2, 3) for word in product(ascii_lowercase, repeat=size))
        known = rules.known.words.offered if rules.known else ()
        common = sorted(filter(str.isalpha, stop_words(rules.language)))
        fillers = _FILLERS if rules.language == ENGLISH else [*grammar_of(rules.language).fillers, *common]
        free = (
            word
            for word in chain(fillers, filter(str.isalpha, known), invented)
            if len(word) <= letters and word not in taken and not word.startswith(stems)
            if not any(any(rule.flaws(word)) for rule in rules.wording.values())
        )
        return self._first_spelled(free, "short word", " ")

    def _first_spelled(self, texts: Iterable[str], what: str, before: str) -> str:
        any_free = False
        for text in texts:
            if self._cost(before + text):
                return text
            any_free = True
        if any_free:
            raise ModelError(f"this model's vocabulary has no {what} that the rules allow; choose another model")
        raise TooTightError(f"too tight: the keywords and avoided words leave no {what}; avoid fewer")
