"""The visible text of HTML and Markdown. Nothing is fetched or run."""

import email
import email.policy
import re
import warnings
from collections.abc import Iterator
from typing import Any

from lxml import etree, html

from keywright.errors import InputError
from keywright.files.hiding import remove_hidden
from keywright.files.notation import equation_text, list_label, raised
from keywright.files.text import check_length, decode
from keywright.rules.tags import BLOCK_TAGS, placeholders

MAX_ELEMENTS = 100_000
_SHORTEST_EXTRACT = 250  # characters; below that trafilatura gives up, and runs the whole page together
_BLOCKS = re.compile(f"{BLOCK_TAGS}|item|list|row|quote")  # the last four are trafilatura's
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n[\w-]+ ?[:=].*?\n\1\n", re.DOTALL)
_ONE_LINE_BLOCKS = re.compile(r"(?:<(div|p)\b[^<>\n]*+>[^<>\n]*+</\1>\s*+)++")
_FURNITURE = (
    "//nav|//aside|//footer|//header[.//a][not(ancestor::article or ancestor::main)]"
    "|//*[@role='navigation' or @role='banner' or @role='contentinfo']"
)
_FURNITURE_NAME = re.compile(
    "cookies?([-_]?(banner|bar|notice|consent|popup))?|comments|sidebar|nav|footer|related|share|newsletter|ads?",
    re.IGNORECASE,
)


def page_text(markup: str, name: str) -> str:
    """A busy page gives its article. A simple one, such as an exported draft, gives all but its menus."""
    page = _visible_tree(markup, name)
    named = [part for part in page.iter("div", "section") if any(map(_is_furniture_name, part.attrib.items()))]
    furniture = [part for part in (*page.xpath(_FURNITURE), *named) if not part.xpath(".//main|.//h1")]
    for part in furniture:
        part.drop_tree()
    regions = (found[0] for found in map(page.xpath, ("//article", "//main")) if furniture and len(found) == 1)
    whole = _paragraphs(page)
    check_length(len(whole), name)
    headline = _headline(page)
    text = next((part for part in map(_paragraphs, regions) if len(part) > len(whole) / 2), whole)
    if _is_busy(page, len(whole), has_furniture=bool(furniture)):
        with warnings.catch_warnings(action="ignore"):  # about a proxy library, for its downloader
            from trafilatura import bare_extraction

        article: Any = bare_extraction(page, include_comments=False)
        if article and len(extracted := _paragraphs(article.body)) >= _SHORTEST_EXTRACT:
            text = extracted
    if not text:
        raise InputError(f"{name} shows no text without its scripts; copy the text from your browser into a file")
    return text if headline in text else f"{headline}\n\n{text}"


def archived_page_text(data: bytes, name: str) -> str:
    """What a browser saves as a single file."""
    page: Any = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
    if page is None:
        raise InputError(f'{name} holds no web page; save the page as "HTML only"')
    return page_text(decode(page.get_payload(decode=True), name), name)


def markdown_text(markdown: str, name: str) -> str:
    from markdown_it import MarkdownIt

    if front_matter := _FRONT_MATTER.match(markdown):
        markdown = markdown[front_matter.end() :]
    markdown = re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", "image", markdown)
    check_length(len(markdown), name)
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.block.ruler.at("reference", _link_target)
    tokens = parser.parse(markdown)
    blanks = {match[0]: f"&lt;{match[0][1:]}" for match in placeholders(markdown)}
    for token in (own for block in tokens for own in (block, *(block.children or ()))):
        if token.type.startswith("html_"):
            token.content = re.sub("<[^<>]++>", lambda tag: blanks.get(tag[0], tag[0]), token.content)
        if token.type == "html_block" and _ONE_LINE_BLOCKS.fullmatch(token.content):  # emphasis is meant there too
            token.content = parser.renderInline(token.content)
    return fragment_text(parser.renderer.render(tokens, parser.options, {}), name)


def _link_target(state: Any, line: int, *rest: Any) -> bool:
    """The parser's own rule would take the footnote "[^1]: Ibid." for one, and hide it."""
    from markdown_it.rules_block import reference

    return not state.src.startswith("[^", state.bMarks[line] + state.tShift[line]) and reference(state, line, *rest)


