import json
import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import keywright
from keywright import InputError, find_keywords, find_request
from keywright.cli.main import run
from keywright.rules.parsing import parse_request
from keywright.rules.planning import plan
from keywright.rules.text import count_words

# Figure 1 of WenXin Dong's "Ranked Keywords to Story Generation"; the stories are from ROCStories.
FIGURE_1 = {
    "work look food fired chip": "Chip has a cooking job. Chip is cooking food at work. Chip burns the food. "
    "Chip is fired. Chip goes home to look for more work.",
    "subway smiled saturday meet going front friend blush appointment": "John made plans to meet with a friend on "
    "Saturday. But while going to their usual meeting place, he met someone. She was sitting right in front of him in "
    "the subway. They smiled and blush. And john forgot all about his appointment with his friend.",
    "sitting quickly passed house heard felt": "I was sitting on my front porch. I felt my chair start shaking. The "
    "shaking got worse and I heard a strange sound. A helicopter came screaming above my house. It passed by quickly.",
}
STORY = (
    "Mara really wanted a violin. She quickly went to the music shop and got an old violin. "
    "The violins in the music shop were dusty. Mara played all night."
)
PIECES = """
the a of and it Will will US us cat cats Cat CAT dog dog-eared eared well-known known ice cream violin’s O’Brien Bob'll
can't o'clock AT&T U.S. C++ C# 5 5,000 3.5 $5 Node.js snake_case me@example.org violin@50 café cafe\u0301 İzmir ΟΔΟΣ
straße किताब 猫 shit Dr. e.g. running ran ... -- 😀 ❤️
""".split()  # noqa: SIM905
GAPS = [" "] * 6 + [". ", ", ", "—", "--", "-", "/", ".", "'", "\n", "\n\n", " “", "” ", "? ", "\u00a0"]
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join), min_size=1, max_size=60).map(
    "".join
)


@pytest.mark.parametrize(("listed", "story"), FIGURE_1.items())
def test_the_papers_ranking_gives_its_figure(listed, story):
    assert find_keywords(story, ranking="paper") == listed.split()
    assert find_keywords(story.replace(" ", "\n"), ranking="paper") == listed.split()


def test_the_papers_phrases_are_scored_by_degree_over_frequency():
    # red: (2 + 3) / 2; apples: (2 + 1) / 2; big and boxes: 3 each
    found = find_keywords(
        "Red apples are in big red boxes -- and apples are -- for sale.", ranking="paper", phrases=True
    )
    assert found == ["big red boxes --", "red apples", "apples", "sale"]


def test_the_subject_comes_first_and_empty_words_last():
    found = find_keywords(STORY, 100)
    assert found[0] == "violin"
    assert "violins" not in found
    assert set(found[-7:]) == {"really", "wanted", "quickly", "went", "got", "old", "night"}
    assert find_keywords(STORY, 3) == found[:3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AT&T—the giant–and “R&D” of the U.S. economy--is O’Brien’s.", "AT&T giant R&D U.S. economy O’Brien"),
        ("It is C++, Node.js or an iPhone for $5,000 at 9 p.m.", "C++ Node.js iPhone 5,000 9"),
        ("It is a well-known 'secret'. It ain't, and we'd've been.", "well-known secret"),
        ("Whisk the eggs. Chip is here. Sadly, so is Zoe. Dogs are too.", "whisk eggs Chip sadly Zoe dogs"),
        ("Tortoise is up. Tortoise is down.", "Tortoise"),
        ("Will is with May in the US. Will you be with us? It is NOT so.", "Will May US us"),
        ("THE STORM AND NATO\n\nA Guide To Roses\nIt is for Rex.", "storm NATO guide roses Rex"),
        ("It is at https://example.org/docs or me@example.org in a letter.", "letter"),
        ("किताब मेज़ पर। A cafe\u0301 in İzmir.", "किताब मेज़ पर café İzmir"),
    ],
)
def test_keywords_keep_their_own_spelling(text, expected):
    assert sorted(find_keywords(text, 100)) == sorted(expected.split())


