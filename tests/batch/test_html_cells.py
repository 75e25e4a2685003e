from keywright.batch.requests import RequestFile
from keywright.files.text import Upload
from keywright.rules.manuscript import Manuscript
from keywright.rules.planning import plan

CELL = "<h2>Thank you for looking!</h2><p>A clay mug. It is blue all over.</p><ul><li>The best lid fits.</li></ul>"


def request_for(**flags):
    table = Upload("in.csv", f"Name,Body\nMug,{CELL}\n".encode())
    return next(RequestFile(table, {"task": "fit", "text": "{Body}", "keywords": [], **flags}).requests())


def test_a_fit_drops_no_heading_or_list_item_of_a_cell():
    script = Manuscript(plan(request_for(words=[11, 12])))
    script.offer_drops()
    assert script.texts(3) == ["Thank you for looking!\n\nA clay mug.\n\nThe best lid fits."]


def test_a_list_item_may_still_lose_an_avoided_word():
    assert request_for(avoid=["best"], keep=["clay"]).keep == ("clay", "Thank you for looking!")
