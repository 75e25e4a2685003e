"""The commands and Python in the README and the teachers' page, run on a tiny model; and every page's links."""

import re
import shlex
from pathlib import Path

import pytest
from request_strategies import KNOWN

from keywright.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = [(ROOT / page).read_text(encoding="utf-8") for page in ("README.md", "docs/teachers.md")]
COMMANDS = [command for page in PAGES for command in re.findall(r"^(?:\$ )?keywright (.+?)(?: +[>#] .*)?$", page, re.M)]
PROGRAMS = [program for page in PAGES for program in re.findall(r"```python\n(.*?)```", page, re.S)]
WORDS = ["cat", "dog", "storm"]
FILES = {
    "article.txt": "The miracle dog sat on the ice. Then the ice melted, and the dog ran to the party. " * 6,
    "draft.txt": "word " * 27 + "violin" + " word" * 24 + ".",
    "summary.txt": "The miracle dog" + " ran" * 45 + ".",
    "words.txt": "\n".join(WORDS) + " - very bad weather",
    "known.txt": "\n".join([*KNOWN, "hide"]),
    "story.txt": "The cat and the dog hid from the storm.",
    "requests.csv": 'keywords,words\n"cat, dog",8\n',
    "stories.csv": "text\nThe cat sat by the catalog.\nA big red dog runs.\n",
}


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_text(content, encoding="utf-8")
    monkeypatch.setattr("keywright.web.server.Server.run", lambda *_: None)
    monkeypatch.setattr("webbrowser.open", lambda _: None)


@pytest.mark.parametrize("command", COMMANDS)
def test_command(command, tiny_folder):
    arguments = shlex.split(command)
    smaller = {"train": ["--model", str(tiny_folder), "--max-steps", "1"], "serve": ["--port", "0"]}
    writes = arguments[0] in ("story", "summarize", "write", "fit")
    # A tiny model's babble now and then fails the test of its facts, and is then rightly refused.
    assert run(arguments + smaller.get(arguments[0], ["--beams", "2", "--allow-new"] * writes)) == 0


@pytest.mark.parametrize("program", PROGRAMS)
def test_python(program, capsys):
    exec(program, {"word_list": WORDS, "my_own_text": "A violin in a storm."})
    assert "violin" in capsys.readouterr().out.lower()


def test_links():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.M)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name} links to {name}#{anchor}"
