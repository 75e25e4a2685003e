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
from keywright.files.text import check_length, decode

MAX_ELEMENTS = 100_000
_MOST_LINKS_OF_A_DRAFT = 0.2  # as a share of its characters
_BLOCKS = re.compile(
    "p|div|h[1-6]|head|li|[uod]l|d[td]|tr|table|caption|blockquote|pre|hr|section|article|main|header|footer|aside|"
    "figure|figcaption|address|details|summary|center|item|list|row|quote"  # the last four, and head, are trafilatura's
)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n[\w-]+ ?[:=].*?\n\1\n", re.DOTALL)
_ONE_LINE_BLOCKS = re.compile(r"(?:<(div|p)\b[^<>\n]*+>[^<>\n]*+</\1>\s*+)++")
_FURNITURE = "//nav|//aside|//footer|//*[@role='navigation' or @role='banner' or @role='contentinfo']"
_BANNER = re.compile("cookie.?(banner|bar|notice|consent|law|popup)|consent|gdpr|^cookies?$", re.IGNORECASE)


def page_text(markup: str, name: str) -> str:
    """A web page gives its article. A page with nothing around its text, such as an exported draft, gives it all."""
    body = _visible_tree(markup, name)
    banners = [part for part in body.iter("div", "section") if _BANNER.search(part.get("class") or part.get("id", ""))]
    furniture = [part for part in (*body.xpath(_FURNITURE), *banners) if not part.xpath(".//article|.//main|.//h1")]
    for part in furniture:
        part.drop_tree()
    text = _paragraphs(body)
    check_length(len(text), name)
    linked = sum(len(link.text_content().strip()) for link in body.iter("a"))
    if linked > _MOST_LINKS_OF_A_DRAFT * len(text) or (furniture and not _is_all_article(body, text)):
        with warnings.catch_warnings(action="ignore"):  # about a proxy library, for its downloader
            from trafilatura import bare_extraction

        article: Any = bare_extraction(body, include_comments=False)
        text = (article and _paragraphs(article.body)) or text
    if not text:
        raise InputError(f"{name} shows no text without its scripts; copy the text from your browser into a file")
    return text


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
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type == "html_block" and _ONE_LINE_BLOCKS.fullmatch(token.content):  # emphasis is meant there too
            token.content = parser.renderInline(token.content)
    return _paragraphs(_visible_tree(parser.renderer.render(tokens, parser.options, {}), name))


def _visible_tree(markup: str, name: str) -> Any:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    if len(re.findall("<[A-Za-z]", markup)) > MAX_ELEMENTS:
        raise InputError(f"{name} is over the limit of {MAX_ELEMENTS:,} elements; copy its text into a file")
    root = etree.fromstring(markup.encode(), parser) if markup.strip() else None
    if parser.error_log.filter_from_fatals():  # the parser would stop there in silence
        raise InputError(f"{name} is nested too deeply, or is damaged; copy its text into a file")
    root = html.Element("html") if root is None else root
    remove_hidden(root)
    return root


def _is_all_article(body: Any, text: str) -> bool:
    articles = body.xpath("//article") or body.xpath("//main") or [body]
    return len(articles) == 1 and _paragraphs(articles[0]) == text and not body.xpath("//a[@href]")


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
