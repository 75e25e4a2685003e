import pytest

from keywright.rules.balance import is_balanced, unmatched_marks


@pytest.mark.parametrize(
    "text",
    [
        "",
        '"Wait," she said. "It\'s late (and cold)."',
        "“He said ‘no’ twice,” said Ann’s aunt.",
        "'Go,' he said. The dogs' bowls stood empty 'til noon.",
        "\"'Twas the '90s,\" she said—\"rock 'n' roll.\"",
        '"But I—" She stopped.',
        "A 12\" pan and a 6' pole.",
        "Bring a) tea, b) milk or 3) both :)",
        "Elle a dit « Bonjour ! » [sic]",
    ],
)
def test_closed_marks_and_apostrophes_are_balanced(text):
    assert is_balanced(text)


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ('"Wait, she said.', "“"),
        ('Wait," she said. "Now.', "”“"),
        ("It is late (and cold.", "("),
        ("It is late and cold).", ")"),
        ("'Go, he said.", "‘"),
        ("Go,' he said.", "’"),
        ("(“Go)”", ")("),
    ],
)
def test_a_mark_without_its_partner_is_named(text, marks):
    assert unmatched_marks(text) == marks
    assert not is_balanced(text)
