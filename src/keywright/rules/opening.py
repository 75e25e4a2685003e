"""Refusing an opening that breaks a rule whatever follows it."""

from keywright.errors import ImpossibleRequestError, InputError
from keywright.rules.checking import Rules, times
from keywright.rules.request import MAX_WORDS
from keywright.rules.text import ends_headline


def check_opening(rules: Rules) -> None:
    """Positions and characters depend on the total length, and are left to the planner."""
    if not rules.opening.text:
        return
    _check_length(rules)
    for match in rules.avoided_finder.find(rules.opening.text).values():
        raise ImpossibleRequestError(
            f'impossible: the opening holds the avoided "{match.group()}"; change the opening, or stop avoiding it'
        )
    for keyword, uses in rules.uses(rules.opening.text).items():
        if uses > (limit := rules.use_limits.get(keyword, uses)):
            raise ImpossibleRequestError(
                f'impossible: the opening uses "{rules.keywords[keyword].text}" {times(uses)}, '
                f"and max_uses is {limit}; change the opening, or raise max_uses",
                [keyword],
            )
    if rules.level and (flaw := next(rules.level.flaws(rules.opening.text), None)):
        raise InputError(
            f"in the opening, {rules.level.describe(rules.opening.text, flaw)}; "
            f"change the opening{', make the word a keyword' * (flaw.kind == 'word')}, or raise the level"
        )
    if rules.known and (flaw := next(rules.known.flaws(rules.opening.text), None)):
        raise InputError(f"in the opening, {rules.known.describe(rules.opening.text, flaw)}; change it, or list it")
    if rules.tense and (flaw := next(rules.tense.flaws(rules.opening.text), None)):
        raise InputError(f"in the opening, {rules.tense.describe(rules.opening.text, flaw)}; change one or the other")
    if rules.request.ordered:
        _check_order(rules)


def fewest_words(rules: Rules) -> int:
    """The length of the shortest text that has the opening."""
    opening = rules.opening
    return opening.words + (not opening.text or (rules.request.headline and not ends_headline(opening.text)))


def _check_length(rules: Rules) -> None:
    request, words = rules.request, rules.opening.words
    longest = request.words[1] if request.words else MAX_WORDS
    if fewest_words(rules) <= longest:
        return
    if words == longest:
        raise ImpossibleRequestError(
            f"impossible: the opening takes all {longest:,} words and ends in punctuation, which a headline may not; "
            "remove the punctuation, or allow more words"
        )
    if not request.words:
        raise InputError(f"the opening has {words:,} words, and the limit of a whole text is {MAX_WORDS:,}; shorten it")
    raise ImpossibleRequestError(
        f"impossible: the opening has {words:,} words, and the whole text may have {longest:,}; "
        "shorten it, or allow more words"
    )


def _check_order(rules: Rules) -> None:
    firsts = rules.opening.firsts
    for later, (start, _) in firsts.items():
        if later and (later - 1 not in firsts or firsts[later - 1][0] > start):
            raise ImpossibleRequestError(
                f'impossible: the opening has "{rules.keywords[later].text}" before '
                f'"{rules.keywords[later - 1].text}"; change the opening, or drop the order',
                [later - 1, later],
            )
