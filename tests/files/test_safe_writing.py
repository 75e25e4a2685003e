import threading

import pytest

from keywright.errors import InputError
from keywright.files.atomic import replace_file, replacing
from keywright.files.journal import Journal
from keywright.files.lock import abandon_locks, locked


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    replace_file(path := tmp_path / "a", "earlier")
    with pytest.raises(ZeroDivisionError), replacing(path) as partial:
        partial.write_text("half")
        raise ZeroDivisionError
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@pytest.mark.parametrize("torn", [b"", b'{"n": 3', b"x" * 10_000])
def test_a_journal_goes_on_after_its_last_whole_line(tmp_path, torn):
    journal = Journal(tmp_path / "a")
    assert list(journal) == []
    journal.append({"n": "é"})
    journal.path.write_bytes(journal.path.read_bytes() + torn)
    assert list(journal) == [{"n": "é"}]
    assert journal.at(journal.append({"n": 2})) == {"n": 2}
    journal.replace(record for record in journal if record["n"] == 2)
    assert list(journal.with_offsets()) == [(0, {"n": 2})]


def test_a_damaged_line_is_named(tmp_path):
    (tmp_path / "a").write_bytes(b"{}\n\xff\n")
    with pytest.raises(InputError, match="line 2 is damaged"):
        list(Journal(tmp_path / "a"))


def test_a_lock_refuses_a_second_holder_and_leaves_no_file(tmp_path):
    with locked(tmp_path / "a"), pytest.raises(InputError, match="taken"), locked(tmp_path / "a", "taken"):
        pass
    assert list(tmp_path.iterdir()) == []
    with locked(tmp_path / "a"):
        abandon_locks()
        assert list(tmp_path.iterdir()) == []


def test_those_who_wait_take_turns(tmp_path):
    (path := tmp_path / "count").write_text("0")

    def count():
        for _ in range(10):
            with locked(path):
                replace_file(path, str(int(path.read_text()) + 1))

    threads = [threading.Thread(target=count) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "30")
