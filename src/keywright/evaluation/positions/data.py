"""A corpus's three files, and the requests that are drawn from its test file."""

import glob
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from keywright.errors import InputError
from keywright.evaluation.drawing import draw_requests, reference_request
from keywright.evaluation.journal import replace_file
from keywright.evaluation.positions import published
from keywright.evaluation.positions.layout import CORPORA, KEYWORD_COUNTS, Study
from keywright.files.corpus import Corpus, read_corpus
from keywright.files.records import json_line
from keywright.keywords.phrases import PhraseSampler

log = logging.getLogger(__name__)

_CASE_STORY_WORDS = (45, 49)  # about 50 of the paper's words, the usual length in ROCStories
_CASE_POSITIONS = (0, 40, 90)


class Files(NamedTuple):
    train: Path
    valid: Path
    test: Path


def find_files(data: Path, corpora: list[str]) -> dict[str, Files]:
    if not data.is_dir():
        raise InputError(f"{data} is not a folder. Give --data the folder with files such as rocstories-train.jsonl.")
    stems = {name: [f"{CORPORA[name].file_stem}-{split}" for split in Files._fields] for name in corpora}
    found = {
        stem: sorted(path for path in data.glob(f"{glob.escape(stem)}.*") if path.stem == stem)
        for name in corpora
        for stem in stems[name]
    }
    if absent := [stem for stem, paths in found.items() if not paths]:
        otherwise = ", or choose other corpora with --corpora" * (corpora != ["stories"])
        raise InputError(f"{data} has no {', '.join(absent)}. Add each as .jsonl, .csv, .tsv or .txt{otherwise}.")
    for paths in found.values():
        if len(paths) > 1:
            raise InputError(f"{data} has both {paths[0].name} and {paths[1].name}. Move one of them away.")
    return {name: Files(*(found[stem][0] for stem in stems[name])) for name in corpora}


def read_for_task(path: Path, task: str) -> Corpus:
    corpus = read_corpus(path)
    if corpus.task != task:
        wanted = "documents with summaries" if task == "summary" else "texts without documents"
        raise InputError(f"{path} is a {corpus.task} corpus. Give one of {wanted} under that name.")
    return corpus


def write_requests(study: Study, test: Corpus, frequent_words: list[str]) -> None:
    sampler = PhraseSampler("paper", frequent_words)
    for count in KEYWORD_COUNTS:
        requests, skipped = draw_requests(test, sampler, count, study.size)
        for reason, texts in skipped.items():
            log.info(f"{study.corpus}, {count} keywords: passed over {texts:,} test texts: {reason}")
        replace_file(study.requests_file(count), "".join(map(json_line, requests)))
        if count == 1 and study.corpus in published.CASES:
            cases = ({**case, "id": f"case-{n}"} for n, case in enumerate(_cases(study, test, requests[0]), 1))
            replace_file(study.requests_file(None), "".join(map(json_line, cases)))


def _cases(study: Study, test: Corpus, first_request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The paper's own examples; without its article, the first request's keyword moved through its summary."""
    cases = published.CASES[study.corpus]
    if study.source.task == "story":
        return ({"task": "story", "seed": 0, "keywords": keywords, "words": _CASE_STORY_WORDS} for keywords in cases)
    if article := next((record for record in test if published.CASE_ARTICLE_HOLDS in (record.document or "")), None):
        return (reference_request(article, [], 0) | {"keywords": keywords} for keywords in cases)
    (keyword,) = first_request["keywords"]
    return (first_request | {"keywords": [keyword | {"position": [low, low + 10]}]} for low in _CASE_POSITIONS)