def fragment_text(markup: str, name: str) -> str:
    """All that it shows, with no search for an article."""
    return _paragraphs(_visible_tree(markup, name))


def _visible_tree(markup: str, name: str) -> Any:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    if len(re.findall("<[A-Za-z]", markup)) > MAX_ELEMENTS:
        raise InputError(f"{name} is over the limit of {MAX_ELEMENTS:,} elements; copy its text into a file")
    markup = re.sub(r"</html\s*>", "", markup, flags=re.IGNORECASE)  # a browser reads on, but this parser would not
    root = etree.fromstring(markup.encode(), parser) if markup.strip() else None
    if parser.error_log.filter_from_fatals():  # the parser would stop there in silence
        raise InputError(f"{name} is nested too deeply, or is damaged; copy its text into a file")
    root = html.Element("html") if root is None else root
    remove_hidden(root, name)
    _spell_out_notation(root)
    return root


def _spell_out_notation(root: Any) -> None:
    for element in root.xpath("//math|//sup|//span[contains(@style, 'super')]"):
        if element.tag == "math":
            element.text = equation_text(element)
        elif element.tag == "sup" or re.search(r"vertical-align\s*:\s*super", element.get("style")):
            element.text = raised(element.text_content())
        else:
            continue
        del element[:]
    for numbered in root.iter("ol"):
        if not re.search(r"list-style(?:-type)?\s*:\s*none", numbered.get("style", "")):
            _number_items(numbered)


def _number_items(numbered: Any) -> None:
    def given(element: Any, attribute: str, usual: int) -> int:
        return int(value) if re.fullmatch(r"-?\d{1,9}", value := element.get(attribute, "")) else usual

    items = numbered.findall("li")
    step = 1 if numbered.get("reversed") is None else -1
    number = given(numbered, "start", 1 if step > 0 else len(items))
    for item in items:
        number, first = given(item, "value", number), item
        while len(first) and not (first.text or "").strip() and first[0].tag in ("p", "div", "h2", "h3", "h4"):
            first = first[0]
        if item.text_content().strip():
            first.text = f"{list_label(number, numbered.get('type', '1'))}. {first.text or ''}"
        number += step


def _headline(page: Any) -> str:
    """It often stands outside the article. A heading that links to the home page is the site's name."""
    headings = page.xpath("//article//h1|//main//h1") or page.xpath("//h1[not(.//a[@href='/'] or ancestor::a)]")
    return _paragraphs(headings[0]) if headings else ""


def _is_furniture_name(attribute: tuple[str, str]) -> bool:
    return attribute[0] in ("id", "class") and any(map(_FURNITURE_NAME.fullmatch, attribute[1].split()))


def _is_busy(page: Any, characters: int, has_furniture: bool) -> bool:
    links = [link.text_content().strip() for link in page.iter("a")]
    is_mostly_links = len(links) > 10 and sum(map(len, links)) > characters / 5
    return is_mostly_links or (has_furniture and page.xpath("count(//div|//a)") > 30)


def _paragraphs(root: Any) -> str:
    blocks = "".join(_pieces(root)).split("\0")
    lines = ([re.sub(" *\t *", "\t", re.sub("  +", " ", line)).strip() for line in b.split("\n")] for b in blocks)
    return "\n\n".join(filter(None, (re.sub("\n{3,}", "\n\n", "\n".join(block).strip()) for block in lines)))


def _pieces(root: Any) -> Iterator[str]:
    """Texts, with NUL between blocks, line breaks where they show, and tabs between a row's cells."""
    preformatted = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        opens = event == "start"
        preformatted += (element.tag == "pre") * (1 if opens else -1)
        if _BLOCKS.fullmatch(element.tag):
            parent = element.getparent()
            yield " " if parent is not None and parent.tag in ("td", "th") and len(parent) == 1 else "\0"
        elif not opens:
            yield {"br": "\n", "lb": "\n", "td": "\t", "th": "\t", "cell": "\t"}.get(element.tag, "")
        text = (element.text if opens else element is not root and element.tail) or ""
        yield text if preformatted else re.sub(r"\s+", " ", text)
