"""Putting a clash into words. It is called impossible only with proof, and otherwise too tight."""

from itertools import combinations

from keywright.errors import ImpossibleRequestError, InputError, TooTightError
from keywright.rules.characters import SMALLEST_WORD, USUAL_WORD, CharacterNeeds, fewest_characters
from keywright.rules.checking import Rules, times
from keywright.rules.layout import Layout
from keywright.rules.matching import letter_runs, members
from keywright.rules.phrasal import is_phrasal
from keywright.rules.text import ends_headline

_KEYWORDS_NAMED = 10


def no_layout(layout: Layout, keywords: int, lengths: tuple[int, int], exhaustive: bool, for_uses: bool) -> InputError:
    """`for_uses` says that the keywords would fit if they could be used any number of times."""
    rules, request = layout.rules, layout.rules.request
    clash = list(members(keywords))
    limited = [
        keyword
        for keyword in layout.contested
        if for_uses and any(choice.mask >> keyword & 1 and choice.mask & keywords for choice in layout.choices)
    ]
    repeated = [keyword for keyword in clash if for_uses and keyword in rules.least_uses]
    in_order = request.ordered and len(clash) > 1
    room = f"{lengths[0]}" if lengths[0] == lengths[1] else f"{lengths[0]}-{lengths[1]}"
    unfit_to_end = request.headline and not all(ends_headline(request.keywords[keyword].text) for keyword in clash)
    conditions = [
        f"in a text of {room} word{'s' * (room != '1')}",
        *["in that order"] * in_order,
        *["ending in a word as a headline must"] * unfit_to_end,
        *[_about_opening(rules, clash)] * bool(rules.opening.text),
        *_about_uses(rules, limited, rules.use_limits, "at most"),
        *_about_uses(rules, repeated, rules.least_uses, "at least"),
    ]
    subject = f"{_listing(rules, clash)} {', '.join(conditions)}"
    advice = _advice(
        ("allow other lengths", request.words is not None),
        ("widen or move a position", any(request.keywords[keyword].position for keyword in clash)),
        ("drop the order", in_order),
        ("change the opening", bool(rules.opening.text)),
        ("raise max_uses", bool(limited)),
        ("lower min_uses", bool(repeated)),
        ("drop a keyword", True),
    )
    at_fault = sorted({*clash, *limited})
    sharing = _sharing_words(layout, at_fault)
    has_phrasal = any(is_phrasal(form) for keyword in at_fault for form in rules.forms[keyword])
    may_split = request.inflect and has_phrasal and (len(at_fault) > 1 or bool(rules.opening.text))
    if not exhaustive or may_split or not all(sharing) or _may_begin_in_opening(rules, keywords):
        return TooTightError(f"too tight: no layout was found for {subject}; {advice}", at_fault)
    nested = " (one lies inside another, and the first occurrence counts)" * bool(sharing)
    return ImpossibleRequestError(f"impossible: there is no room for {subject}{nested}; {advice}", at_fault)


def too_few_characters(layout: Layout, fewest_words: int) -> InputError:
    """For a request that is sound but for `max_chars`, and needs at least this many words."""
    rules, request, opening = layout.rules, layout.rules.request, layout.rules.opening
    needs, limit = CharacterNeeds(layout), request.max_chars or 0

    def size(owed: int, words: int, word_size: int) -> int:
        repeats, words_left = layout.opening_repeats if owed == opening.owed else (), max(words - opening.words, 0)
        return len(opening.text) + int(needs.to_finish(opening.text, owed, repeats, words_left, word_size))

    fits_without_keywords = size(0, request.words[0] if request.words else 0, SMALLEST_WORD) <= limit
    at_fault = list(members(opening.owed)) if fits_without_keywords else []
    parts = [*["the opening"] * bool(opening.text), *([_listing(rules, at_fault)] if at_fault else [])]
    subject = f"{fewest_words:,} word{'s' * (fewest_words != 1)}{' with ' * bool(parts)}{' and '.join(parts)}"
    advice = _advice(
        (f"raise max_chars to about {size(opening.owed, fewest_words, USUAL_WORD):,}", True),
        ("ask for fewer words", request.words is not None and fewest_words > opening.words),
        ("shorten the opening", bool(opening.text)),
        ("drop a keyword", bool(at_fault)),
    )
    if fewest_characters(rules) > limit:
        return ImpossibleRequestError(f"impossible: {limit:,} characters cannot hold {subject}; {advice}", at_fault)
    return TooTightError(f"too tight: {limit:,} characters leave too little room for {subject}; {advice}", at_fault)


def _listing(rules: Rules, keywords: list[int]) -> str:
    names = [str(rules.keywords[keyword]) for keyword in keywords[:_KEYWORDS_NAMED]]
    if len(keywords) > _KEYWORDS_NAMED:
        names.append(f"{len(keywords) - _KEYWORDS_NAMED} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _advice(*steps: tuple[str, bool]) -> str:
    *others, last = (step for step, applies in steps if applies)
    return f"{', '.join(others)}, or {last}" if others else last


def _about_uses(rules: Rules, keywords: list[int], uses: dict[int, int], bound: str) -> list[str]:
    return [f'with "{rules.keywords[k].text}" used {bound} {times(uses[k])}' for k in keywords[:_KEYWORDS_NAMED]]


def _about_opening(rules: Rules, clash: list[int]) -> str:
    firsts = rules.opening.firsts
    held = [f'"{rules.keywords[k].text}" at word {firsts[k][1] + 1}' for k in clash[:_KEYWORDS_NAMED] if k in firsts]
    return f"given a {rules.opening.words}-word opening{' that has ' * bool(held)}{' and '.join(held)}"


def _may_begin_in_opening(rules: Rules, keywords: int) -> bool:
    """Whether the opening's last word could be part of a keyword, which the layout does not try."""
    last = letter_runs(rules.opening.text)[-1:]
    forms = (form for keyword in members(keywords) for form in rules.forms[keyword])
    return bool(last) and any(last[0] in letter_runs(form)[:-1] for form in forms)


def _sharing_words(layout: Layout, keywords: list[int]) -> list[bool]:
    """For each two keywords that share a word, whether one lies inside the other: the layout tries no other way."""
    runs = {keyword: set(letter_runs(" ".join(layout.rules.forms[keyword]))) for keyword in keywords}
    return [
        bool(layout.always_holds[a] >> b & 1 or layout.always_holds[b] >> a & 1)
        for a, b in combinations(keywords, 2)
        if not runs[a].isdisjoint(runs[b])
    ]
