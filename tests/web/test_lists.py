import pytest

from keywright.errors import InputError
from keywright.web.lists import list_file
from keywright.web.uploads import SentFile

ARTICLE = "Harbour news\n\nThe ferry left at dawn, as it always does. Nobody on the quay had seen the storm coming."


def sent(name, content):
    return SentFile.model_construct(name=name, content=content.encode())


@pytest.mark.parametrize(
    ("name", "content", "instead"),
    [
        ("a.txt", ARTICLE, "document"),
        ("a.txt", "best steel water bottle for kids\ninsulated flask\nhiking flask\ncold drinks", None),
        ("a.txt", "gull - a bird that lives by the sea and steals chips\ntide - the rise and fall of the sea", None),
        ("a.csv", "Product,Keywords\nMug,tea\nPot,stew", "table"),
        ("a.csv", 'keywords,words\n"cup, tea",12\n"pot, stew",12', "table"),
        ("a.csv", "Product,Colour\nMug,red\nPot,blue", "table"),
        ("a.csv", "Word,Class,Meaning\ngull,noun,a bird\ntide,noun,a flow", None),
        ("a.csv", "Query,Clicks\ngull,3\ntide,1", None),
    ],
)
def test_what_a_dropped_file_is(name, content, instead):
    assert list_file(sent(name, content), dropped=True).get("instead") == instead


def test_a_table_that_is_opened_as_a_list_is_one_or_is_refused():
    assert list_file(sent("a.csv", "Product,Keywords\nMug,tea\nPot,stew"))["items"] == ["tea", "stew"]
    with pytest.raises(InputError, match="several columns"):
        list_file(sent("a.csv", "Product,Colour\nMug,red\nPot,blue"))
