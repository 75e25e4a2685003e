"""CPU time of each file reader at a usual size and at ten times that. Exits 1 if one takes over twelve times as long.

python benchmarks/readers.py
"""

import io
import json
import logging
import sys
import time
from collections.abc import Callable
from random import Random

import docx
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from keywright.batch.requests import RequestFile
from keywright.batch.results import read_results
from keywright.files.records import read_document
from keywright.files.sheets import write_rows
from keywright.files.text import Upload
from keywright.files.word_lists import read_word_list

WORDS = ["the", "ferry", "will", "sail", "again", "after", "a", "winter", "in", "dock", "and", "its", "café", "stays"]
LINES = 200  # of ten words, in a usual document; also the rows of a usual list or table
REPEATS = 7
MOST = 12


def sentences(count: int) -> list[str]:
    random = Random(0)
    return [" ".join(random.choices(WORDS, k=10)).capitalize() + "." for _ in range(count)]


def joined(count: int, pattern: str, encoding: str = "utf-8") -> bytes:
    return "".join(pattern.format(text, number) for number, text in enumerate(sentences(count))).encode(encoding)


def web_page(count: int) -> bytes:
    links, article = joined(count // 2, '<li><a href="/{1}">{0}</a>'), joined(count, "<p>{0}</p>")
    return b"<html><nav>Home</nav><article>%s</article><ul>%s</ul>" % (article, links)


def word_file(count: int) -> bytes:
    document = docx.Document()
    for text in sentences(count):
        document.add_paragraph(text)
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf_file(count: int) -> bytes:
    texts = sentences(count)
    with rc_context({"pdf.use14corefonts": True, "font.weight": "medium"}), PdfPages(file := io.BytesIO()) as pages:
        for start in range(0, count, 40):
            page = Figure((8.5, 11))
            page.text(0.1, 0.1, "\n".join(texts[start : start + 40]))
            pages.savefig(page)
    return file.getvalue()


def table(suffix: str, column: str) -> Callable[[int], bytes]:
    def make(count: int) -> bytes:
        write_rows(file := io.BytesIO(), suffix, ["id", column], enumerate(sentences(count)))
        return file.getvalue()

    return make


def requests(upload: Upload) -> object:
    return list(RequestFile(upload, {}).entries())


CASES: list[tuple[Callable[[Upload], object], str, Callable[[int], bytes]]] = [
    (read_document, "document.txt", lambda count: joined(count, "{0}\n")),
    (read_document, "windows-1252.txt", lambda count: joined(count, "{0} Win-\nter ", "cp1252")),
    (read_document, "document.md", lambda count: joined(count, "**{1}** [{0}](a.md)\n\n")),
    (read_document, "document.html", web_page),
    (read_document, "notation.html", lambda count: joined(count, "<ol><li>{0}<sup>{1}</sup> <s>{1}</s></ol>")),
    (read_document, "document.docx", word_file),
    (read_document, "document.pdf", pdf_file),
    (read_word_list, "line.txt", lambda count: joined(count, "word{1}, ")),
    (read_word_list, "glossary.txt", lambda count: joined(count, "word{1} (n) - {0}\n")),
    (read_word_list, "list.xlsx", table(".xlsx", "word")),
    (requests, "requests.jsonl", lambda count: b"%s\n" % json.dumps({"keywords": WORDS[:5]}).encode() * count),
    (requests, "requests.csv", table(".csv", "keywords")),
    (requests, "requests.xlsx", table(".xlsx", "keywords")),
    (lambda upload: list(read_results(upload)), "results.csv", table(".csv", "text")),
]


def seconds(read: Callable[[Upload], object], upload: Upload) -> float:
    start = time.process_time()
    read(upload)
    return time.process_time() - start


def main() -> int:
    logging.disable()  # the readers' notes
    ratios = []
    for read, name, make in CASES:
        uploads = [Upload(name, make(count)) for count in (LINES, 10 * LINES)]
        runs = [[seconds(read, upload) for upload in uploads] for _ in range(REPEATS)]
        usual, large = map(min, zip(*runs, strict=True))
        ratios.append(large / usual)
        print(f"{name:<18}{usual * 1000:8.2f} ms{large * 1000:9.1f} ms{ratios[-1]:6.1f}x")
    return int(max(ratios) > MOST)


if __name__ == "__main__":
    sys.exit(main())