def test_phrases():
    assert find_keywords(STORY, 2, phrases=True) == ["music shop", "violin"]
    text = "Pat O'Brien's boat smashed the sea\nwall in New York."
    assert set(find_keywords(text, phrases=True)) == {"Pat O'Brien", "boat", "smashed", "sea wall", "New York"}


@settings(max_examples=150)
@given(texts, st.booleans())
def test_every_keyword_is_in_the_text_by_the_rules(text, phrases):
    assume(count_words(text))
    found = find_keywords(text, 50, phrases=phrases)
    verdict = keywright.check(text, [{"text": keyword} for keyword in found])
    assert [keyword.text for keyword in verdict.keywords if keyword.start is None] == []
    assert len(set(found)) == len(found)


@settings(max_examples=150)
@given(texts, st.sampled_from([1, 10, 50]), st.sampled_from(["importance", "paper"]), st.booleans())
def test_a_text_meets_its_own_request_and_the_request_can_be_planned(text, count, ranking, phrases):
    assume(count_words(text))
    text += "."
    request = json.loads(json.dumps(find_request(text, count, ranking=ranking, phrases=phrases)))
    assert keywright.check(text, **request).faults == ()
    shortest, longest = plan(parse_request(request)).lengths
    assert shortest <= count_words(text) <= longest


def test_a_request():
    assert find_request(STORY, 2) == {"keywords": ["violin@10", "music@30"], "words": [27, 31]}
    assert find_request("Storm floods harbour", 1)["headline"] is True
    assert "words" not in find_request(STORY + " The end." * 500)


@pytest.mark.parametrize("text", ["violin bow " * 25_000, "A." * 25_000 + "A", "a—b—" * 12_000, "x" * 200_000 + " cat"])
def test_long_and_odd_texts_are_no_trap(text):
    assert keywright.check(text, **find_request(text, phrases=True)).words == count_words(text)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: find_keywords(" … "), "empty"),
        (lambda: find_keywords(None), "must be a string"),
        (lambda: find_keywords("a " * 100_001), "100,000 words"),
        (lambda: find_keywords(STORY, 0), "from 1"),
        (lambda: find_keywords(STORY, ranking="rake"), "importance, paper"),
        (lambda: find_request(STORY, 51), "at most 50"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_command(tmp_path, capsys):
    def call(text, *flags):
        (tmp_path / "a.txt").write_text(text, encoding="utf-8-sig")
        assert run(["keywords", str(tmp_path / "a.txt"), *flags]) == 0
        return capsys.readouterr()

    assert call(STORY, "-n", "2", "--phrases") == ("music shop\nviolin\n", "")
    assert json.loads(call(STORY, "--json", "--ranking", "paper").out) == find_keywords(STORY, ranking="paper")
    assert json.loads(call(STORY, "--request").out) == find_request(STORY)
    assert call("It is what it is.", "--json") == ("[]\n", "note: no keywords: only stop words\n")
    assert call(STORY + " By Mara", "--request").err == ""  # a signature needs no full stop


def test_a_name_with_an_ampersand_is_whole():
    assert "Procter & Gamble" in keywright.find_keywords("Shares of Procter & Gamble rose, and salt & pepper fell.")


@pytest.mark.parametrize("ranking", ["importance", "paper"])
def test_decomposed_accents_are_like_composed_ones(ranking):
    text = "The piñata was in the café, and a piñata is on the crêpe."
    decomposed = unicodedata.normalize("NFD", text)
    assert keywright.find_keywords(decomposed, ranking=ranking) == keywright.find_keywords(text, ranking=ranking)


def test_ligatures_and_soft_hyphens_leave_words_whole():
    assert set(keywright.find_keywords("The ﬁlter is in the reser\u00advoir.")) == {"filter", "reservoir"}
