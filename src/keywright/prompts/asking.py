"""Asking a capable model for a text, and then for what it lacks. Each prompt stands alone, so it can be pasted too."""

from collections.abc import Sequence
from dataclasses import replace

from keywright.keywords.topic import topic_of
from keywright.prompts.instructions import reader_of, spelling_of
from keywright.rules.messages import implies_message
from keywright.rules.planning import Plan
from keywright.rules.text import normalize

_TABLE = """Do not count words: a program will pick one wording of each sentence so that the counts come out right.
So write the text one sentence to a numbered line, and give each sentence in {} wordings, parted by " | ": \
first the natural one, then one that is shorter by two or three words, then ever longer ones. For example:
1. Tom took his sister out for lunch. | Tom treated his sister. | On Sunday, Tom took his sister out for lunch. | \
On her birthday, Tom took his sister out for lunch by the river.
All wordings of a sentence say the same thing, hold the same required words, and read well beside any wording of \
its neighbours. Lengthen with substance, never with filler. Leave an empty line where a paragraph ends.
Reply with those lines alone."""


def is_tight(plan: Plan) -> bool:
    """Whether a writer who cannot count is likely to miss the length, or a keyword's window."""
    request, (shortest, longest) = plan.request, plan.lengths
    windows = [(high - low) * shortest / 100 for k in request.keywords if k.position for low, high in [k.position]]
    return bool(request.max_chars or request.min_chars) or min([longest - shortest, *windows]) < 20 + longest / 20


def text_prompt(plan: Plan, source: str | None, in_table: bool, unlike: Sequence[str] = ()) -> str:
    """`source` is as much of it as a prompt holds. `unlike` are the texts already written for this request."""
    others = "".join(f"\n- {normalize(text)[:120]}" for text in unlike)
    form = _form(plan, in_table)
    return "\n\n".join(
        filter(None, [_brief(plan, source), others and f"Make it unlike those that begin:{others}", form])
    )


def gap_prompt(plan: Plan, source: str | None, draft: str, advice: Sequence[str]) -> str:
    mends = f"Give the whole text again, changed no more than it must be to mend this:{bullets(advice)}"
    return f"{_brief(plan, source)}\n\nThis draft is not there yet:\n{draft}\n\n{mends}\n\n{_form(plan, True)}"


def editing_prompt(plan: Plan, source: str | None, sentences: Sequence[str], advice: Sequence[str]) -> str:
    """For a person's own text, of which only the sentences that change are to be given."""
    facts = f"Source:\n{source}\n\n" * bool(source)
    wish = f" {plan.request.prompt}" if plan.request.prompt else ""
    return (
        f"{facts}Here is a text, a sentence to a line:\n{numbered(sentences)}\n\n"
        f"It must keep to these rules:{bullets(rules_of(plan))}\n\nMend this:{bullets(advice)}\n\n"
        f"Change as little as you can, and keep its meaning, tense and voice, and every number, name, quotation, "
        f"negation and hedge. In a heading or a list, only replace a banned word.{wish} For each sentence that could "
        'help, give a line with its number and four new wordings of different lengths, parted by " | ". A program '
        "will pick among them, so each must be as natural as the original, and name all that a later sentence refers "
        "to. Reply with those lines alone."
    )


def version_prompt(original: str, versions: Sequence[str]) -> str:
    return (
        f"A person wrote this:\n{normalize(original)}\n\nThey had it edited to meet some rules, as each of these "
        f"versions does:\n{numbered(versions)}\n\nWhich could they best use as it is? It must be natural, keep their "
        "main point, change no fact and refer to nothing that has gone. Of equals, take the first. Reply with its "
        "number alone."
    )


def choice_prompt(plan: Plan, source: str | None, drafts: Sequence[str]) -> str:
    return (
        f"This was asked for:\n{_brief(plan, source)}\n\nThese drafts all meet its rules:\n{numbered(drafts)}\n\n"
        "Which would the person who asked be happiest to use as it is? Reply with its number alone."
    )


def numbered(texts: Sequence[str]) -> str:
    return "\n".join(f"{number}. {normalize(text)}" for number, text in enumerate(texts, 1))


def _form(plan: Plan, in_table: bool) -> str:
    request = plan.request
    if not in_table or any("|" in text for text in (*plan.rules.spellings, request.begin or "", request.end or "")):
        return "Reply with the text alone: no title, label, markup or remark."
    return _TABLE.format("eight" if request.headline or plan.lengths[1] <= 25 else "four")


def _brief(plan: Plan, source: str | None) -> str:
    request = plan.request
    topic = topic_of(request)
    subject = f"Write a complete story about {topic}." if topic and not topic.position else "Write a complete story."
    task = {
        "story": "Write a complete story." if request.prompt else subject,
        "summary": "Summarize the source above, with its main news first.",
    }
    asked = " ".join(filter(None, [task.get(request.task), request.prompt]))
    return f"Source:\n{source}\n\n" * bool(source) + f"{asked}\n\nRules:{bullets(rules_of(plan))}"


def rules_of(plan: Plan) -> list[str]:
    request, (shortest, longest) = plan.request, plan.lengths
    windows = plan.layout.windows((shortest + longest) // 2)
    listed = ", ".join(
        " or ".join(f'"{form}"' for form in (keyword.text, *keyword.forms))
        for keyword in (request.keywords if request.ordered else request.by_weight())
    )
    spelling = spelling_of(request) + ", in no other form" * (not request.inflect)
    rules = [
        f"It has {shortest} to {longest} words." if shortest < longest else f"It has {longest} words.",
        request.max_chars and f"It has at most {request.max_chars} characters.",
        request.min_chars and f"It has at least {request.min_chars} characters.",
        (request.form == "message" or implies_message(request))
        and "It has a greeting, paragraphs and a sign-off, with an empty line after each.",
        request.headline and "It is a headline: one line, with no full stop.",
        listed and f"It uses each of these naturally, {spelling}: {listed}.",
        request.ordered and "They first appear in that order.",
        *(
            f'"{keyword.text}" first appears {keyword.position[0]:g}-{keyword.position[1]:g}% of the way through, '
            f"near word {(low + high) // 2 + 1}."
            for keyword, (low, high) in zip(request.keywords, windows, strict=True)
            if keyword.position
        ),
        *(f'"{request.keywords[k].text}" is used at least {n} times.' for k, n in plan.rules.least_uses.items()),
        *(
            f'"{request.keywords[k].text}" is used {n} time{"s" * (n > 1)} at most.'
            for k, n in plan.rules.use_limits.items()
        ),
        request.avoid and f"It never uses: {', '.join(request.avoid)}",
        request.end and f'It ends with exactly: "{request.end}"',
        request.begin and f'It begins with exactly: "{request.begin}"',
        reader_of(replace(request, known=())),  # which are given whole below
        plan.rules.known
        and "Apart from names and required words, it uses only these, in any inflection: "
        + ", ".join(plan.rules.known.words.offered),
        request.source and not request.allow_new and "It states nothing that the source does not, and drops no limit.",
    ]
    return [rule for rule in rules if rule and isinstance(rule, str)]


def bullets(lines: Sequence[str]) -> str:
    return "".join(f"\n- {line}" for line in lines)
