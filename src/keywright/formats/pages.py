"""HTML: pages to print, which load nothing, and the marked-up text that a notebook shows."""

from collections.abc import Iterable, Sequence
from html import escape

from keywright.formats.appendices import Entry, appendices
from keywright.formats.extras import NAME_LINE, Extras
from keywright.formats.gapfill import exercises
from keywright.formats.pieces import cut
from keywright.rules.result import Verdict

_PAGE = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 14pt/1.6 Georgia, serif; max-width: 40em; margin: 2em auto; padding: 0 1em; }}
h1 {{ font-size: 1.4em; }}
h2 {{ font-size: 1.1em; }}
section {{ break-inside: avoid; margin-bottom: 2em; }}
p {{ white-space: pre-wrap; overflow-wrap: break-word; }}
aside {{ font-size: 0.8em; overflow-wrap: break-word; }}
aside li {{ margin-bottom: 0.6em; break-inside: avoid; }}
.bank {{ display: flex; flex-wrap: wrap; gap: 0 2em; list-style: none; border: 1px solid; padding: 0.5em 1em; }}
.pupil {{ display: flex; gap: 2em; margin: 1.5em 0; }}
.pupil p {{ flex: 1; margin: 0; border-bottom: 1px solid; }}
.pupil p:first-child {{ flex: 2; }}
.glossary p {{ margin: 0.3em 0; }}
.question {{ padding-bottom: 2em; border-bottom: 1px dotted; }}
.gaps {{ line-height: 2.4; }}
.answers {{ break-before: page; }}
@media screen {{ .answers {{ border-top: 1px dashed; margin-top: 4em; }} }}
@media print {{ body {{ margin: 0; max-width: none; }} }}
</style>
</head>
<body>
{body}
</body>
</html>
"""


def page(texts: Sequence[Verdict], extras: Extras) -> str:
    title = extras.title or ", ".join(keyword.text for keyword in texts[0].keywords[:3]) or "Text"
    bodies = [
        f"<p>{_marked(text, 'strong')}</p>{_questions(extras.asked(at))}{_asides(text)}"
        for at, text in enumerate(texts)
    ]
    body = _sections(bodies) + _glossary(extras)
    if any(extras.questions):
        body = _to_fill_in(body, ["\n".join(extras.key(at)) for at in range(len(texts))])
    return _PAGE.format(title=escape(title), body=_title(extras) + body)


def gapfill_page(texts: Sequence[Verdict], extras: Extras) -> str:
    """The default title, which a browser prints, holds no answer."""
    made = exercises(texts, extras)
    sheet = [
        f'<p>{own.instruction}</p>\n<ul class="bank">{_items(own.bank)}</ul>\n<p class="gaps">{escape(own.text)}</p>'
        + _questions(own.questions)
        for own in made
    ]
    body = _to_fill_in(_sections(sheet, "Exercise ") + _glossary(extras), [own.answers for own in made], "Exercise ")
    return _PAGE.format(title=escape(extras.title or "Fill the blanks"), body=_title(extras) + body)


def notebook_cell(verdict: Verdict) -> str:
    remarks = "<br>".join(map(escape, verdict.remarks()))
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'  # or the text between two dollar signs would be set as a formula
        f'<p style="white-space: pre-wrap">{_marked(verdict, "mark")}</p><small>{remarks}</small>'
        f"{_asides(verdict)}</div>"
    )


def _title(extras: Extras) -> str:
    return f"<h1>{escape(extras.title)}</h1>\n" if extras.title else ""


def _to_fill_in(sheet: str, answers: list[str], name: str = "") -> str:
    """After a line for the pupil's name, and before the answers, which start a new sheet of paper."""
    name_line = "".join(f"<p>{label}:</p>" for label in NAME_LINE)
    key = _sections([f"<p>{escape(own)}</p>" for own in answers], name)
    return f'<div class="pupil">{name_line}</div>\n{sheet}\n<div class="answers">\n<h1>Answers</h1>\n{key}\n</div>'


def _questions(questions: list[str]) -> str:
    return "".join(f'\n<p class="question">{escape(question)}</p>' for question in questions)


def _glossary(extras: Extras) -> str:
    entries = "".join(
        f"<p><strong>{escape(word)}</strong>: {escape(meaning)}</p>\n" for word, meaning in extras.glossary.items()
    )
    return entries and f'\n<section class="glossary">\n<h2>Glossary</h2>\n{entries}</section>'


def _marked(verdict: Verdict, tag: str) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" if keyword else escape(text) for text, keyword in cut(verdict))


def _asides(verdict: Verdict) -> str:
    return "".join(
        f"\n<aside>\n<h3>{heading}</h3>\n<ul>{''.join(map(_quotations, entries))}</ul>\n</aside>"
        for heading, entries in appendices(verdict).items()
    )


def _quotations(entry: Entry) -> str:
    return "<li>" + "<br>\n".join(f"<em>{label}:</em> {escape(quoted)}" for label, quoted in entry) + "</li>\n"


def _items(words: Iterable[str]) -> str:
    return "".join(f"<li>{escape(word)}</li>" for word in words)


def _sections(bodies: list[str], name: str = "") -> str:
    if len(bodies) > 1:
        bodies = [f"<h2>{name}{number}</h2>\n{body}" for number, body in enumerate(bodies, 1)]
    return "\n".join(f"<section>\n{body}\n</section>" for body in bodies)
